"""The overlap sums of each term's best candidates, by kernel.

One side of the search is held as posting lists, a block at a time, and the other streams past it from
the Parquet file. So memory depends on the size of a block, never on that of the store.
"""

import threading
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_table
from dsmstore.reporting import Advance
from dsmstore.spaces.binding import is_ranked, reads, search_kernel
from dsmstore.spaces.measures import Measure
from dsmstore.spaces.postings import BYTES_PER_ROW, LANES, Postings, post
from dsmstore.spaces.queries import roles
from dsmstore.spaces.rows import RowReader, WordRows
from dsmstore.spaces.space import OpenSpace
from dsmstore.tuples.order import cut

BLOCK_WORDS = 4096  # their sums stay in the first-level cache
BLOCK_ROWS = 12 << 20
BLOCK_RESULTS = 1 << 20


class TopK:
    def __init__(self, space: OpenSpace, measure: Measure, hyponyms: bool) -> None:
        self._space, self._measure, self._roles = space, measure, roles(hyponyms)
        self._resources = space.session.resources
        # A streamed word's features come in order of rank, which is the order that shared_rank counts in.
        self._indexes_terms = hyponyms or not reads(measure.sums, "shared_rank")
        indexed = self._roles[0 if self._indexes_terms else 1]
        self._kernel = search_kernel(space.session.fork(), measure, indexed, self._indexes_terms)
        self._reader = RowReader(space)

    @property
    def is_possible(self) -> bool:
        return self._kernel is not None

    def sums(self, terms: Array, candidates: Array, k: int, advance: Advance) -> Iterator[pa.Table]:
        """Tables like the SQL step `sums`, which hold at least the k best candidates of some terms each."""
        k = min(k, len(candidates))
        most_terms = max(1, self._resources.batch(200, BLOCK_RESULTS) // k)
        # Words with many features share many, so they make their blocks' rows dense.
        terms = terms[np.argsort(-self._reader.sizes.take(terms), kind="stable")]
        for block in self._blocks(terms, min(BLOCK_WORDS, most_terms) if self._indexes_terms else most_terms):
            heaps = _Heaps(len(block), k, len(self._measure.sums))
            if self._indexes_terms:
                self._search(block, candidates, heaps)
            else:
                for some in self._blocks(candidates, BLOCK_WORDS):
                    self._search(some, block, heaps)
            advance(len(block))
            rows, best = heaps.best()
            ids = {f"{self._roles[0]}_id": block.take(rows), f"{self._roles[1]}_id": best[:, 1].astype(np.int32)}
            yield to_table(**ids, **{name: best[:, 2 + n] for n, name in enumerate(self._measure.sums)})

    def _blocks(self, ids: Array, most_words: int) -> Iterator[Array]:
        most_rows = min(BLOCK_ROWS, self._resources.memory // (2 * BYTES_PER_ROW))
        for start, stop in cut(self._reader.sizes.take(ids), most_rows):
            yield from map(np.sort, np.array_split(ids[start:stop], -((start - stop) // most_words)))

    def _search(self, indexed: Array, streamed: Array, heaps: "_Heaps") -> None:
        reader, sums, search = self._reader, self._measure.sums, self._kernel
        assert search
        read: Callable[[int, Array], WordRows] = reader.read_group if sums else reader.read_nothing
        postings: Postings = post(reader.read(indexed) if sums else read(0, indexed), reader.totals, is_ranked(sums))
        heap_of = np.zeros(len(reader.sizes), np.int32)
        heap_of[streamed] = np.arange(len(streamed))

        def stream(group: tuple[int, Array]) -> None:
            rows = read(*group)
            found = np.empty((int((rows.stops - rows.starts).max()) + 1, 3), np.int32)
            running = np.zeros((len(sums) + is_ranked(sums), postings.totals.shape[1]))
            search(*rows, reader.totals, *postings, found, running, heap_of, *heaps.own())

        list(self._resources.map(stream, reader.groups(streamed)))


class _Heaps:
    """For each thread, the k best candidates so far of each term, as rows of (score, id, sums...)."""

    def __init__(self, terms: int, k: int, sums: int) -> None:
        self._shape = (terms, k, 2 + sums)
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
        reach = (scores >= np.sort(scores)[:, [-self._shape[1]]]) & (scores > -np.inf)
        return np.nonzero(reach)[0], heaps[reach]
