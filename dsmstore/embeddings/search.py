"""Exact nearest neighbours, by matrix products over a block of terms and a block of candidates.

The products are in single precision, and only say which candidates could reach a term's top k. Those
few are multiplied again in doubles. Memory depends on the size of a block, never on that of the store.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from dsmstore.embeddings.table import norms
from dsmstore.formats.arrays import Array
from dsmstore.resources import Resources
from dsmstore.words.ranking import Ranking

BLOCK_TERMS, BLOCK_CANDIDATES = 2048, 4096
BLOCK_FLOATS = 1 << 24  # of candidates, where the terms are few
BLOCK_RESULTS = 1 << 20
EXACT_FLOATS = 1 << 17
EPSILON = float(np.finfo(np.float32).eps)

Read = Callable[[Array], tuple[Array, Array]]  # the vectors of some ids, and their lengths


def nearest(
    terms: Array, candidates: Array, read: Read, k: int, powers: tuple[int, int], resources: Resources
) -> Iterator[Ranking]:
    """The k best candidates for each row of `terms`, by `t·c / (‖t‖^powers[0] · ‖c‖^powers[1])`."""
    k = max(1, min(k, len(candidates)))
    step = max(1, min(resources.batch(16 * BLOCK_CANDIDATES, BLOCK_TERMS), resources.batch(100, BLOCK_RESULTS) // k))
    for start in range(0, len(terms), step):
        block = terms[start : start + step]
        side = _Side.of(block, norms(block), powers[0])
        size = min(BLOCK_CANDIDATES * (step // len(block)), resources.batch(4, BLOCK_FLOATS) // terms.shape[1] + 1)
        blocks = [candidates[first : first + size] for first in range(0, len(candidates), size)]
        found, floors = Ranking.join([]), np.full(len(block), -np.inf)
        with one_blas_thread():
            for hits in resources.map(partial(_compare, read, side, floors, k, powers[1]), blocks):
                found = Ranking.join([found, hits]).best(k)
                counts = np.bincount(found.terms, minlength=len(block))
                floors[counts == k] = found.scores[np.cumsum(counts)[counts == k] - 1]
        yield found._replace(terms=found.terms + start)


class _Side(NamedTuple):
    """Vectors, and the factors that turn their products into scores."""

    matrix: Array
    norms: Array
    scales: Array

    @classmethod
    def of(cls, matrix: Array, lengths: Array, power: int) -> "_Side":
        return cls(matrix, lengths, np.divide(1, lengths**power, out=np.zeros_like(lengths), where=lengths > 0))

    @property
    def scaled(self) -> Array:
        return np.multiply(self.matrix, self.scales[:, None], dtype=np.float32)


def _compare(read: Read, terms: _Side, floors: Array, k: int, power: int, ids: Array) -> Ranking:
    """The candidates of one block that reach their terms' floors, which are the k-th best scores so far."""
    others, dimensions = _Side.of(*read(ids), power), terms.matrix.shape[1]
    if len(terms.matrix) < dimensions:  # scale whichever is smaller
        scores = terms.scaled @ others.matrix.astype(np.float32, copy=False).T * others.scales.astype(np.float32)
    else:
        scores = terms.scaled @ others.scaled.T
    error = (dimensions + 6) * EPSILON * terms.norms * terms.scales * (others.norms * others.scales).max()
    reach = scores >= (floors - error).astype(np.float32)[:, None]
    if np.count_nonzero(reach) > 2 * k * len(scores):
        own_floors = np.partition(scores, -k)[:, -k] - 2 * error
        reach &= scores >= own_floors.astype(np.float32)[:, None]
    reach[terms.norms == 0, k:] = False  # all its scores are 0, so the first ids win
    rows, columns = np.divmod(np.flatnonzero(reach), len(ids))
    exact = dot_products(terms.matrix, rows, others.matrix, columns, np.float64)
    return Ranking(rows, ids[columns], exact * terms.scales[rows] * others.scales[columns])


def dot_products(left: Array, rows: Array, right: Array, columns: Array, dtype: type[np.floating[Any]]) -> Array:
    """`left[rows[i]] · right[columns[i]]`, in pieces that stay in the cache."""
    result, step = np.zeros(len(rows), dtype), EXACT_FLOATS // left.shape[1] + 1
    for some in (slice(start, start + step) for start in range(0, len(rows), step)):
        result[some] = np.einsum("ij,ij->i", left[rows[some]], right[columns[some]], dtype=dtype)
    return result


_blas_lock = threading.Lock()
_blas_users: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Each of our threads multiplies a block of its own. The last search to end restores the process's setting."""
    with _blas_lock:
        _blas_users.append(_blas_users[0] if _blas_users else _blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            limiter = _blas_users.pop()
            if not _blas_users:
                limiter.restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
