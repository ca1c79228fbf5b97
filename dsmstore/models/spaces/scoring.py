"""Scores pairs of word ids, and searches for the best, by the measures.

Kernels compute sums of arithmetic over the shared features, and a measure's formula turns those into the score.
A measure with any other aggregate runs as SQL, by the steps that the exports use.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose
from dsmstore.errors import QueryError
from dsmstore.formats.arrays import Array, to_numpy, to_table
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.binding import is_ranked
from dsmstore.models.spaces.formulas import Formula
from dsmstore.models.spaces.measures import ROLES, Aggregate, Measure, aggregates_of, columns, ready_made_sums
from dsmstore.models.spaces.pair_sums import PairSums
from dsmstore.models.spaces.rows import RowReader
from dsmstore.models.spaces.steps import pair_steps, search_steps
from dsmstore.models.spaces.topk import TopK

BYTES_PER_PAIR = 250
BLOCK_PAIRS = 1 << 21
SQL_BYTES_PER_WEIGHT = 16  # for each term of a search by SQL, where an aggregate such as median holds all its rows


class Scorer:
    def __init__(self, session: Session, rows: RowReader) -> None:
        self._session, self._rows = session, rows
        self._formulas: dict[Measure, Formula] = {}
        self._pair_sums: dict[tuple[Aggregate, ...], PairSums] = {}
        self._searches: dict[tuple[Measure, bool], TopK] = {}

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        """Return an array of scores for each measure. A NULL score is NaN."""
        sums = self._sums(hyponyms, hypernyms, aggregates_of(one for one in measures if not one.needs_sql))
        return [
            self._score_by_sql(one, hyponyms, hypernyms)
            if one.needs_sql
            else self._apply(one, hyponyms, hypernyms, sums)
            for one in measures
        ]

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        """Yield at least the k best candidates of each of the sorted `terms`.

        One that shares no feature is left out.
        """
        if measure.needs_sql:
            yield from self._search_by_sql(terms, candidates.ids, k, measure, hyponyms)
            return
        if (measure, hyponyms) not in self._searches:
            self._searches[measure, hyponyms] = TopK(self._session, self._rows, measure, hyponyms)
        search = self._searches[measure, hyponyms]
        if self._formula(measure).is_arithmetic and search.pays(terms, candidates):
            yield from search(terms, candidates, k)
            return
        for some, others, sums in self._every_pair(terms, candidates.ids, measure, hyponyms):
            scores = self._apply(measure, *((others, some) if hyponyms else (some, others)), sums)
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
            kept = np.any([sums[one.name] != 0 for one in measure.sums], axis=0)
            yield some[kept], others[kept], {one.name: sums[one.name][kept] for one in measure.sums}

    def _apply(self, measure: Measure, hyponyms: Array, hypernyms: Array, sums: dict[str, Array]) -> Array:
        overlap = dict(sums)  # the columns of the SQL step of that name
        for name in measure.totals:
            for role, ids in zip(ROLES, (hyponyms, hypernyms), strict=True):
                overlap[f"{role}_{name}"] = self._rows.total(name).take(ids)
        with _naming(measure):
            return self._formula(measure)(overlap, len(hyponyms))

    def _formula(self, measure: Measure) -> Formula:
        if measure not in self._formulas:
            readable = columns().keys() | {one.name for one in measure.sums}
            self._formulas[measure] = Formula(self._session, measure.expression, readable)
        return self._formulas[measure]

    def _sums(self, hyponyms: Array, hypernyms: Array, wanted: list[Aggregate]) -> dict[str, Array]:
        if not wanted:
            return {}
        # Matching the features is most of the work, so all the built-in measures share two kernels.
        usual = [one for one in ready_made_sums().values() if is_ranked(wanted) or not is_ranked([one])]
        sums = tuple(dict.fromkeys([*usual, *wanted]))
        if sums not in self._pair_sums:
            self._pair_sums[sums] = PairSums(self._session, self._rows, sums)
        return self._pair_sums[sums](hyponyms, hypernyms)

    def _score_by_sql(self, measure: Measure, hyponyms: Array, hypernyms: Array) -> Array:
        select = f"""
            SELECT coalesce(scores.{measure.column}, 'nan') FROM dsm_pairs JOIN scores USING (hyponym_id, hypernym_id)
            ORDER BY position
        """
        query = compose(
            select, pair_ids="SELECT DISTINCT hyponym_id, hypernym_id FROM dsm_pairs", **pair_steps([measure])
        )
        pairs = to_table(position=np.arange(len(hyponyms)), hyponym_id=hyponyms, hypernym_id=hypernyms)
        with _naming(measure):
            return to_numpy(self._session.query(query, dsm_pairs=pairs).column(0))

    def _search_by_sql(
        self, terms: Array, candidates: Array, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        steps = {name: f"SELECT word_id, NULL AS pos FROM dsm_{name}" for name in ("sought", "candidates")}
        select = f"SELECT term_id, other_id, score FROM ranking WHERE rank <= {k} ORDER BY term_id, rank"
        query = compose(select, **steps, **search_steps(measure, hyponyms))
        sizes = self._rows.sizes
        step = self._session.resources.batch(BYTES_PER_PAIR * len(sizes) + SQL_BYTES_PER_WEIGHT * sizes.sum(), 256)
        with _naming(measure):
            for start in range(0, len(terms), step):
                sought, offered = to_table(word_id=terms[start : start + step]), to_table(word_id=candidates)
                found = self._session.query(query, dsm_sought=sought, dsm_candidates=offered)
                yield Ranking(*map(to_numpy, found.columns))


@contextmanager
def _naming(measure: Measure) -> Iterator[None]:
    """Name the measure in an error that only real values reveal, such as a context that is cast to a number."""
    try:
        yield
    except QueryError as error:
        raise QueryError(f"The measure {measure.name} failed: {error}") from None
