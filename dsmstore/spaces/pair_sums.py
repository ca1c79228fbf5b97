"""The overlap sums of pairs, by kernel. All the sums cost no more than one, since finding the features is the work."""

import threading
from collections.abc import Callable

import numpy as np

from dsmstore.engines.scripts import scripts
from dsmstore.formats.arrays import Array
from dsmstore.reporting import task
from dsmstore.spaces.binding import ROLES, pair_kernel
from dsmstore.spaces.measures import TOTALS
from dsmstore.spaces.rows import WordRows
from dsmstore.spaces.space import OpenSpace
from dsmstore.tuples.order import cut, group_starts, order_by

BLOCK_ROWS = 32 << 20


class PairSums:
    """It keeps no session, so a function in the session's own database can hold it."""

    def __init__(self, space: OpenSpace) -> None:
        self._names = list(scripts("sums"))
        self._reader, self._resources = space.rows, space.session.resources
        self._kernel = pair_kernel(space.session.fork(), self._names)
        self._scratch = threading.local()

    def once(self, hyponyms: Array, hypernyms: Array) -> dict[str, Array]:
        """The columns of the SQL step `overlap`. Hyponyms are held a block at a time, and hypernyms stream."""
        return self._overlap(self._streamed, hyponyms, hypernyms)

    def again(self, hyponyms: Array, hypernyms: Array) -> dict[str, Array]:
        """The same for a caller who will be back: what is read stays in memory, if the whole space would fit."""
        return self._overlap(self._held if self._reader.fits else self._streamed, hyponyms, hypernyms)

    def _overlap(self, way: Callable[[Array, Array], Array], hyponyms: Array, hypernyms: Array) -> dict[str, Array]:
        order = order_by(hypernyms)
        sums = np.empty((len(self._names), len(order)))
        if len(order):
            sums[:, order] = way(hyponyms.take(order), hypernyms.take(order)).T
        columns = dict(zip(self._names, sums, strict=True))
        for role, ids in zip(ROLES, (hyponyms, hypernyms), strict=True):
            columns |= zip((f"{role}_{name}" for name in TOTALS), self._reader.totals[ids].T, strict=True)
        return {"hyponym_id": hyponyms, "hypernym_id": hypernyms} | columns

    def _held(self, hyponyms: Array, hypernyms: Array) -> Array:
        rows, sums = self._reader.hold(np.concatenate([hyponyms, hypernyms])), self._zeros(hyponyms)
        broad = hypernyms.take(group_starts(hypernyms))
        streamed = rows._replace(ids=broad, spans=rows.spans[broad])
        self._add(rows, hyponyms.astype(np.int64), streamed, hypernyms, sums)
        return sums

    def _streamed(self, hyponyms: Array, hypernyms: Array) -> Array:
        reader, words, sums = self._reader, np.unique(hyponyms), self._zeros(hyponyms)

        def block_sums(held: WordRows, narrow: Array, broad: Array) -> Array:
            partners, block = np.searchsorted(held.ids, narrow), self._zeros(narrow)

            def stream(group: tuple[int, Array]) -> int:
                return self._add(held, partners, reader.read_group(*group), broad, block)

            for done in self._resources.map(stream, reader.groups(np.unique(broad))):
                advance(done)
            return block

        with task("Scoring", len(hyponyms)) as advance:
            for start, stop in cut(reader.sizes.take(words), min(BLOCK_ROWS, reader.most_rows)):
                chosen = np.flatnonzero((hyponyms >= words[start]) & (hyponyms <= words[stop - 1]))
                sums[chosen] = block_sums(reader.read(words[start:stop]), hyponyms.take(chosen), hypernyms.take(chosen))
        return sums

    def _add(self, held: WordRows, partners: Array, streamed: WordRows, hypernyms: Array, sums: Array) -> int:
        """Fill in the sums of the pairs whose hypernym is streamed, and count them. `hypernyms` rise."""
        if not hasattr(self._scratch, "arrays"):  # the kernel touches only as much of them as a word needs
            slots = 16 << self._reader.longest.bit_length()
            table, marks = np.empty((2, slots), held.features.dtype), np.empty(8 * slots, np.uint8)
            self._scratch.arrays = table, marks, np.empty(self._reader.longest + 1, np.uint64)
        edges = np.searchsorted(hypernyms, np.append(streamed.ids, streamed.ids[-1] + 1).astype(hypernyms.dtype))
        self._kernel(*held[1:], *streamed[1:], edges, partners, *self._scratch.arrays, sums)
        return int(edges[-1] - edges[0])

    def _zeros(self, pairs: Array) -> Array:
        return np.zeros((len(pairs), len(self._names)))
