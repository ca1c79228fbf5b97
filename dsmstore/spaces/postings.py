"""Posting lists: for each feature, which of some words have it."""

from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.spaces.binding import KERNELS
from dsmstore.spaces.layout import SLOT_FIELDS
from dsmstore.spaces.rows import WordRows
from dsmstore.tuples.order import group_starts, order_by

# A dense row is added about this many times as fast, for each word, as a posting list is.
DENSE_SPEED = 4
BYTES_PER_ROW = 120


class Postings(NamedTuple):
    """In the order in which the search kernel takes them."""

    ids: Array
    totals: Array
    table: Array
    posted: Array
    weights: Array
    ranks: Array
    dense: Array


def post(rows: WordRows, totals: Array, ranked: bool) -> Postings:
    """Index packed rows. Where ranks are needed, there are no dense rows, since those hold only weights."""
    order, tiles = order_by(rows.features), -(-len(rows.ids) // LANES)
    features = rows.features.take(order)
    posted = np.repeat(np.arange(len(rows.ids), dtype=np.uint16), rows.sizes).take(order)
    weights = rows.weights.take(order)
    ranks = (order - rows.spans[:, 0].take(posted) + 1 if ranked else order[:0]).astype(np.int32)
    edges = np.append(group_starts(features), len(features))
    dense_from = len(features) + 1 if ranked else max(4, tiles * LANES // DENSE_SPEED)
    dense = aligned_zeros((tiles, int(np.count_nonzero(np.diff(edges) >= dense_from)), LANES), np.float32)
    table = np.full((2 << (len(edges) + len(edges) // 4).bit_length(), SLOT_FIELDS), -1, features.dtype)
    kernel(KERNELS, "index")(features.take(edges[:-1]), edges, posted, weights, dense_from, table, dense)
    padded = aligned_zeros((totals.shape[1], tiles * LANES), np.float64)
    padded[:, : len(rows.ids)] = totals[rows.ids].T
    return Postings(rows.ids, padded, table, posted, weights, ranks, dense)
