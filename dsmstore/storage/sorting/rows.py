"""Tuples as 16-byte rows of link, context and weight, and the views of those rows that kernels take."""

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_arrow

KERNELS = "dsmstore.storage.sorting.kernels"
ROW = np.dtype([("link", np.int32), ("context", np.int32), ("weight", np.float64)])
LINK, CONTEXT = 0, 1  # the columns of `ids`


def ids(rows: Array) -> Array:
    return rows.view(np.int32).reshape(-1, 4)


def weights(rows: Array) -> Array:
    """View rows as two float64 columns, of which the second is the weight."""
    return rows.view(np.float64).reshape(-1, 2)


def keys(rows: Array) -> Array:
    """View rows as two int64 columns. During the sort, the first holds a key in place of the link and context."""
    return rows.view(np.int64).reshape(-1, 2)


def counted(table: Array, column: int, size: int) -> Array:
    """`np.bincount(table[:, column], minlength=size)`, without its copies and checks."""
    counts = np.zeros(size, np.int32)
    kernel(KERNELS, "count")(table, column, counts)
    return counts


def renumbered(numbers: Array, table: Array, column: int) -> Array:
    """`numbers[table[:, column]]`, without NumPy's copies and checks."""
    result = np.empty(len(table), np.int32)
    kernel(KERNELS, "take")(numbers, table, column, result)
    return result


def as_dictionary(table: Array, column: int, texts: pa.Array) -> pa.DictionaryArray:
    """`texts[table[:, column]]`, encoded with a dictionary of only the texts that it uses."""
    used = counted(table, column, len(texts)) > 0
    indices = renumbered(np.cumsum(used, dtype=np.int32) - 1, table, column)
    return pa.DictionaryArray.from_arrays(to_arrow(indices), texts.filter(to_arrow(used)), safe=False)
