"""Scores pairs of word ids, and searches for the best, by the measures.

Kernels compute the sums over shared features, and a measure's formula turns those into the score.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.binding import is_ranked
from dsmstore.models.spaces.formulas import Formula
from dsmstore.models.spaces.measures import ROLES, Measure, columns, sums_read_by
from dsmstore.models.spaces.pair_sums import PairSums
from dsmstore.models.spaces.rows import RowReader
from dsmstore.models.spaces.topk import TopK

BYTES_PER_PAIR = 250
BLOCK_PAIRS = 1 << 21


class Scorer:
    def __init__(self, session: Session, rows: RowReader) -> None:
        self._session, self._rows = session, rows
        self._formulas: dict[Measure, Formula] = {}
        self._pair_sums: dict[bool, PairSums] = {}
        self._searches: dict[tuple[Measure, bool], TopK] = {}

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        """Return an array of scores for each measure. A NULL score is NaN."""
        return self._apply(measures, hyponyms, hypernyms, self._sums(hyponyms, hypernyms, sums_read_by(measures)))

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        """Yield at least the k best candidates of each of the sorted `terms`.

        One that shares no feature is left out.
        """
        if (measure, hyponyms) not in self._searches:
            self._searches[measure, hyponyms] = TopK(self._session, self._rows, measure, hyponyms)
        search = self._searches[measure, hyponyms]
        if self._formula(measure).is_arithmetic and search.pays(terms, candidates):
            yield from search(terms, candidates, k)
            return
        for some, others, sums in self._every_pair(terms, candidates.ids, measure, hyponyms):
            (scores,) = self._apply([measure], *((others, some) if hyponyms else (some, others)), sums)
            yield Ranking(some, others, scores)

    def _every_pair(
        self, terms: Array, candidates: Array, measure: Measure, hyponyms: bool
    ) -> Iterator[tuple[Array, Array, dict[str, Array]]]:
        step = max(1, self._session.resources.batch(BYTES_PER_PAIR, BLOCK_PAIRS) // len(candidates))
        for block in (terms[start : start + step] for start in range(0, len(terms), step)):
            some, others = np.repeat(block, len(candidates)), np.tile(candidates, len(block))
            if not measure.sums:
                yield some, others, {}
                continue
            sums = self._sums(others if hyponyms else some, some if hyponyms else others, measure.sums)
            kept = np.sum([sums[name] for name in measure.sums], axis=0) > 0
            yield some[kept], others[kept], {name: sums[name][kept] for name in measure.sums}

    def _apply(
        self, measures: Sequence[Measure], hyponyms: Array, hypernyms: Array, sums: dict[str, Array]
    ) -> list[Array]:
        overlap = dict(sums)  # the columns of the SQL step of that name
        for name in {name for measure in measures for name in measure.totals}:
            for role, ids in zip(ROLES, (hyponyms, hypernyms), strict=True):
                overlap[f"{role}_{name}"] = self._rows.total(name).take(ids)
        return [self._formula(measure)(overlap, len(hyponyms)) for measure in measures]

    def _formula(self, measure: Measure) -> Formula:
        if measure not in self._formulas:
            self._formulas[measure] = Formula(self._session, measure.expression, columns())
        return self._formulas[measure]

    def _sums(self, hyponyms: Array, hypernyms: Array, names: list[str]) -> dict[str, Array]:
        if not names:
            return {}
        if (ranked := is_ranked(names)) not in self._pair_sums:
            self._pair_sums[ranked] = PairSums(self._session, self._rows, ranked)
        return self._pair_sums[ranked](hyponyms, hypernyms)
