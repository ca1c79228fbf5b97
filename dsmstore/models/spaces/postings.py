"""An inverted index: for each feature, which of some words have it.

Words are numbered from the largest, so that a common feature is dense among the first. That part of its list is
a dense row, cut into tiles of LANES words, and the rest is postings. Rows are numbered from the longest.

Entries are in the order of a scrambled key, in two tiers. A common feature has one entry, which points to its list and
its row. A rare feature has an entry for each posting, so one read from memory finds it and its postings. Each entry
sets a bit, its mark, at or just after the place that its key gives. A bucket has 32 marks and the number of its first
entry. So a bucket rules most absent features out, and says where the others are.
"""

from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.models.spaces.layout import ENTRY_FIELDS, MARK_BITS, PIECE, RANKED_PIECE
from dsmstore.models.spaces.rows import WordRows
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import group_starts, order_by

KERNELS = "dsmstore.models.spaces.kernels.index"
COMMON_FROM = 6  # a feature with this many postings is common
MARKS_PER_ENTRY, LEAST_MARKS = 8, 1 << 18
BYTES_PER_ROW = 70


class Postings(NamedTuple):
    """The arrays of the inverted index, in the order in which the search kernel takes them."""

    ids: Array
    tiers: Array  # a tier's first mark, the number of marks that its keys are spread over, and its end in `buckets`
    buckets: Array
    entries: Array  # see `layout`
    pieces: Array  # of posting lists
    tile_edges: Array  # where each tile starts in `dense`, and then an empty tile
    dense: Array

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self)


def post(rows: WordRows, ranked: bool, resources: Resources) -> Postings:
    """Build the inverted index of some words. It overwrites `rows.features`.

    If the measure reads ranks, all features count as common and none has a dense row, so they are added in rank order.
    """
    keys, words, weights, ranks = _by_key(rows, ranked, resources)
    all_tiles = -(-len(rows.ids) // LANES)
    edges = np.append(group_starts(keys), len(keys))

    tiles = np.zeros(len(edges) - 1, np.uint16)
    common_from, (piece, cells) = (0, RANKED_PIECE) if ranked else (COMMON_FROM, PIECE)
    pieces = len(keys) if ranked else kernel(KERNELS, "count_tiles")(edges, words, common_from, piece, tiles)
    of_length = np.bincount(tiles[tiles > 0], minlength=all_tiles + 1)
    longer = of_length.sum() - np.cumsum(of_length)  # the rows that reach each tile
    tile_edges = np.append(0, np.cumsum(longer))

    lengths = np.diff(edges)
    common = lengths[lengths >= common_from]
    rare = len(keys) - int(common.sum())
    tiers = _tiers([len(common), rare])
    index = Postings(
        rows.ids,
        tiers,
        np.zeros(tiers[-1, 2], np.uint64),
        np.empty((len(common) + rare + len(tiers)) * len(ENTRY_FIELDS), f"u{keys.itemsize}"),
        aligned_zeros((pieces, cells), np.uint32),
        tile_edges,
        aligned_zeros((tile_edges[-1], LANES), np.float32),
    )
    lay_out = kernel(KERNELS, "lay_out")
    lay_out(keys, edges, words, weights, ranks, tiles, longer, common_from, all_tiles * LANES, piece, *index[1:])
    return index


def _by_key(rows: WordRows, ranked: bool, resources: Resources) -> tuple[Array, Array, Array, Array]:
    """Return each posting's scrambled feature, word number, weight and (if `ranked`) rank, sorted by that feature."""
    kernel(KERNELS, "scramble")(rows.features)
    order = order_by(rows.features)
    columns = rows.features, np.repeat(np.arange(len(rows.ids), dtype=np.uint16), rows.sizes), rows.weights
    keys, words, weights = resources.map(lambda column: column.take(order), columns)
    ranks = order - rows.spans[:, 0].take(words) + 1 if ranked else order[:0]
    return keys, words, weights, ranks.astype(np.int32)


def _tiers(entries: list[int]) -> Array:
    """The rows of `Postings.tiers`, for tiers with these numbers of entries."""
    rows, end = [], 1
    for count in entries:
        first, marks = end << MARK_BITS, max(LEAST_MARKS, MARKS_PER_ENTRY * count)
        end += (marks + count >> MARK_BITS) + 1  # entries whose marks are taken may run on past the last
        rows.append((first, marks, end))
    return np.array(rows, np.int64)
