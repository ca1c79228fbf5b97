"""Posting lists: for each feature, which of some words have it."""

from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.spaces.binding import KERNELS
from dsmstore.spaces.rows import WordRows

LANES = 64
# A dense row is added about this many times as fast, for each word, as a posting list is.
DENSE_SPEED = 12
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
    size, width = len(rows.features), -(-len(rows.ids) // LANES) * LANES
    table = np.zeros((1 << (size + size // 4).bit_length(), 3), rows.features.dtype)
    table[:, 0] = -1
    slots = np.empty(size, np.uint32)
    kernel(KERNELS, "count_postings")(rows.features, table, slots)
    dense_from = size + 1 if ranked else max(8, width // DENSE_SPEED)
    dense = np.zeros((np.count_nonzero(table[:, 2] >= dense_from), width), np.float32)
    lists = np.empty(size, np.uint16), np.empty(size, np.float32), np.empty(size * ranked, np.int32)
    fill = kernel(KERNELS, "fill_postings", f"RANKED = {ranked}")
    fill(rows.starts, rows.stops, rows.weights, slots, table, dense_from, *lists, dense)
    padded = np.zeros((totals.shape[1], width))
    padded[:, : len(rows.ids)] = totals[rows.ids].T
    return Postings(rows.ids, padded, table, *lists, dense)
