"""What SciPy's sparse matrices lack, or do slowly."""

import threading
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.search import check_places
from dsmstore.models.ranking.order import falling
from dsmstore.storage.sorting.order import order_by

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


def weighted_sum(matrices: list[Matrix], weights: list[float]) -> Matrix:
    """As one product, which passes over each cell once."""
    rows, count = matrices[0].shape[0], len(matrices)
    stacked = np.arange(count * rows, dtype=np.int32).reshape(count, rows).T.ravel()
    starts = np.arange(0, count * rows + 1, count, dtype=np.int32)
    factors = np.tile(np.array(weights, np.float32), rows)
    return csr_array((factors, stacked, starts), (rows, count * rows)) @ vstack(matrices)


def top_k(cells: Matrix, k: int) -> Matrix:
    """The k best cells of each row, in the order of all answers."""
    values, heap = cells.data.astype(np.float32, copy=False), np.empty(min(k, cells.shape[1]), np.int64)
    starts, columns, kept = np.empty(cells.shape[0] + 1, np.int32), np.empty(cells.nnz, np.int32), np.empty_like(values)
    count = kernel(KERNELS, "keep_least")(*_layout(cells), values, falling(values), heap, starts, columns, kept)
    return csr_array((kept[:count], columns[:count], starts), cells.shape)


def at(cells: Matrix, rows: Array, columns: Array) -> Array:
    """`cells[rows, columns]`, whether or not the matrix is sorted."""
    values = np.zeros(len(rows), np.float32)
    if len(rows) and cells.nnz:
        wanted = _places(columns, cells.shape[1])
        kernel(KERNELS, "gather")(*_rows(cells, rows), wanted, _grouping(rows), _zeros(cells), values)
    return values


def row_products(left: Matrix, rows: Array, right: Matrix, others: Array) -> Array:
    """`left[rows[i]] · right[others[i]]`. The rows of `left` should be the short ones."""
    if left.shape[1] != right.shape[1]:
        raise ValueError("the two sides differ in width")
    products, sides = np.zeros(len(rows), np.float32), (*_rows(right, others), *_rows(left, rows))
    kernel(KERNELS, "multiply_rows")(*sides, _grouping(others), _zeros(right), products)
    return products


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


def _rows(cells: Matrix, rows: Array) -> tuple[Array, ...]:
    return *_layout(cells), cells.data.astype(np.float32, copy=False), _places(rows, cells.shape[0])


def _places(places: Array, size: int) -> Array:
    check_places(places, size)
    return np.ascontiguousarray(places, np.int32)


def _grouping(rows: Array) -> Array:
    return order_by(rows) if (rows[1:] < rows[:-1]).any() else np.arange(len(rows))


def _zeros(cells: Matrix) -> Array:
    """This thread's dense row, which a kernel leaves as it found it."""
    if len(zeros := getattr(_scratch, "zeros", np.zeros(0, np.float32))) < cells.shape[1]:
        zeros = _scratch.zeros = np.zeros(2 * cells.shape[1], np.float32)
    return zeros
