"""The methods that compare a store's answers with gold data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.handle import Handle
from dsmstore.api.options import Argument, Embedding, Encoding, Measures, Option, Prior, Space
from dsmstore.arguments import BlessTable, Examples, PairsTable, Pathish, Source, Terms

if TYPE_CHECKING:
    import polars as pl


class Evaluations(Handle):
    def evaluate_bless(
        self,
        gold: Annotated[Source, Argument("FILE", "BLESS: concept, class, relation, relatum.", Path)],
        measures: Measures = None,
        *,
        table: Annotated[
            BlessTable, Option("T", "ap, differences in it, nearest for the z-scores, or tukey for their tests.")
        ] = "ap",
        plot: Annotated[Pathish | None, Option("FILE", "Draw the boxplots, as .png, .svg or .pdf.", Path)] = None,
        report: Annotated[Pathish | None, Option("FILE.html", "Write one page with all the results.", Path)] = None,
        prior: Prior = False,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Repeat the experiment of Lenci & Benotto (2012).

        Example:
          dsmstore evaluate bless wiki BLESS.txt --plot bless.png --report bless.html
        """
        from dsmstore.evaluation.bless import evaluate_bless

        with self._reading(space, embedding, prior) as reader:
            return evaluate_bless(reader, gold, measures, table, plot, report, encoding)

    def evaluate_pairs(
        self,
        gold: Annotated[Source, Argument("FILE", "Pairs with a label, a relation or a graded score.", Path)],
        measures: Measures = None,
        *,
        table: Annotated[PairsTable, Option("T", "metrics, or differences to compare every two measures.")] = "metrics",
        samples: Annotated[int, Option("N", "Resamples for the bootstrap; 0 turns it off.")] = 2000,
        seed: Annotated[int, Option("N", "The bootstrap's seed.")] = 0,
        prior: Prior = False,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Evaluate measures on labelled pairs, and compare them.

        Example:
          dsmstore evaluate pairs wiki gold.tsv -m invcl -m slqs
        """
        from dsmstore.evaluation.pairs import evaluate_pairs

        with self._reading(space, embedding, prior) as reader:
            return evaluate_pairs(reader, gold, measures, table, samples, seed, encoding)

    def cross_validate(
        self,
        examples: Examples,
        *,
        candidates: Terms | None = None,
        prior: Prior = True,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Measure how well `discover` answers each example's term, with and without learning from the others."""
        from dsmstore.evaluation.cross_validation import cross_validate

        with self._reading(space, embedding, prior) as reader:
            return cross_validate(reader, examples, candidates, encoding)
