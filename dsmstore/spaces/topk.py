"""The overlap sums of each term's best candidates, by kernel.

One side of the search is held as posting lists, a block at a time, and the other streams past it from
the Parquet file. So memory depends on the size of a block, never on that of the store.
"""

import threading
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, aligned_zeros, to_table
from dsmstore.reporting import Advance
from dsmstore.spaces.binding import is_ranked, is_symmetric, reads, search_kernel
from dsmstore.spaces.measures import Measure
from dsmstore.spaces.postings import BYTES_PER_ROW, LANES, Postings, post
from dsmstore.spaces.queries import roles
from dsmstore.spaces.space import OpenSpace
from dsmstore.tuples.order import cut

BLOCK_WORDS = 1 << 15  # their sums stay in the second-level cache
BLOCK_ROWS = 12 << 20
BATCH_BYTES = 1 << 19  # the sums of the streamed words that go through the dense rows together
BLOCK_RESULTS = 4 << 20
DEEP = 200


class TopK:
    def __init__(self, space: OpenSpace, measure: Measure, hyponyms: bool) -> None:
        self._measure, self._roles, self._resources = measure, roles(hyponyms), space.session.resources
        self._kernel = partial(search_kernel, space.session.fork(), measure, self._roles[0])
        self._reader = space.rows

    @property
    def is_possible(self) -> bool:
        return self._kernel(True, False) is not None

    def sums(self, terms: Array, candidates: Array, k: int, advance: Advance) -> Iterator[pa.Table]:
        """Tables like the SQL step `sums`, which hold at least the k best candidates of some terms each.

        `terms` and `candidates` are rising word ids.
        """
        sums, k = self._measure.sums, min(k, len(candidates))
        most_terms = max(1, self._resources.batch(200, BLOCK_RESULTS) // k)
        for start in range(0, len(terms), most_terms):
            some = terms[start : start + most_terms]
            heaps = _Heaps(some, len(self._reader.sizes), k, len(sums))
            if self._streams_terms(candidates, k):
                for block in self._blocks(candidates):
                    self._search(self._kernel(False, True), self._post(block), some, heaps)
                advance(len(some))
            else:
                mutual = is_symmetric(sums) and np.array_equal(some, candidates)
                for block in self._blocks(some):
                    streamed = candidates[candidates >= block[0]] if mutual else candidates
                    self._search(self._kernel(True, mutual), self._post(block), streamed, heaps)
                    advance(len(block))
            rows, best = heaps.best()
            ids = {f"{self._roles[0]}_id": some.take(rows), f"{self._roles[1]}_id": best[:, 1].astype(np.int32)}
            yield to_table(**ids, **{name: best[:, 2 + n] for n, name in enumerate(sums)})

    def one_at_a_time(self, candidates: Array) -> Callable[[int, int], Array]:
        """Index all the candidates once. The result gives a term's k best, in the order of the SQL step `ranking`."""
        search, blocks = self._kernel(False, True), list(map(self._post, self._blocks(candidates)))

        def best(term: int, k: int) -> Array:
            terms, k = np.array([term], np.int32), min(k, len(candidates))
            heaps = _Heaps(terms, len(self._reader.sizes), k, len(self._measure.sums))
            self._reader.hold(terms)
            for postings in blocks:
                self._search(search, postings, terms, heaps)
            scores, ids = heaps.best()[1].T[:2]
            return np.asarray(ids.take(np.lexsort([ids, -scores])[:k]), np.int32)

        return best

    def _streams_terms(self, candidates: Array, k: int) -> bool:
        if reads(self._measure.sums, "shared_rank"):
            # It counts in the hyponym's order of rank, which is the order of a streamed word's features.
            return self._roles[0] == "hyponym"
        # With a large k the heaps outgrow the cache, unless terms come one by one. That pays in a small space.
        return bool(k >= DEEP and self._reader.sizes.take(candidates).sum() <= BLOCK_ROWS)

    def _post(self, ids: Array) -> Postings:
        reader, sums = self._reader, self._measure.sums
        return post(reader.read(ids) if sums else reader.read_nothing(0, ids), reader.totals, is_ranked(sums))

    def _blocks(self, ids: Array) -> Iterator[Array]:
        most_rows = min(BLOCK_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))
        for start, stop in cut(self._reader.sizes.take(ids), most_rows):
            yield from np.array_split(ids[start:stop], -((start - stop) // BLOCK_WORDS))

    def _search(self, search: Callable[..., int] | None, postings: Postings, streamed: Array, heaps: "_Heaps") -> None:
        assert search
        reader, sums = self._reader, self._measure.sums
        read = reader.read_group if sums else reader.read_nothing
        shape = max(1, len(sums) + is_ranked(sums)), postings.totals.shape[1]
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
        self._shape = (len(terms), k, 2 + sums)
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
