"""The few operations on sparse matrices that the signals are made of."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dsmstore.formats.arrays import Array

Matrix = Any  # a scipy.sparse.csr_array


def matrix(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Of repeated cells, the largest stays."""
    cells = np.ones(len(rows), np.float32) if values is None else np.asarray(values, np.float32)
    order = np.argsort(-cells, kind="stable")
    rows, columns = np.asarray(rows, np.int64)[order], np.asarray(columns, np.int64)[order]
    first = np.unique(rows * shape[1] + columns, return_index=True)[1]
    return csr_array((cells[order][first], (rows[first], columns[first])), shape)


def rows_of(cells: Matrix) -> Array:
    return np.repeat(np.arange(cells.shape[0]), np.diff(cells.indptr))


def with_values(cells: Matrix, values: Array) -> Matrix:
    result = csr_array((values.astype(np.float32), cells.indices.copy(), cells.indptr.copy()), cells.shape)
    result.eliminate_zeros()
    return result


def at(cells: Matrix, rows: Array, columns: Array) -> Array:
    if not len(rows) or not cells.nnz:
        return np.zeros(len(rows), np.float32)
    cells.sum_duplicates()
    values: Array = cells[rows, columns]
    return values


def row_maxima(cells: Matrix) -> Array:
    maxima = np.zeros(cells.shape[0], np.float32)
    np.maximum.at(maxima, rows_of(cells), cells.data.astype(np.float32))
    return maxima


def normalize_rows(cells: Matrix, smoothing: float = 1e-9) -> Matrix:
    rows = rows_of(cells)
    return with_values(cells, cells.data / (np.bincount(rows, cells.data)[rows] + smoothing))


def ranks(rows: Array, values: Array) -> Array:
    """Each value's place in its row, from 0 for the largest. Rows are in order."""
    places = np.empty(len(rows), np.int64)
    places[np.lexsort((-values, rows))] = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return places


def top(cells: Matrix, k: int) -> Matrix:
    cells.sum_duplicates()
    return with_values(cells, cells.data * (ranks(rows_of(cells), cells.data) < k))
