"""Sparse matrices with a row for each term and a column for each word."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dsmstore.formats.arrays import Array
from dsmstore.tuples.order import order_by

Matrix = Any  # a scipy.sparse.csr_array


def matrix(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Repeated cells add up."""
    cells = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return csr_array((cells, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def rows_of(cells: Matrix) -> Array:
    return np.repeat(np.arange(cells.shape[0]), np.diff(cells.indptr))


def with_values(cells: Matrix, values: Array) -> Matrix:
    """The same cells with other values, and without those that are 0."""
    result = csr_array((values.astype(np.float32), cells.indices.copy(), cells.indptr.copy()), cells.shape)
    result.eliminate_zeros()
    return result


def weighted(cells: Matrix, of_columns: Array) -> Matrix:
    return with_values(cells, cells.data * of_columns[cells.indices])


def scaled(cells: Matrix, of_rows: Array) -> Matrix:
    return with_values(cells, cells.data * of_rows[rows_of(cells)])


def shares(cells: Matrix, doubt: float = 0) -> Matrix:
    """Each row over its sum. `doubt` is added to the sum, so a row that rests on little keeps little."""
    rows = rows_of(cells)
    return with_values(cells, cells.data / (np.bincount(rows, cells.data)[rows] + doubt))


def ranks(rows: Array, columns: Array, values: Array) -> Array:
    """Each value's place in its row, from 0: by falling value as a FLOAT, and then by column."""
    bits = (values.astype(np.float32) + np.float32(0)).view(np.int32)
    order = order_by(rows, np.where(bits < 0, bits & 0x7FFFFFFF, ~bits), columns)
    sizes, places = np.bincount(rows), np.empty(len(rows), np.int64)
    places[order] = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return places


def best(cells: Matrix, k: int) -> Matrix:
    """The k largest cells of each row."""
    return with_values(cells, cells.data * (ranks(rows_of(cells), cells.indices, cells.data) < k))


def at(cells: Matrix, rows: Array, columns: Array) -> Array:
    if not len(rows):
        return np.zeros(0, np.float32)
    cells.sort_indices()
    values: Array = cells[rows, columns]
    return values


def row_products(left: Matrix, rows: Array, right: Matrix, others: Array) -> Array:
    """`left[rows[i]] · right[others[i]]`. The rows of `left` should be the short ones."""
    cells = left[rows]
    pairs = rows_of(cells)
    return np.bincount(pairs, cells.data * at(right, others[pairs], cells.indices), len(rows))


def used_columns(cells: Matrix) -> tuple[Matrix, Array]:
    """The matrix without its empty columns, and which columns are left."""
    used = np.zeros(cells.shape[1], bool)
    used[cells.indices] = True
    columns, places = np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1
    return csr_array((cells.data, places[cells.indices], cells.indptr), (cells.shape[0], len(columns))), columns
