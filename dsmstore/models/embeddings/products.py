"""The kernels of the dense search. `engines.native` compiles them, and nothing imports them.

`offer` keeps the best products while they are still in registers, which is about twice as fast as BLAS and a top k.
"""
# mypy: ignore-errors

import numpy as np
from numba.core.codegen import get_host_cpu_features
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.heaps import packed, replace_greatest
from dsmstore.engines.simd import add_in_any_order, load_floats, positive_lanes, registers, spread
from dsmstore.engines.widths import FLOAT_LANES as LANES
from dsmstore.models.ranking.order import LARGEST

# A tile of products fills the registers: this many candidates, by this many times LANES terms.
CANDIDATES, PARTS = 6, 2 if "+avx512f" in get_host_cpu_features() else 1

u64 = np.uint64


def dot(left, right):
    """The dot product in double precision. The order of its additions depends only on the length, so it repeats."""
    total = 0.0
    for at in range(len(left)):
        total = add_in_any_order(total, np.float64(left[at]) * np.float64(right[at]))
    return total


def multiply_rows(left, rows, right, columns, products):
    for pair in range(len(rows)):
        products[pair] = dot(left[rows[pair]], right[columns[pair]])
    return 0


def offer(lanes, errors, terms, term_scales, others, scales, ids, floors, heaps):
    """Score a block of candidates, and push those that are good enough onto each term's heap.

    `lanes` holds the scaled terms in single precision, as parts × dimensions × LANES. A pair is scored again in double
    precision only if its rough score, plus the term's greatest rounding error, beats the worst score in the heap.
    `floors` is scratch space.
    """
    floors[:] = np.inf
    for term in range(len(terms)):
        floors[term] = score_of(heaps[term, 0]) - errors[term]
    totals = registers()
    for part in range(0, len(lanes), PARTS):
        parts = min(PARTS, len(lanes) - part)
        for first in range(0, len(ids), CANDIDATES):
            if parts == PARTS:
                multiply_tile(PARTS, lanes, part, others, first, totals)
            else:
                multiply_tile(1, lanes, part, others, first, totals)
            for half in range(parts):
                for other in range(first, min(first + CANDIDATES, len(ids))):
                    rough = totals[half * CANDIDATES + other - first] * scales[other]
                    beaten = positive_lanes(rough - load_floats(floors, (part + half) * LANES))
                    while beaten:
                        term = (part + half) * LANES + np.int64(trailing_zeros(beaten))
                        beaten &= beaten - u64(1)
                        score = dot(terms[term], others[other]) * term_scales[term] * scales[other]
                        entry = packed(descending_key(score), ids[other])
                        if entry < heaps[term, 0]:
                            replace_greatest(heaps[term], entry)
                            floors[term] = score_of(heaps[term, 0]) - errors[term]
    return 0


def multiply_tile(parts, lanes, part, others, first, products):
    totals, dimensions = registers(), others.shape[1]
    for cell in range(parts * CANDIDATES):
        totals[cell] = spread(0)
    for at in range(dimensions):
        for half in range(parts):
            values = load_floats(lanes, ((part + half) * dimensions + at) * LANES)
            for n in range(CANDIDATES):
                factor = others[u64(min(first + n, len(others) - 1)), at]
                totals[half * CANDIDATES + n] = totals[half * CANDIDATES + n] + values * factor
    for cell in range(parts * CANDIDATES):
        products[cell] = totals[cell]


def descending_key(score):
    """Return an integer that rises as the score falls, as `models.ranking.order.descending_key` does."""
    bits = np.float32(np.float32(max(-LARGEST, min(LARGEST, score))) + np.float32(0)).view(np.int32)
    return bits & 0x7FFFFFFF if bits < 0 else ~bits


def score_of(entry):
    """The score that is packed in an entry of a heap. It undoes `descending_key`."""
    key = entry >> 32
    return np.int32(~key if key < 0 else key - 2**31).view(np.float32)
