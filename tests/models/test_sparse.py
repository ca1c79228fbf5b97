import numpy as np
import pytest
from scipy.sparse import csr_array

from dsmstore.models.sparse import at, padded, row_products, top_k


def sparse(seed, shape=(30, 40)):
    random = np.random.default_rng(seed)
    return (random.integers(1, 4, shape) * (random.random(shape) < random.random((shape[0], 1)))).astype(np.float32)


@pytest.mark.parametrize("k", [1, 3, 50])
def test_top_k_is_that_of_a_plain_sort(k):
    dense = sparse(0)
    dense[[0, 7, -1]] = 0
    expected = np.zeros_like(dense)
    for row, best in enumerate(np.argsort(-dense, axis=1, stable=True)[:, :k]):
        expected[row, best] = dense[row, best]
    assert (top_k(csr_array(dense), k).toarray() == expected).all()


def test_cells_and_products_are_those_of_dense_matrices():
    left, right, (rows, others) = sparse(1), sparse(2), np.random.default_rng(3).integers(0, 30, (2, 200))
    assert (at(csr_array(left), rows, others) == left[rows, others]).all()
    assert (row_products(csr_array(left), rows, csr_array(right), others) == (left @ right.T)[rows, others]).all()
    assert (padded(csr_array(left), (33, 41)).toarray() == np.pad(left, ((0, 3), (0, 1)))).all()
    assert len(at(csr_array(left), rows[:0], others[:0])) == 0
