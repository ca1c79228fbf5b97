"""How alike concepts are in one respect, such as their spelling or their vectors."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, issparse

from dsmstore.discovery.hybrid import sparse
from dsmstore.discovery.hybrid.sparse import Matrix, matrix, row_ids, with_values
from dsmstore.formats.arrays import Array
from dsmstore.resources import Resources
from dsmstore.taxonomy.sparse import ranks

NEIGHBOURS = 20
BLOCK_CELLS = 1 << 22  # of the similarities that are held at once
BYTES_PER_CELL = 40  # several times what one takes, since most of the memory is in use by now
BLOCK_PAIRS = 1 << 13
NGRAM = 4  # bytes


class Similarity:
    """The cosines of some concepts, the children, with all. Vectors are the unit rows of a dense or sparse matrix.

    `neighbours` has each child's nearest concepts. `mean` and `spread` describe all of its cosines.
    """

    def __init__(self, vectors: Matrix, children: Array, resources: Resources, parent_vectors: Matrix = None) -> None:
        self.vectors, self.parent_vectors = vectors, vectors if parent_vectors is None else parent_vectors
        size = vectors.shape[0]
        self.mean, self.spread = np.zeros(size, np.float32), np.ones(size, np.float32)
        centre = np.asarray(self.parent_vectors.mean(axis=0), np.float32)
        self.centrality = self.parent_vectors @ centre
        columns = self.parent_vectors.T.tocsr() if issparse(vectors) else self.parent_vectors.T
        step = max(1, resources.batch(BYTES_PER_CELL, BLOCK_CELLS) // size)
        found = resources.map(partial(self._search, columns), np.split(children, range(step, len(children), step)))
        rows, others, cosines = map(np.concatenate, zip(*found, strict=True))
        self.neighbours = matrix(rows, others, (size, size), cosines)

    def cosines(self, children: Array, parents: Array) -> Array:
        return row_products(self.vectors, children, self.parent_vectors, parents)

    def standardized(self, children: Array, cosines: Array) -> Array:
        """As z-scores, which mean the same for any encoder and any list."""
        return np.asarray((cosines - self.mean[children]) / self.spread[children])

    def _search(self, columns: Matrix, children: Array) -> tuple[Array, Array, Array]:
        cosines = self.vectors[children] @ columns
        cosines = cosines.toarray() if issparse(cosines) else cosines
        size, k = cosines.shape[1], min(NEIGHBOURS, cosines.shape[1])
        cosines[np.arange(len(children)), children] = 0
        self.mean[children] = mean = cosines.sum(axis=1) / max(1, size - 1)
        squares = np.einsum("ij,ij->i", cosines, cosines) / max(1, size - 1)
        self.spread[children] = np.sqrt(np.maximum(squares - mean**2, 0)) + 0.03
        # The kth largest of a row's group maxima is a bound that few cells pass, and is far cheaper than a partition.
        groups = min(size, 16 * k)
        maxima = cosines[:, : size - size % groups].reshape(len(children), -1, groups).max(axis=1)
        bounds = np.maximum(np.sort(maxima, axis=1)[:, -k], 1e-3)
        rows, others = np.divmod(np.flatnonzero(cosines >= bounds[:, None]), size)
        values = cosines[rows, others]
        kept = ranks(rows, values) < k
        return children[rows[kept]], others[kept], values[kept]


def row_products(left: Matrix, rows: Array, right: Matrix, others: Array) -> Array:
    """`left[rows[i]] · right[others[i]]`. If they are sparse, the rows of `left` should be the short ones."""
    products = np.zeros(len(rows), np.float32)
    for some in (slice(start, start + BLOCK_PAIRS) for start in range(0, len(rows), BLOCK_PAIRS)):
        if issparse(left):
            products[some] = sparse.row_products(left, rows[some], right, others[some])
        else:
            products[some] = np.einsum("ij,ij->i", left[rows[some]], right[others[some]])
    return products


def character_ngrams(keys: pa.Array) -> Matrix:
    """Texts by the runs of four bytes that they hold, with a space at each end."""
    padded = pc.binary_join_element_wise("", keys, "", " ").to_pylist()
    texts = [text.encode() for text in padded]
    letters = np.frombuffer(b"".join(texts) + bytes(NGRAM), np.uint8)
    rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    ngrams = np.lib.stride_tricks.sliding_window_view(letters, NGRAM)[: len(rows)].copy().view(np.uint32).ravel()
    is_whole = rows == np.append(rows, [-1] * NGRAM)[NGRAM - 1 : len(rows) + NGRAM - 1]
    distinct, columns = np.unique(ngrams[is_whole], return_inverse=True)
    return matrix(rows[is_whole], columns, (len(texts), len(distinct))).sign()


def tf_idf(counts: Matrix) -> Matrix:
    """With rows of unit length."""
    counts = csr_array(counts)
    rarity = np.log((counts.shape[0] + 20) / np.bincount(counts.indices)[counts.indices])
    values, rows = counts.data * rarity, row_ids(counts)
    return with_values(counts, values / np.sqrt(np.bincount(rows, values**2))[rows])
