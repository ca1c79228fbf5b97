"""Dense vectors from a space, by a truncated singular value decomposition."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from dsmstore.errors import UsageError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.models.embeddings.table import Vectors
from dsmstore.models.spaces.space import OpenSpace
from dsmstore.reporting import task

MOST_WORDS_SOLVED_WHOLE = 1000


def reduce_space(space: OpenSpace, dimensions: int) -> Vectors:
    """Each word's weights, projected on the top singular vectors. With enough of them, cosines are unchanged.

    The directions come from rows of unit length, so that the commonest words do not take them all.
    """
    session = space.session.fork()
    words = session.arrow("SELECT word, features, norm, frequency FROM dsm.words WHERE features > 0 ORDER BY word_id")
    if not len(words):
        raise UsageError(f"The space {space.name} is empty. Add tuples with dsmstore ingest or extract.")
    features, weights = session.arrow("SELECT feature_id, weight FROM dsm.weights").columns
    columns = features.combine_chunks().dictionary_encode().indices
    sizes, lengths = to_numpy(words["features"]), to_numpy(words["norm"])
    unit = to_numpy(weights) / np.repeat(lengths, sizes)
    rows = sparse.csr_array((unit, to_numpy(columns), np.append(0, np.cumsum(sizes))))
    with task("Decomposing", None):
        values, vectors = _top_eigenvectors(rows, dimensions)
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))]
    vectors *= np.sign(largest)  # the solver's sign is arbitrary
    matrix = np.zeros((len(words), dimensions), np.float32)
    matrix[:, : len(values)] = vectors * np.sqrt(np.maximum(values, 0)) * lengths[:, None]
    order = np.argsort(-to_numpy(words["frequency"]), kind="stable")
    return Vectors(words["word"].combine_chunks().take(order), matrix[order])


def _top_eigenvectors(rows: sparse.csr_array, count: int) -> tuple[Array, Array]:
    """Return the largest eigenvalues of `rows · rowsᵀ`, and their vectors. That matrix is only words × words."""
    if rows.shape[0] <= max(MOST_WORDS_SOLVED_WHOLE, 2 * count + 1):
        values, vectors = np.linalg.eigh((rows @ rows.T).toarray())
    else:
        # Most features belong to one word, and so add only to the diagonal.
        by_feature = rows.tocsc()
        alone = np.diff(by_feature.indptr) == 1
        shared, diagonal = by_feature[:, ~alone], by_feature[:, alone].power(2).sum(axis=1)
        gram = LinearOperator((len(diagonal),) * 2, lambda x: shared @ (shared.T @ x) + diagonal * x, dtype=float)
        values, vectors = eigsh(gram, count, v0=np.random.default_rng(0).random(len(diagonal)), tol=1e-6)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
