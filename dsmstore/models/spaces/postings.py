"""An inverted index: for each feature, which of some words have it.

Words are numbered from the largest, so that a common feature is dense among the first. That part of its list is
a dense row, cut into tiles of LANES words, and the rest is postings. Rows are numbered from the longest.

Features have entries in the order of a scrambled key, in two tiers, so that the common ones lie together in the
cache. A bucket has a mark for each range of keys that has any, and the number of its first entry.
"""

from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.models.spaces.layout import ENTRY_FIELDS, MARK_BITS
from dsmstore.models.spaces.rows import WordRows
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import group_starts, order_by

KERNELS = "dsmstore.models.spaces.kernels.index"
COMMON_FROM = 6  # postings; no more than a dense row has
MARKS_PER_KEY, LEAST_MARKS = 8, 1 << 18
BYTES_PER_ROW = 70


class Postings(NamedTuple):
    """In the order in which the search kernel takes them."""

    ids: Array
    tiers: Array  # the first bucket, the shift from a key to its mark, and the number of keys
    buckets: Array
    entries: Array  # a key, the start of its postings, and its dense row
    posted: Array
    weights: Array
    ranks: Array
    tile_edges: Array  # where each tile starts in `dense`, and then an empty tile
    dense: Array

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self)


def post(rows: WordRows, ranked: bool, resources: Resources) -> Postings:
    """Build the inverted index of some words. It overwrites `rows.features`.

    If the measure reads ranks, there is one tier and there are no dense rows, so features are visited in rank order.
    """
    keys, words, weights, ranks = _by_key(rows, ranked, resources)
    all_tiles = -(-len(rows.ids) // LANES)
    edges = np.append(group_starts(keys), len(keys))

    tiles = np.zeros(len(edges) - 1, np.uint16)
    postings = len(keys) if ranked else kernel(KERNELS, "count_tiles")(edges, words, tiles)
    of_length = np.bincount(tiles[tiles > 0], minlength=all_tiles + 1)
    longer = of_length.sum() - np.cumsum(of_length)  # the rows that reach each tile
    tile_edges = np.append(0, np.cumsum(longer))

    common_from = 0 if ranked else COMMON_FROM
    common = int(np.count_nonzero(np.diff(edges) >= common_from))
    tiers, buckets = _tiers([common, len(tiles) - common], 8 * keys.itemsize - 1)
    index = Postings(
        rows.ids,
        tiers,
        np.zeros(buckets, np.uint64),
        np.empty((len(tiles) + len(tiers) + 1, len(ENTRY_FIELDS)), keys.dtype),
        np.empty(postings, np.uint16),
        np.empty(postings, np.float32),
        np.empty_like(ranks),
        tile_edges,
        aligned_zeros((tile_edges[-1], LANES), np.float32),
    )
    kernel(KERNELS, "lay_out")(keys, edges, words, weights, ranks, tiles, longer, common_from, *index[1:])
    return index


def _by_key(rows: WordRows, ranked: bool, resources: Resources) -> tuple[Array, Array, Array, Array]:
    """Return each posting's scrambled feature, word number, weight and (if `ranked`) rank, sorted by that feature."""
    kernel(KERNELS, "scramble")(rows.features)
    order = order_by(rows.features)
    columns = rows.features, np.repeat(np.arange(len(rows.ids), dtype=np.uint16), rows.sizes), rows.weights
    keys, words, weights = resources.map(lambda column: column.take(order), columns)
    ranks = order - rows.spans[:, 0].take(words) + 1 if ranked else order[:0]
    return keys, words, weights, ranks.astype(np.int32)


def _tiers(sizes: list[int], key_bits: int) -> tuple[Array, int]:
    """The rows of `Postings.tiers`, and the number of buckets."""
    rows, buckets = [], 0
    for keys in sizes:
        bits = min(key_bits, (max(LEAST_MARKS, MARKS_PER_KEY * keys) - 1).bit_length())
        rows.append((buckets, key_bits - bits, keys))
        buckets += 1 << bits - MARK_BITS
    return np.array(rows, np.int64), buckets
