"""The functions that need no open store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.options import Argument, Encoding, Flag
from dsmstore.arguments import Edges, Lists, Pathish, Terms

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame as SparkFrame

    from dsmstore.warehouses.cluster import Cluster


def measures(*, columns: Annotated[bool, Flag("List what a measure of your own can read.")] = False) -> "pl.DataFrame":
    """List the measures, with their formulas and sources.

    u is the hyponym, v the hypernym, w a feature's weight, and S the features that they share.

    Example:
      dsmstore measures
    """
    from dsmstore.discovery.methods import list_columns, list_measures
    from dsmstore.engines.duck import Session
    from dsmstore.formats.frames import to_frame

    return to_frame((list_columns if columns else list_measures)(Session()).arrow())


def evaluate_semeval(
    gold: Annotated[Lists, Argument("GOLD", "A line of hypernyms for each term, with tabs between.", Path)],
    predictions: Annotated[Lists, Argument("PREDICTIONS", "The same, best first; - is standard input.", Path)],
    *,
    encoding: Encoding = None,
) -> "pl.DataFrame":
    """Score a submission as SemEval-2018 Task 9 did, in percent.

    In Python, each input may also be a list of hypernyms for each term.

    Example:
      dsmstore evaluate semeval 2A.medical.training.gold.txt answers.txt
    """
    from dsmstore.evaluation.semeval import evaluate_semeval

    return evaluate_semeval(gold, predictions, encoding)


def evaluate_terms(
    gold: Annotated[Terms, Argument("GOLD", "The right terms: a list, or a table's first column.", Path)],
    predicted: Annotated[Terms, Argument("PREDICTED", "The terms that were found; - is standard input.", Path)],
    *,
    encoding: Encoding = None,
) -> "pl.DataFrame":
    """Score a list of terms, in percent.

    It gives precision, recall and F1. Case is ignored, and a plural is a different term from its singular.

    Example:
      dsmstore evaluate terms glossary.txt terms.csv
    """
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.terms import evaluate_terms

    return evaluate_terms(gold, predicted, Session().resources, encoding)


def evaluate_taxonomy(
    gold: Annotated[Edges, Argument("GOLD", "The right hierarchy: edges, or a thesaurus.", Path)],
    predicted: Annotated[Edges, Argument("PREDICTED", "The one that was built; - is standard input.", Path)],
    *,
    encoding: Encoding = None,
) -> "pl.DataFrame":
    """Score a taxonomy's edges and ancestors, in percent.

    It gives precision, recall and F1. Case is ignored.

    Example:
      dsmstore evaluate taxonomy science.tsv edges.tsv
    """
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.hierarchies import evaluate_taxonomy

    return evaluate_taxonomy(gold, predicted, Session().resources, encoding)


def evaluate_categories(
    gold: Annotated[Edges, Argument("GOLD", "Each term and its right category.", Path)],
    predicted: Annotated[Edges, Argument("PREDICTED", "What taxonomy --categories wrote; - is standard input.", Path)],
    *,
    encoding: Encoding = None,
) -> "pl.DataFrame":
    """Score terms that were sorted into categories, in percent.

    Accuracy is the share of the gold's terms that lie under their category, at any depth. A term with no parent
    counts as wrong. Case is ignored.

    Example:
      dsmstore evaluate categories departments.tsv sorted.tsv
    """
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.hierarchies import evaluate_categories

    return evaluate_categories(gold, predicted, Session().resources, encoding)


def evaluate_placement(
    gold: Annotated[Edges, Argument("GOLD", "The right parents of the new terms.", Path)],
    suggestions: Annotated[Edges, Argument("SUGGESTIONS", "What taxonomy --suggest wrote; - is standard input.", Path)],
    *,
    encoding: Encoding = None,
) -> "pl.DataFrame":
    """Score the parents suggested for new terms, in percent.

    It gives accuracy, MRR and hit@5. Case is ignored.

    Example:
      dsmstore evaluate placement science-gold.csv suggestions.tsv
    """
    from dsmstore.engines.duck import Session
    from dsmstore.evaluation.hierarchies import evaluate_placement

    return evaluate_placement(gold, suggestions, Session().resources, encoding)


def spark(
    source: "Pathish | SparkFrame",
    *,
    master: str | None = None,
    space: str = "default",
    threads: int | None = None,
    memory_limit: str | None = None,
) -> "Cluster":
    """Read a store, a Parquet table of tuples or a Spark frame with Spark, to `weigh`, `score` and `discover` there."""
    from dsmstore.warehouses.cluster import Cluster

    return Cluster(source, master, space, threads, memory_limit)
