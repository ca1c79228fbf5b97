"""Propose pairs of concepts that mean the same."""

from collections.abc import Sequence

import polars as pl

from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.taxonomy.concepts import number_terms

SCHEMA = {"term": pl.String, "synonym": pl.String, "score": pl.Float64, "is_sure": pl.Boolean, "evidence": pl.String}


def synonym_pairs(reader: Reader, concepts: Sequence[Concept], language: Language, prior: bool = True) -> pl.DataFrame:
    """Return pairs of preferred labels, best first. A pair that `is_sure` can be merged without a review."""
    firsts: dict[int, str] = {}
    numbers = number_terms((concept.label for concept in concepts), language)
    pairs = [(firsts.setdefault(number, label), label) for label, number in numbers.items()]
    rows = [(one, other, 0.99, True, "They differ only in spelling.") for one, other in pairs if one != other]
    return pl.DataFrame(rows, SCHEMA, orient="row")
