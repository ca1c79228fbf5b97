"""Hybrid's kernels, beside plain NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from dsmstore.discovery.hybrid.sparse import at, row_products, top_k, weighted_sum
from dsmstore.discovery.hybrid.weights import TILE_PAIRS, Network
from dsmstore.models.embeddings.search import dot_products


@pytest.fixture
def random():
    return np.random.default_rng(0)


def few_values(random, rows):
    """With many ties, and an empty row."""
    dense = np.float32(random.integers(0, 4, (rows, 30)) * (random.random((rows, 30)) < 0.4))
    dense[1] = 0
    return dense


def test_cells_and_products_of_rows(random):
    left, right = few_values(random, 9), few_values(random, 30)
    rows, others = random.integers(0, 9, 200), random.integers(0, 30, 200)
    assert np.array_equal(at(csr_array(left), rows, others), left[rows, others])
    expected = (left @ right.T)[rows, others]
    assert np.array_equal(row_products(csr_array(left), rows, csr_array(right), others), expected)
    assert np.array_equal(dot_products(left, rows, right, others), expected)


@pytest.mark.parametrize("place", [-1, 9])
def test_a_place_outside_a_matrix_never_reaches_a_kernel(random, place):
    dense, inside, outside = few_values(random, 9), np.array([0]), np.array([place])
    cells = csr_array(dense)
    with pytest.raises(IndexError):
        at(cells, outside, inside)
    with pytest.raises(IndexError):
        row_products(cells, inside, cells, outside)
    with pytest.raises(IndexError):
        dot_products(dense, outside, dense, inside)


@pytest.mark.parametrize("k", [1, 5, 40])
def test_the_best_cells_of_a_sum_are_the_highest_and_then_the_first(random, k):
    first, second = few_values(random, 9), few_values(random, 9)
    expected = first + 0.5 * second
    np.put_along_axis(expected, np.argsort(-expected, stable=True)[:, k:], 0, axis=1)
    assert np.array_equal(top_k(weighted_sum([csr_array(first), csr_array(second)], [1, 0.5]), k).toarray(), expected)


def test_the_network_gives_a_pair_the_same_digits_in_any_batch(random):
    layers = [np.float32(random.normal(size=shape)) for shape in ((11, 4), (3, 12), (1, 4))]
    network = Network(["constant", "absent", "x"], np.float32([[1, 0.5, -1], [1, 2, 1]]), layers)
    x = random.normal(size=TILE_PAIRS + 5)
    values = np.column_stack([np.ones(len(x)), np.full(len(x), 0.5), x.clip(-1, 1)])
    for layer in layers:
        values = (log_odds := values @ layer[:, :-1].T + layer[:, -1]).clip(0)
    found = network.log_odds({"constant": np.ones(len(x)), "x": x})
    assert found == pytest.approx(log_odds[:, 0], abs=1e-4)
    assert network.log_odds({"constant": np.ones(1), "x": x[-1:]}) == found[-1]
    assert not len(network.log_odds({"constant": np.ones(0)}))
