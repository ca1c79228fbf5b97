"""The methods that hold a store's answers against gold data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsmstore.api.handle import Handle
from dsmstore.arguments import BlessTable, Examples, Methods, PairsTable, Pathish, Source, Terms

if TYPE_CHECKING:
    import polars as pl


class Evaluations(Handle):
    def evaluate_bless(
        self,
        gold: Source,
        measures: Methods | None = None,
        *,
        table: BlessTable = "ap",
        plot: Pathish | None = None,
        report: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Repeat Lenci & Benotto's experiment, and give one of its tables."""
        from dsmstore.evaluation.bless import evaluate_bless

        with self._reading(space, embedding) as reader:
            return evaluate_bless(reader, gold, measures, table, plot, report, encoding)

    def evaluate_pairs(
        self,
        gold: Source,
        measures: Methods | None = None,
        *,
        table: PairsTable = "metrics",
        samples: int = 2000,
        seed: int = 0,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Hold measures against labelled or graded pairs."""
        from dsmstore.evaluation.pairs import evaluate_pairs

        with self._reading(space, embedding) as reader:
            return evaluate_pairs(reader, gold, measures, table, samples, seed, encoding)

    def cross_validate(
        self,
        examples: Examples,
        *,
        candidates: Terms | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """How well `discover` answers the examples' own terms, with and without the other examples."""
        from dsmstore.evaluation.cross_validation import cross_validate

        with self._reading(space, embedding) as reader:
            return cross_validate(reader, examples, candidates, encoding)
