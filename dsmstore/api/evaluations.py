"""The methods that compare a store's answers with gold data."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.handle import Handle
from dsmstore.api.options import Argument, Embedding, Encoding, Measures, Option, Prior, Space
from dsmstore.arguments import BlessTable, Examples, PairsTable, Pathish, Source, Terms

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.discovery.reader import Reader

Spaces = Annotated[
    str | Sequence[str] | None, Option("NAME", "The space to read. Repeat it to compare several spaces.", list[str])
]
Scores = Annotated[
    Source | None, Option("FILE", "Scores computed elsewhere: hyponym, hypernym, and a column for each system.", Path)
]


class Evaluations(Handle):
    def evaluate_bless(
        self,
        gold: Annotated[Source, Argument("FILE", "BLESS: concept, class, relation, relatum.", Path)],
        measures: Measures = None,
        *,
        table: Annotated[
            BlessTable,
            Option(
                "T",
                "ap, concepts for the AP of each, differences, nearest for z-scores, or tukey for their tests.",
            ),
        ] = "ap",
        plot: Annotated[Pathish | None, Option("FILE", "Draw the boxplots, as .png, .svg or .pdf.", Path)] = None,
        report: Annotated[Pathish | None, Option("FILE.html", "Write one page with all the results.", Path)] = None,
        scores: Scores = None,
        prior: Prior = False,
        space: Spaces = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Repeat the experiment of Lenci & Benotto (2012).

        Examples:
          dsmstore evaluate bless wiki BLESS.txt --plot bless.png --report bless.html
          dsmstore evaluate bless wiki BLESS.txt -m invcl --space default --space sharp --table differences
        """
        from dsmstore.evaluation.bless import evaluate_bless
        from dsmstore.evaluation.scored import Comparison

        with self._reading_spaces(space, embedding, prior) as readers:
            return evaluate_bless(Comparison(readers, measures, scores, encoding), gold, table, plot, report)

    def evaluate_pairs(
        self,
        gold: Annotated[Source, Argument("FILE", "Pairs with a label, a relation or a graded score.", Path)],
        measures: Measures = None,
        *,
        table: Annotated[
            PairsTable, Option("T", "metrics, concepts for the AP of each hyponym, or differences between measures.")
        ] = "metrics",
        samples: Annotated[int, Option("N", "Resamples for the bootstrap; 0 turns it off.")] = 2000,
        seed: Annotated[int, Option("N", "The bootstrap's seed.")] = 0,
        scores: Scores = None,
        prior: Prior = False,
        space: Spaces = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Evaluate measures on labelled pairs, and compare them.

        Examples:
          dsmstore evaluate pairs wiki gold.tsv -m invcl -m slqs
          dsmstore evaluate pairs wiki gold.tsv -m invcl --scores my_model.tsv
        """
        from dsmstore.evaluation.pairs import evaluate_pairs
        from dsmstore.evaluation.scored import Comparison

        with self._reading_spaces(space, embedding, prior) as readers:
            return evaluate_pairs(Comparison(readers, measures, scores, encoding), gold, table, samples, seed)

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

    @contextmanager
    def _reading_spaces(self, spaces: Spaces, embedding: str | None, prior: bool) -> Iterator[list["Reader"]]:
        names = [spaces] if isinstance(spaces, str) else spaces or [self._space]
        with ExitStack() as stack:
            yield [stack.enter_context(self._reading(name, embedding, prior)) for name in dict.fromkeys(names)]
