"""How alike concepts are in one respect, such as their spelling or their meaning."""

from functools import partial

import numpy as np
from scipy.sparse import issparse

from dsmstore.formats.arrays import Array
from dsmstore.models.sparse import Matrix, matrix, normalize_rows, row_ids, row_maxima, row_products, with_values
from dsmstore.resources import Resources

NEIGHBOURS = 20
BLOCK_CELLS = 1 << 22  # the most cosines that are held at once
BYTES_PER_CELL = 40  # several times what one takes, since most of the memory is in use by now
LEAST_SPREAD = 0.03


class Similarity:
    """The cosines between some concepts, the children, and all concepts.

    Vectors are the rows of a dense or sparse matrix, and have the length 1. If a concept has another vector as a
    parent than as a child, give `parent_vectors` too. `neighbours` is a matrix of each child's highest cosines.
    """

    def __init__(self, vectors: Matrix, children: Array, resources: Resources, parent_vectors: Matrix = None) -> None:
        self.vectors, self.parent_vectors = vectors, vectors if parent_vectors is None else parent_vectors
        size = vectors.shape[0]
        self._mean, self._spread = np.zeros(size, np.float32), np.ones(size, np.float32)
        columns = self.parent_vectors.T.tocsr() if issparse(vectors) else self.parent_vectors.T
        step = max(1, resources.batch(BYTES_PER_CELL, BLOCK_CELLS) // size)
        found = resources.map(partial(self._search, columns), np.split(children, range(step, len(children), step)))
        rows, others, cosines = map(np.concatenate, zip(*found, strict=True))
        self.neighbours = matrix(rows, others, (size, size), cosines)
        self.best = row_maxima(self.neighbours)

    def cosines(self, children: Array, parents: Array) -> Array:
        if issparse(self.vectors):
            return row_products(self.parent_vectors, parents, self.vectors, children)
        return np.asarray(np.einsum("ij,ij->i", self.vectors[children], self.parent_vectors[parents]))

    def z_scores(self, children: Array, cosines: Array) -> Array:
        """Return each cosine in standard deviations from its child's mean, so that kinds of vector can be compared."""
        return np.asarray((cosines - self._mean[children]) / self._spread[children])

    def vote_weights(self) -> Matrix:
        """Each child's neighbours, with weights that add up to 1. The nearest weigh most."""
        rows = row_ids(self.neighbours)
        weights = np.exp((self.neighbours.data - self.best[rows]) / self._spread[rows])
        return normalize_rows(with_values(self.neighbours, weights))

    def _search(self, columns: Matrix, children: Array) -> tuple[Array, Array, Array]:
        cosines = self.vectors[children] @ columns
        cosines = cosines.toarray() if issparse(cosines) else cosines
        cosines[np.arange(len(children)), children] = 0
        self._mean[children], self._spread[children] = cosines.mean(axis=1), cosines.std(axis=1) + LEAST_SPREAD
        k = min(NEIGHBOURS, cosines.shape[1])
        others = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
        values = np.take_along_axis(cosines, others, axis=1)
        rows, ranks = np.nonzero(values > 1e-3)
        return children[rows], others[rows, ranks], values[rows, ranks]


def tf_idf(counts: Matrix) -> Matrix:
    """Weigh the columns by their rarity, and give each row the length 1."""
    rarity = np.log((counts.shape[0] + 20) / np.bincount(counts.indices)[counts.indices])
    values, rows = counts.data * rarity, row_ids(counts)
    return with_values(counts, values / np.sqrt(np.bincount(rows, values**2))[rows])
