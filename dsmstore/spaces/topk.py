"""The overlap sums of each term's best candidates, by kernel.

One side of the search is held as posting lists, a block at a time, and the other streams past it from
the Parquet file. So memory depends on the size of a block, never on that of the store.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np

from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.spaces.binding import is_ranked, is_symmetric, reads, search_kernel
from dsmstore.spaces.layout import HEAP_HEAD
from dsmstore.spaces.measures import Measure
from dsmstore.spaces.postings import BYTES_PER_ROW, Postings, post
from dsmstore.spaces.space import OpenSpace
from dsmstore.tuples.order import cut
from dsmstore.words.ranking import Candidates

BLOCK_WORDS = 1 << 15  # their sums stay in the second-level cache
BLOCK_ROWS = 12 << 20
KEPT_ROWS = 32 << 20  # a larger space would take too long to index before the first answer
BATCH_BYTES = 1 << 19  # the sums of the streamed words that go through the dense rows together
BLOCK_RESULTS = 4 << 20
DEEP = 200
FEW_TERMS = 8


class TopK:
    def __init__(self, space: OpenSpace, measure: Measure, hyponyms: bool) -> None:
        self._sums, self._hyponyms, self._resources = measure.sums, hyponyms, space.session.resources
        self._kernel = cache(partial(search_kernel, space.session, measure, "hypernym" if hyponyms else "hyponym"))
        self._reader, self._is_ranked = space.rows, is_ranked(measure.sums)
        # That column counts in the hyponym's order of rank, which is the order of a streamed word's features.
        self._streams_hyponyms = reads(measure.sums, "shared_rank")
        self._can_keep = self._reader.sizes.sum() <= min(KEPT_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))

    def pays(self, terms: Array, candidates: Candidates) -> bool:
        """Indexing every candidate to answer a few terms, once, costs more than scoring every pair."""
        must_index = self._streams_hyponyms and not self._hyponyms
        return not must_index or len(terms) > FEW_TERMS or self._keeps_index(terms, candidates)

    def sums(self, terms: Array, candidates: Candidates, k: int) -> Iterator[tuple[Array, Array, dict[str, Array]]]:
        """Pairs of a term and a candidate, with their sums. The k best of each rising term are among them."""
        ids, k = candidates.ids, min(k, len(candidates.ids))
        self._reader.expect(len(terms))
        most_terms = max(1, self._resources.batch(200, BLOCK_RESULTS) // k)
        for some in (terms[start : start + most_terms] for start in range(0, len(terms), most_terms)):
            heaps = _Heaps(some, len(self._reader.sizes), k, len(self._sums))
            if self._streams_terms(terms, candidates, k):
                for postings in self._index(terms, candidates):
                    self._search(self._kernel(False, True), postings, some, heaps)
            else:
                mutual = is_symmetric(self._sums) and np.array_equal(some, ids)
                for block in self._blocks(some):
                    streamed = ids[ids >= block[0]] if mutual else ids
                    self._search(self._kernel(True, mutual), self._post(block), streamed, heaps)
            rows, best = heaps.best()
            yield some.take(rows), best[:, 1].astype(np.int32), dict(zip(self._sums, best.T[2:], strict=True))

    def _keeps_index(self, terms: Array, candidates: Candidates) -> bool:
        return bool(candidates.lasting and self._can_keep and len(terms) <= FEW_TERMS)

    def _streams_terms(self, terms: Array, candidates: Candidates, k: int) -> bool:
        if self._streams_hyponyms:
            return not self._hyponyms
        if self._keeps_index(terms, candidates):
            return True
        # With a large k the heaps outgrow the cache, unless terms come one by one. That pays in a small space.
        is_deep = k >= DEEP and len(terms) >= DEEP
        return bool(is_deep and self._reader.sizes.take(candidates.ids).sum() <= BLOCK_ROWS)

    def _index(self, terms: Array, candidates: Candidates) -> Iterable[Postings]:
        if not self._keeps_index(terms, candidates):
            return map(self._post, self._blocks(candidates.ids))
        name = "postings", bool(self._sums), self._is_ranked
        return candidates.derived(name, lambda: list(self._resources.map(self._post, self._blocks(candidates.ids))))

    def _post(self, ids: Array) -> Postings:
        reader = self._reader
        return post(reader.read(ids) if self._sums else reader.read_nothing(0, ids), reader.totals, self._is_ranked)

    def _blocks(self, ids: Array) -> Iterator[Array]:
        most_rows = min(BLOCK_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))
        for start, stop in cut(self._reader.sizes.take(ids), most_rows):
            yield from np.array_split(ids[start:stop], -((start - stop) // BLOCK_WORDS))

    def _search(self, search: Callable[..., int], postings: Postings, streamed: Array, heaps: "_Heaps") -> None:
        reader, sums = self._reader, self._sums
        read = reader.read_group if sums else reader.read_nothing
        shape = max(1, len(sums) + self._is_ranked), postings.totals.shape[1]
        batch = max(1, min(len(streamed), BATCH_BYTES // (8 * shape[0] * shape[1])))
        scratch = threading.local()

        def stream(group: tuple[int, Array]) -> None:
            rows = read(*group)
            if not hasattr(scratch, "sums"):
                scratch.sums, scratch.flags = aligned_zeros((batch, *shape), np.float64), np.zeros(shape[1], np.uint8)
            most = int(np.sort(rows.sizes)[-batch:].sum()) + 1
            found = np.empty((most, 3), np.uint32), np.empty((most, 2), np.uint32), np.zeros((batch + 1, 2), np.int64)
            running = scratch.sums, scratch.flags, scratch.flags.view(np.uint64)
            search(*rows, reader.totals, *postings, *found, *running, heaps.of_word, *heaps.own())

        list(self._resources.map(stream, reader.groups(streamed)))


class _Heaps:
    """For each thread, the k best candidates so far of each term, as rows of (score, id, sums...)."""

    def __init__(self, terms: Array, words: int, k: int, sums: int) -> None:
        self.of_word = np.zeros(words, np.int64)
        self.of_word[terms] = np.arange(len(terms))
        self._shape = (len(terms), k, HEAP_HEAD + sums)
        self._of_thread: dict[int, tuple[Array, Array]] = {}

    def own(self) -> tuple[Array, Array]:
        """This thread's heaps, and the score that a candidate must beat to enter each."""
        if threading.get_ident() not in self._of_thread:
            floors = np.full(self._shape[0] + LANES, np.inf)
            floors[: self._shape[0]] = -np.inf
            self._of_thread[threading.get_ident()] = np.full(self._shape, -np.inf), floors
        return self._of_thread[threading.get_ident()]

    def best(self) -> tuple[Array, Array]:
        """The rows that reach the k-th best score over all threads, and which term each is for."""
        heaps = np.concatenate([heaps for heaps, _ in self._of_thread.values()], axis=1)
        scores = heaps[:, :, 0]
        reach = (scores >= np.partition(scores, -self._shape[1])[:, [-self._shape[1]]]) & (scores > -np.inf)
        return np.nonzero(reach)[0], heaps[reach]
