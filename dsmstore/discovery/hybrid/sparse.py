"""What SciPy's sparse matrices lack, or do slowly."""

import threading
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.tuples.order import order_by
from dsmstore.words.ranking import falling

Matrix = Any  # a scipy.sparse.csr_array of FLOAT

KERNELS = "dsmstore.discovery.hybrid.kernels"
_scratch = threading.local()


def matrix(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Repeated cells add up."""
    cells = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return csr_array((cells, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def row_ids(cells: Matrix) -> Array:
    return np.repeat(np.arange(cells.shape[0], dtype=np.int32), row_sizes(cells))


def row_sizes(cells: Matrix) -> Array:
    return np.asarray(cells.indptr[1:] - cells.indptr[:-1])


def row_maxima(cells: Matrix) -> Array:
    """Of cells that are not negative."""
    maxima = np.zeros(cells.shape[0], np.float32)
    np.maximum.at(maxima, row_ids(cells), cells.data.astype(np.float32, copy=False))
    return maxima


def with_values(cells: Matrix, values: Array) -> Matrix:
    """The same cells with other values, and without those that are 0."""
    result = csr_array((values.astype(np.float32), cells.indices.copy(), cells.indptr.copy()), cells.shape)
    result.eliminate_zeros()
    return result


def scale_columns(cells: Matrix, factors: Array) -> Matrix:
    return with_values(cells, cells.data * factors[cells.indices])


def scale_rows(cells: Matrix, factors: Array) -> Matrix:
    return with_values(cells, cells.data * factors[row_ids(cells)])


def normalize_rows(cells: Matrix, smoothing: float = 0) -> Matrix:
    """Each row over its sum. `smoothing` is added to the sum, so a row that rests on little keeps little."""
    rows = row_ids(cells)
    return with_values(cells, cells.data / (np.bincount(rows, cells.data)[rows] + smoothing))


def top_k(cells: Matrix, k: int) -> Matrix:
    """The k best cells of each row, in the order of all answers."""
    kept, heap = np.zeros(cells.nnz, np.uint8), np.empty(min(k, cells.shape[1]), np.int64)
    kernel(KERNELS, "mark_least")(*_layout(cells), falling(cells.data), heap, kept)
    return with_values(cells, cells.data * kept)


def at(cells: Matrix, rows: Array, columns: Array) -> Array:
    """`cells[rows, columns]`, whether or not the matrix is sorted."""
    values = np.zeros(len(rows), np.float32)
    if not len(rows):
        return values
    if min(rows.min(), columns.min()) < 0 or rows.max() >= cells.shape[0] or columns.max() >= cells.shape[1]:
        raise IndexError("a cell lies outside its matrix")
    if len(getattr(_scratch, "zeros", ())) < cells.shape[1]:
        _scratch.zeros = np.zeros(2 * cells.shape[1], np.float32)
    order = order_by(rows) if (rows[1:] < rows[:-1]).any() else np.arange(len(rows))
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False), order
    data = cells.data.astype(np.float32, copy=False)
    kernel(KERNELS, "gather")(*_layout(cells), data, *map(np.ascontiguousarray, places), _scratch.zeros, values)
    return values


def row_products(left: Matrix, rows: Array, right: Matrix, others: Array) -> Array:
    """`left[rows[i]] · right[others[i]]`. The rows of `left` should be the short ones."""
    cells = left[rows]
    pairs = row_ids(cells)
    return np.bincount(pairs, cells.data * at(right, others[pairs], cells.indices), len(rows))


def used_columns(cells: Matrix) -> tuple[Matrix, Array]:
    """The matrix without its empty columns, and which columns are left."""
    columns, places = np.unique(cells.indices, return_inverse=True)
    return with_columns(cells, places, len(columns)), columns


def with_columns(cells: Matrix, columns: Array, width: int) -> Matrix:
    """The same values in other columns."""
    return csr_array((cells.data, columns.astype(np.int32, copy=False), cells.indptr), (cells.shape[0], width))


def padded(cells: Matrix, shape: tuple[int, int]) -> Matrix:
    """With more rows and columns, which are empty."""
    indptr = np.append(cells.indptr, np.full(shape[0] - cells.shape[0], cells.indptr[-1]))
    return csr_array((cells.data, cells.indices, indptr), shape)


def _layout(cells: Matrix) -> tuple[Array, Array]:
    return cells.indptr.astype(np.int32, copy=False), cells.indices.astype(np.int32, copy=False)
