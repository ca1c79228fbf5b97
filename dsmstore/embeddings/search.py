"""Exact nearest neighbours, by matrix products over a block of terms and a block of candidates.

The products are in single precision, and only say which candidates could reach a term's top k. Those
few are multiplied again in doubles. Memory depends on the size of a block, never on that of the store.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from dsmstore.embeddings.table import MOST_GROUP_ROWS, VectorReader, norms
from dsmstore.formats.arrays import Array, to_numpy, to_table
from dsmstore.resources import Resources

BLOCK_TERMS = 2048
BLOCK_RESULTS = 1 << 20
EXACT_FLOATS = 1 << 17
EPSILON = float(np.finfo(np.float32).eps)


class Averages:
    """A reader of stored vectors and, for the ids from `first` up, of the means of the lists in `parts`."""

    def __init__(self, reader: VectorReader, first: int, parts: pa.ChunkedArray) -> None:
        self.reader, self._first = reader, first
        self._starts: Array = np.append(0, np.cumsum(to_numpy(pc.list_value_length(parts))))
        self._parts: Array = to_numpy(pc.list_flatten(parts))

    def blocks(self, ids: Array) -> Iterator[Array]:
        """Rising ids, in blocks that are cheap to read."""
        stored = np.searchsorted(ids, self._first)
        yield from self.reader.groups(ids[:stored])
        yield from (ids[start : start + MOST_GROUP_ROWS] for start in range(stored, len(ids), MOST_GROUP_ROWS))

    def read(self, block: Array) -> Array:
        return self.reader.read(block) if block[0] < self._first else self._means(block - self._first)

    def _means(self, lists: Array) -> Array:
        sizes = self._starts[lists + 1] - self._starts[lists]
        starts = np.cumsum(sizes) - sizes
        matrix = self.reader.take(self._parts[np.repeat(self._starts[lists] - starts, sizes) + np.arange(sizes.sum())])
        totals: Array = matrix[starts]
        for place in range(1, sizes.max()):
            totals[sizes > place] += matrix[starts[sizes > place] + place]
        totals /= sizes[:, None]
        return totals


class _Side(NamedTuple):
    """Vectors, and the same divided by a power of their lengths, whose products are the scores."""

    matrix: Array
    norms: Array
    scales: Array
    scaled: Array

    @classmethod
    def of(cls, matrix: Array, power: int) -> "_Side":
        lengths = norms(matrix)
        scales = np.divide(1, lengths**power, out=np.zeros_like(lengths), where=lengths > 0)
        return cls(matrix, lengths, scales, matrix * scales.astype(np.float32)[:, None])


HIT = np.dtype([("row", "i4"), ("other_id", "i4"), ("score", "f4"), ("product", "f8"), ("other_norm", "f8")])


def nearest(
    vectors: Averages, terms: Array, candidates: Array, k: int, powers: tuple[int, int], resources: Resources
) -> Iterator[tuple[pa.Table, int]]:
    """The k best candidates of each term by `t·c / (‖t‖^powers[0] · ‖c‖^powers[1])`, and then by id.

    It yields tables of term_id, other_id, product, term_norm and other_norm, and how many terms each has.
    """
    k = max(1, min(k, len(candidates)))
    step = max(1, min(resources.batch(16 * MOST_GROUP_ROWS, BLOCK_TERMS), resources.batch(100, BLOCK_RESULTS) // k))
    with threadpool_limits(1, "blas"):  # each of our threads multiplies a block of its own
        for start in range(0, len(terms), step):
            block = terms[start : start + step]
            side = _Side.of(np.concatenate(list(resources.map(vectors.read, vectors.blocks(block)))), powers[0])
            best, floors = np.empty(0, HIT), np.full(len(block), -np.inf, np.float32)
            compare = partial(_compare, vectors, side, floors, k, powers[1])
            for hits in resources.map(compare, vectors.blocks(candidates)):
                best, ranks = _top(np.concatenate([best, hits]), k)
                floors[best["row"][ranks == k]] = best["score"][ranks == k]
            columns = {name: best[name] for name in ("other_id", "product", "other_norm")}
            yield to_table(term_id=block[best["row"]], term_norm=side.norms[best["row"]], **columns), len(block)


def _compare(vectors: Averages, terms: _Side, floors: Array, k: int, power: int, ids: Array) -> Array:
    """The candidates of one block that reach their terms' floors, which are the k-th best scores so far."""
    others = _Side.of(vectors.read(ids), power)
    scores, dimensions = terms.scaled @ others.scaled.T, terms.matrix.shape[1]
    error = (dimensions + 4) * EPSILON * terms.norms * terms.scales * (others.norms * others.scales).max()
    reach = scores >= (floors - error).astype(np.float32)[:, None]
    if np.count_nonzero(reach) > k * len(scores):
        own_floors = np.partition(scores, -k)[:, -k] - 2 * error
        reach &= scores >= own_floors.astype(np.float32)[:, None]
    reach[terms.norms == 0, k:] = False  # all its scores are 0, so the first ids win
    rows, columns = np.divmod(np.flatnonzero(reach), len(ids))
    hits, step = np.empty(len(rows), HIT), EXACT_FLOATS // dimensions + 1
    for some in (slice(start, start + step) for start in range(0, len(rows), step)):
        pairs = terms.matrix[rows[some]], others.matrix[columns[some]]
        hits["product"][some] = np.einsum("ij,ij->i", *pairs, dtype=np.float64)
    hits["row"], hits["other_id"], hits["other_norm"] = rows, ids[columns], others.norms[columns]
    hits["score"] = hits["product"] * terms.scales[rows] * others.scales[columns]
    return hits


def _top(hits: Array, k: int) -> tuple[Array, Array]:
    """Each row's k best hits, and their ranks. Ids rise among equal scores, and a stable sort keeps that."""
    bits = (hits["score"] + np.float32(0)).view(np.int32)  # adding turns -0 into 0
    rising = np.where(bits < 0, ~(bits & 0x7FFFFFFF), bits)
    order = np.argsort((hits["row"].astype(np.int64) << 32) - rising, kind="stable")
    rows = hits["row"][order]
    sizes = np.bincount(rows)
    ranks = np.arange(1, len(rows) + 1) - (np.cumsum(sizes) - sizes)[rows]
    return hits.take(order[ranks <= k]), ranks[ranks <= k]
