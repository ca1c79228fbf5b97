"""The overlap sums of many pairs, by kernel. Hyponyms are held a block at a time, and hypernyms stream."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_table
from dsmstore.reporting import task
from dsmstore.spaces.binding import pair_kernel
from dsmstore.spaces.rows import RowReader, WordRows
from dsmstore.spaces.space import OpenSpace
from dsmstore.tuples.order import cut, order_by

BLOCK_ROWS = 32 << 20
BYTES_PER_ROW = 12


def pair_sums(space: OpenSpace, hyponyms: Array, hypernyms: Array, sums: list[str]) -> Iterator[pa.Table]:
    """Tables like the SQL step `sums`, which together have a row for each pair of word ids."""
    reader, resources = RowReader(space), space.session.resources
    add_up = pair_kernel(space.session.fork(), sums)

    def block_sums(held: WordRows, narrow: Array, broad: Array) -> pa.Table:
        partners, results = np.searchsorted(held.ids, narrow), np.zeros((len(narrow), len(sums)))
        longest = int(held.sizes.max())

        def stream(group: tuple[int, Array]) -> int:
            rows = reader.read_group(*group)
            edges = np.searchsorted(broad, np.append(rows.ids, rows.ids[-1] + 1).astype(broad.dtype))
            slots = 16 << int(rows.sizes.max()).bit_length()
            scratch = (
                np.empty((2, slots), rows.features.dtype),
                np.empty(8 * slots, np.uint8),
                np.empty(longest + 1, np.uint32),
            )
            add_up(*held[1:], *rows[1:], edges, partners, *scratch, results)
            return int(edges[-1] - edges[0])

        for done in resources.map(stream, reader.groups(np.unique(broad))):
            advance(done)
        return to_table(hyponym_id=narrow, hypernym_id=broad, **dict(zip(sums, results.T, strict=True)))

    words = np.unique(hyponyms)
    with task("Scoring", len(hyponyms)) as advance:
        for start, stop in cut(reader.sizes.take(words), min(BLOCK_ROWS, resources.memory // (2 * BYTES_PER_ROW))):
            chosen = np.flatnonzero((hyponyms >= words[start]) & (hyponyms <= words[stop - 1]))
            chosen = chosen.take(order_by(hypernyms.take(chosen)))
            yield block_sums(reader.read(words[start:stop]), hyponyms.take(chosen), hypernyms.take(chosen))
