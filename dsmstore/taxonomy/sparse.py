"""What the signals need of sparse matrices, besides what hybrid does."""

import numpy as np

from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.formats.arrays import Array
from dsmstore.models.ranking.order import places_in_groups


def strongest(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """A matrix that keeps the largest of repeated cells."""
    cells = np.ones(len(rows), np.float32) if values is None else np.asarray(values, np.float32)
    order = np.argsort(-cells, stable=True)
    keys = rows.astype(np.int64)[order] * shape[1] + columns.astype(np.int64)[order]
    first = order[np.unique(keys, return_index=True)[1]]
    return matrix(rows[first], columns[first], shape, cells[first])


def ranks(rows: Array, values: Array) -> Array:
    """Each value's place in its row, from 0 for the largest. Rows are in order."""
    places = np.empty(len(rows), np.int64)
    places[np.lexsort((-values, rows))] = places_in_groups(rows)
    return places
