"""Computes the overlap sums of given pairs of words: sums over the features that the two words share."""

from collections.abc import Iterator, Sequence

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import Array
from dsmstore.models.spaces.binding import pair_kernel
from dsmstore.models.spaces.layout import SLOTS_PER_FEATURE
from dsmstore.models.spaces.measures import Aggregate
from dsmstore.models.spaces.rows import RowReader, WordRows
from dsmstore.models.spaces.scratch import Scratch
from dsmstore.reporting import task
from dsmstore.storage.sorting.order import cut, distinct, group_starts

BLOCK_ROWS = 32 << 20


class PairSums:
    def __init__(self, session: Session, rows: RowReader, sums: Sequence[Aggregate]) -> None:
        self._names = [one.name for one in sums]
        self._reader, self._resources = rows, session.resources
        self._kernel = pair_kernel(session, sums)
        self._scratch = Scratch()

    def __call__(self, hyponyms: Array, hypernyms: Array) -> dict[str, Array]:
        """Return each sum for each pair of ids. Blocks of hyponyms stay in memory while the hypernyms are read."""
        sums, order = np.empty((len(hyponyms), len(self._names))), hypernyms.argsort()
        with task("Scoring", len(hyponyms)) as advance:
            for pairs, held, partners in self._blocks(order, hyponyms[order]):
                sums[pairs] = self._stream(held, partners.astype(np.int64), hypernyms[pairs].astype(np.int64))
                advance(len(pairs))
        return dict(zip(self._names, sums.T, strict=True))

    def _blocks(self, pairs: Array, hyponyms: Array) -> Iterator[tuple[Array, WordRows, Array]]:
        """Yield blocks that fit in memory: the pairs' indices, their hyponyms' rows, and each pair's row."""
        reader = self._reader
        reader.expect(len(pairs))
        if reader.keeps:
            yield pairs, reader.hold(hyponyms), hyponyms
            return
        words = distinct(hyponyms)
        for start, stop in cut(reader.sizes.take(words), min(BLOCK_ROWS, reader.most_rows)):
            chosen = (hyponyms >= words[start]) & (hyponyms <= words[stop - 1])
            yield pairs[chosen], reader.read(words[start:stop]), np.searchsorted(words[start:stop], hyponyms[chosen])

    def _stream(self, held: WordRows, partners: Array, hypernyms: Array) -> Array:
        """Return the sums of each hyponym `held[partners[i]]` with `hypernyms[i]`. The hypernyms must be sorted."""
        reader, sums = self._reader, np.zeros((len(partners), len(self._names)))

        def add(run: Array) -> None:
            scratch = self._scratch(
                slots=((SLOTS_PER_FEATURE << reader.longest.bit_length(),), np.uint32),
                keys=((reader.longest + 1,), held.features.dtype),
                work=((3, reader.longest + 1), np.uint32),
            )
            streamed = reader.view(run)
            edges = hypernyms.searchsorted(np.concatenate([streamed.ids, streamed.ids[-1:] + 1]))
            self._kernel(*held[1:], *streamed[1:], edges, partners, *scratch, sums)

        self._resources.each(add, reader.runs(hypernyms[group_starts(hypernyms)]))
        return sums
