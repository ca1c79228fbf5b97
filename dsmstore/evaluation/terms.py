"""Evaluating a list of terms against a gold list. Case is ignored, but plurals and other spellings are other terms."""

import polars as pl
import pyarrow as pa

from dsmstore.arguments import Terms
from dsmstore.evaluation.metrics import in_percent
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.language.tokens import normalised
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources


def evaluate_terms(gold: Terms, predicted: Terms, resources: Resources, encoding: str | None = None) -> pl.DataFrame:
    """Return precision, recall and F1 in percent. A term that is listed twice counts once."""
    right, given = (_distinct(terms, resources, encoding) for terms in (gold, predicted))
    found = len(right & given)
    log.info(f"{found:,} of {counted(len(given), 'term')} are among the gold's {len(right):,}.")
    wholes = {"precision": len(given), "recall": len(right), "f1": (len(given) + len(right)) / 2}
    return in_percent(value={metric: found and found / whole for metric, whole in wholes.items()})


def _distinct(terms: Terms, resources: Resources, encoding: str | None) -> set[str]:
    if isinstance(terms, list | tuple | set | pl.Series):
        texts = to_texts(list(map(str, terms)))
    else:
        texts = read_terms(terms, resources, encoding).combine_chunks().cast(pa.large_string())
    return {" ".join(term.split()) for term in normalised(texts).to_pylist()} - {""}
