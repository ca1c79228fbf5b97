"""GROUP BY over columns of whole numbers. A frame library would double the memory that finding terms takes."""

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.storage.sorting.order import group_starts, order_by, spread
from dsmstore.storage.sorting.vocabulary import Vocabulary


def codes(texts: pa.Array) -> Array:
    """Equal texts get equal numbers."""
    return to_numpy(texts.dictionary_encode().indices)


def ranks(texts: pa.Array) -> Array:
    """Codes that are in the texts' own order."""
    vocabulary = Vocabulary()
    (numbers,) = vocabulary.add([texts])
    return vocabulary.in_order()[1].take(numbers)


def groups(*columns: Array) -> Array:
    """Equal rows get equal numbers, from 0 and in the rows' own order."""
    order = order_by(*columns)
    starts, numbers = group_starts(*(column[order] for column in columns)), np.empty(len(order), np.int64)
    numbers[order] = spread(np.arange(len(starts)), starts, len(order))
    return numbers


def sums(group: Array, values: Array) -> Array:
    """For each row, the sum of its group's values."""
    return np.bincount(group, values).astype(np.int64)[group]


def firsts(group: Array, *order: Array) -> Array:
    """The row of each group that comes first by some columns, in order of group."""
    rows = order_by(group, *order)
    return rows[group_starts(group[rows])]
