"""Row-wise operations that SciPy's sparse matrices lack."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import Ranking, descending_key

Matrix = Any  # a scipy.sparse.csr_array of float32


def matrix(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Make a matrix from its cells, which are 1 unless values are given. Repeated cells add up."""
    cells = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return csr_array((cells, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def row_ids(cells: Matrix) -> Array:
    """The row of each stored cell, as `cells.indices` is its column."""
    return np.repeat(np.arange(cells.shape[0], dtype=np.int32), row_sizes(cells))


def row_sizes(cells: Matrix) -> Array:
    return np.asarray(cells.indptr[1:] - cells.indptr[:-1])


def row_maxima(cells: Matrix) -> Array:
    """The largest value in each row, or 0 if it has no positive one."""
    maxima = np.zeros(cells.shape[0], np.float32)
    np.maximum.at(maxima, row_ids(cells), cells.data.astype(np.float32, copy=False))
    return maxima


def with_values(cells: Matrix, values: Array) -> Matrix:
    """Return a matrix with the same stored cells but new values. Cells that become 0 are dropped."""
    result = csr_array((values.astype(np.float32), cells.indices.copy(), cells.indptr.copy()), cells.shape)
    result.eliminate_zeros()
    return result


def with_columns(cells: Matrix, columns: Array, width: int) -> Matrix:
    """Return the matrix with its stored values moved to new columns. `columns` has one for each value."""
    return csr_array((cells.data, columns.astype(np.int32, copy=False), cells.indptr), (cells.shape[0], width))


def scale_columns(cells: Matrix, factors: Array) -> Matrix:
    return with_values(cells, cells.data * factors[cells.indices])


def normalize_rows(cells: Matrix, smoothing: float = 0) -> Matrix:
    """Divide each row by its sum plus `smoothing`. With smoothing, a row of little weight stays small."""
    rows = row_ids(cells)
    return with_values(cells, cells.data / (np.bincount(rows, cells.data)[rows] + smoothing))


def top_k(cells: Matrix, k: int) -> Matrix:
    """Keep the k largest cells of each row. Of equal values, the one in the lower column wins."""
    if row_sizes(cells).max(initial=0) <= k:
        return cells
    rows = row_ids(cells)
    keys = (rows.astype(np.int64) << 32) + descending_key(cells.data)
    kth = np.sort(keys)[np.minimum(cells.indptr[:-1] + k, cells.indptr[1:]) - 1]
    kept = np.flatnonzero(keys <= kth[rows])  # the top k, and whatever ties with the last of them
    kept = kept[Ranking(rows[kept], cells.indices[kept], cells.data[kept]).ranks() < k]
    return csr_array((cells.data[kept], cells.indices[kept], kept.searchsorted(cells.indptr)), cells.shape)


def at(cells: Matrix, rows: Array, columns: Array) -> Array:
    """The values `cells[rows[i], columns[i]]`."""
    return np.asarray(cells[rows, columns]) if len(rows) and cells.nnz else np.zeros(len(rows), np.float32)


def row_products(left: Matrix, rows: Array, right: Matrix, others: Array) -> Array:
    """The dot products `left[rows[i]] · right[others[i]]`. Their cost grows with the length of the rows of `right`."""
    chosen = right[others]
    pairs = row_ids(chosen)
    return np.bincount(pairs, chosen.data * at(left, rows[pairs], chosen.indices), len(rows))


def padded(cells: Matrix, shape: tuple[int, int]) -> Matrix:
    """The same matrix with more rows and columns, which are empty."""
    indptr = np.pad(cells.indptr, (0, shape[0] - cells.shape[0]), "edge")
    return csr_array((cells.data, cells.indices, indptr), shape)
