"""Is-a pairs as evidence: how often a pair is stated, and what the other pairs imply about it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from dsmstore.discovery.evidence import Evidence, Found
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import Script, names_in, scripts
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.models.embeddings.search import dot_products, nearest
from dsmstore.models.embeddings.table import norms
from dsmstore.models.lookup import COLUMNS, NO_WORDS, Vocabulary
from dsmstore.models.ranking.order import Candidates, Ranking, pair_keys
from dsmstore.models.spaces.measures import Measure
from dsmstore.reporting import log
from dsmstore.storage.tables import read_table


class IsA(Evidence):
    @staticmethod
    def methods() -> dict[str, Script]:
        return scripts("isa")

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return "isa" in reader.manifest.derived

    def _read_vocabulary(self) -> Vocabulary:
        words = self._table("isa_words", COLUMNS) if self.is_in(self.reader) else NO_WORDS
        return Vocabulary(self.reader.session, words, self.reader.guesses, self.reader.lasting)

    def look_up(self, terms: pa.Array, candidates: pa.Array | None = None) -> Found:
        if not self.is_in(self.reader):
            log.warning("The store has no is-a pairs. Add some with: dsmstore extract STORE CORPUS")
        return super().look_up(terms, candidates)

    def score(self, hyponyms: Array, hypernyms: Array, measures: Sequence[Measure]) -> list[Array]:
        keys, counts = self._pairs
        places = np.minimum(keys.searchsorted(wanted := pair_keys(hyponyms, hypernyms)), len(keys) - 1)
        columns = {"stated": np.where(keys[places] == wanted, counts[places], 0)}  # those of the step `isa_pair`
        if any(map(_is_smoothed, measures)):
            narrow, broad = self._factors
            columns["smoothed"] = dot_products(narrow, hyponyms, broad, hypernyms)
        return [self._formula(measure, ["stated", "smoothed"])(columns, len(hyponyms)) for measure in measures]

    def search(
        self, terms: Array, candidates: Candidates, k: int, measure: Measure, hyponyms: bool
    ) -> Iterator[Ranking]:
        find = self._by_factors if _is_smoothed(measure) else self._stated
        for some, others in find(terms, candidates.ids, k, hyponyms):
            (scores,) = self.score(*((others, some) if hyponyms else (some, others)), [measure])
            yield Ranking(some, others, scores).take(scores > 0)

    def _stated(self, terms: Array, candidates: Array, k: int, hyponyms: bool) -> Iterator[tuple[Array, Array]]:
        narrow, broad = np.divmod(self._pairs[0], 1 << 32)
        some, others = (broad, narrow) if hyponyms else (narrow, broad)
        kept = np.isin(some, terms) & np.isin(others, candidates)
        yield some[kept], others[kept]

    def _by_factors(self, terms: Array, candidates: Array, k: int, hyponyms: bool) -> Iterator[tuple[Array, Array]]:
        own, theirs = self._factors[::-1] if hyponyms else self._factors
        terms, candidates = terms[own[terms].any(axis=1)], candidates[theirs[candidates].any(axis=1)]

        def read(ids: Array) -> tuple[Array, Array]:
            return theirs[ids], norms(theirs[ids])

        # One more than k, since a term is not its own answer.
        for rows, others, _ in nearest(own[terms], candidates, read, k + 1, (0, 0), self.reader.session.resources):
            yield terms[rows], others

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        """The stated pairs as sorted `pair_keys`, and how often each is stated."""
        narrow, broad, counts = map(to_numpy, self._table("isa", ["hyponym_id", "hypernym_id", "count"]).columns)
        order = np.argsort(keys := pair_keys(narrow, broad), stable=True)
        return keys[order], counts[order]

    @cached_property
    def _factors(self) -> list[Array]:
        """Two matrices of SVD factors, for each word as a hyponym and as a hypernym. Zeros if it never is one."""
        matrices = []
        for role in ("hyponym", "hypernym"):
            ids, factors = self._table(f"{role}_factors", ["word_id", "factors"]).columns
            values = to_numpy(factors.combine_chunks().flatten()).reshape(len(ids), -1)
            matrices.append(np.zeros((self.vocabulary.stored, values.shape[1]), np.float32))
            matrices[-1][to_numpy(ids)] = values
        return matrices

    def _table(self, role: str, columns: list[str]) -> pa.Table:
        return read_table(self.reader.locate(self.reader.manifest.derived[role]), columns)


def _is_smoothed(measure: Measure) -> bool:
    return "smoothed" in names_in(measure.expression)
