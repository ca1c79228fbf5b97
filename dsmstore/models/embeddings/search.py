"""Exact nearest neighbours, by products of a block of terms and a block of candidates.

The products are in single precision, and only say which candidates could reach a term's top k. Those
few are multiplied again in doubles. Memory depends on the size of a block, never on that of the store.
"""

import threading
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.engines.widths import FLOAT_LANES
from dsmstore.formats.arrays import Array, aligned_zeros
from dsmstore.models.embeddings.table import norms
from dsmstore.models.ranking.order import Ranking
from dsmstore.resources import Resources

KERNELS = "dsmstore.models.embeddings.products"
BLOCK_TERMS, BLOCK_CANDIDATES = 2048, 4096
BLOCK_FLOATS = 1 << 24  # of candidates, where the terms are few
BLOCK_RESULTS = 1 << 20
EPSILON = float(np.finfo(np.float32).eps)
EMPTY = 0x7F800000 << 32  # a place in a heap, with the score of minus infinity

Read = Callable[[Array], tuple[Array, Array]]  # the vectors of some ids, and their lengths


def nearest(
    terms: Array, candidates: Array, read: Read, k: int, powers: tuple[int, int], resources: Resources
) -> Iterator[Ranking]:
    """Find the k best of the sorted ids `candidates` for each row of `terms`.

    The score of a term t and a candidate c is `t·c / (‖t‖^powers[0] · ‖c‖^powers[1])`, so (1, 1) gives the cosine.
    """
    if not len(candidates):
        return
    k = max(1, min(k, len(candidates)))
    step = max(1, min(BLOCK_TERMS, resources.batch(100, BLOCK_RESULTS) // k))
    for start in range(0, len(terms), step):
        best = _Best(terms[start : start + step], k, powers)
        size = BLOCK_CANDIDATES * (step // len(terms[start : start + step]))
        size = min(size, resources.batch(4, BLOCK_FLOATS) // terms.shape[1] + 1)
        blocks = [candidates[first : first + size] for first in range(0, len(candidates), size)]
        list(resources.map(partial(best.offer, read), blocks))
        found = best.ranking()
        yield found._replace(terms=found.terms + start)


class _Best:
    """The k best candidates so far of some terms. Each thread keeps its own heaps, and `ranking` merges them."""

    def __init__(self, terms: Array, k: int, powers: tuple[int, int]) -> None:
        self._terms, self._k, self._power = np.ascontiguousarray(terms, np.float64), k, powers[1]
        self._scales = _scales(lengths := norms(terms), powers[0])
        padded = np.zeros((len(terms) + -len(terms) % FLOAT_LANES, terms.shape[1]), np.float32)
        padded[: len(terms)] = self._terms * self._scales[:, None]
        self._lanes = aligned_zeros((len(padded) // FLOAT_LANES, terms.shape[1], FLOAT_LANES), np.float32)
        self._lanes[:] = padded.reshape(len(self._lanes), FLOAT_LANES, -1).swapaxes(1, 2)
        self._errors = (terms.shape[1] + 6) * EPSILON * lengths * self._scales  # for a candidate of length 1
        self._heaps: dict[int, Array] = {}

    def offer(self, read: Read, ids: Array) -> None:
        if (heaps := self._heaps.get(threading.get_ident())) is None:
            heaps = self._heaps[threading.get_ident()] = np.full((len(self._terms), self._k), EMPTY)
        vectors, lengths = read(ids)
        if vectors.shape != (len(ids), self._terms.shape[1]):
            raise ValueError("the two sides differ in shape")
        scales, floors = _scales(lengths, self._power), np.empty(len(self._lanes) * FLOAT_LANES, np.float32)
        terms = self._lanes, self._errors * (lengths * scales).max(), self._terms, self._scales
        kernel(KERNELS, "offer")(*terms, np.ascontiguousarray(vectors), scales, ids.astype(np.int64), floors, heaps)

    def ranking(self) -> Ranking:
        best = np.sort(np.hstack(list(self._heaps.values())))[:, : self._k]
        rows, best = np.nonzero(best != EMPTY)[0], best[best != EMPTY]
        keys = (best >> 32).astype(np.int32)
        scores = np.where(keys < 0, ~keys, keys | np.int32(-(2**31))).view(np.float32)
        return Ranking(rows, best.astype(np.int32), scores)


def _scales(lengths: Array, power: int) -> Array:
    """The factors that turn the products of some vectors into scores."""
    return np.asarray(np.divide(1, lengths**power, out=np.zeros(len(lengths)), where=lengths > 0))


def dot_products(left: Array, rows: Array, right: Array, columns: Array) -> Array:
    """`left[rows[i]] · right[columns[i]]`, in doubles."""
    check_places(rows, len(left))
    check_places(columns, len(right))
    if left.shape[1] != right.shape[1] or len(rows) != len(columns):
        raise ValueError("the two sides differ in shape")
    products = np.empty(len(rows))
    rows, columns = (np.ascontiguousarray(places, np.int64) for places in (rows, columns))
    kernel(KERNELS, "multiply_rows")(np.ascontiguousarray(left), rows, np.ascontiguousarray(right), columns, products)
    return products


def check_places(places: Array, size: int) -> None:
    """Raise IndexError unless all indices are below `size`. A kernel does not check its indices."""
    if len(places) and not 0 <= places.min() <= places.max() < size:
        raise IndexError("a place lies outside its matrix")
