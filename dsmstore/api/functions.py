"""The functions that need no open store."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsmstore.arguments import Edges, Lists, Pathish, Terms

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame as SparkFrame

    from dsmstore.warehouses.cluster import Cluster


def measures(*, columns: bool = False) -> pl.DataFrame:
    """The built-in measures or, with `columns`, what a measure of your own can read."""
    from dsmstore.discovery.methods import list_columns, list_measures
    from dsmstore.engines.duck import Session
    from dsmstore.formats.frames import to_frame

    return to_frame((list_columns if columns else list_measures)(Session()).arrow())


def evaluate_semeval(gold: Lists, predictions: Lists, *, encoding: str | None = None) -> pl.DataFrame:
    """The metrics of SemEval-2018 Task 9, in percent. Each input is a file, or a list of hypernyms for each term."""
    from dsmstore.evaluation.semeval import evaluate_semeval

    return evaluate_semeval(gold, predictions, encoding)


def evaluate_terms(gold: Terms, predicted: Terms, *, encoding: str | None = None) -> pl.DataFrame:
    """The precision, recall and F1 of a list of terms, in percent. Case is ignored, and plurals count apart."""
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.terms import evaluate_terms

    return evaluate_terms(gold, predicted, Session().resources, encoding)


def evaluate_taxonomy(gold: Edges, predicted: Edges, *, encoding: str | None = None) -> pl.DataFrame:
    """The precision, recall and F1 of edges and of ancestors, in percent. Each input is a thesaurus, or its edges."""
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.hierarchies import evaluate_taxonomy

    return evaluate_taxonomy(gold, predicted, Session().resources, encoding)


def evaluate_placement(gold: Edges, suggestions: Edges, *, encoding: str | None = None) -> pl.DataFrame:
    """The accuracy, MRR and hit@5 of each gold term's suggested parents, in percent."""
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.hierarchies import evaluate_placement

    return evaluate_placement(gold, suggestions, Session().resources, encoding)


def spark(
    source: Pathish | SparkFrame,
    *,
    master: str | None = None,
    space: str = "default",
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Cluster:
    """Read a store, a Parquet table of tuples or a Spark frame with Spark, to `weigh`, `score` and `discover` there."""
    from dsmstore.warehouses.cluster import Cluster

    return Cluster(source, master, space, threads, memory_limit)
