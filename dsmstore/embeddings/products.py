"""Dot products in doubles, and the best of them. `engines.native` compiles these, and nothing imports them."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from dsmstore.engines.heaps import packed, replace_greatest
from dsmstore.engines.lanes import equal_bytes
from dsmstore.words.ranking import LARGEST

u64 = np.uint64


@register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)
def dot(left, right):
    """The sum may be split over SIMD lanes. How depends on the length alone."""
    total = 0.0
    for at in range(len(left)):
        total += np.float64(left[at]) * np.float64(right[at])
    return total


def multiply_rows(left, rows, right, columns, products):
    for pair in range(len(rows)):
        products[pair] = dot(left[rows[pair]], right[columns[pair]])
    return 0


def offer(rough, errors, terms, term_scales, others, scales, ids, flags, heaps):
    """Offer some candidates, whose `ids` rise, to each term's heap of packed scores and ids.

    `rough` is terms by candidates, and lacks the candidates' scales. A pair is multiplied again only if that, with the
    term's greatest error, beats the worst score in the heap. `flags` has room for 64 more than the candidates.
    """
    flags[:] = 0
    for term in range(len(terms)):
        heap, row = heaps[term], rough[term]
        floor = score_of(heap[0]) - errors[term]
        for at in range(len(ids)):
            flags[at] = row[at] * scales[at] > floor
        for start in range(0, len(ids), 64):
            flagged = equal_bytes(flags, start, 1)
            while flagged:
                at = u64(start) + trailing_zeros(flagged)
                flagged &= flagged - u64(1)
                if row[at] * scales[at] > floor:
                    score = dot(terms[term], others[at]) * term_scales[term] * scales[at]
                    entry = packed(falling(score), ids[at])
                    if entry < heap[0]:
                        replace_greatest(heap, entry)
                        floor = score_of(heap[0]) - errors[term]
    return 0


def falling(score):
    """As `words.ranking.falling`."""
    bits = np.float32(np.float32(max(-LARGEST, min(LARGEST, score))) + np.float32(0)).view(np.int32)
    return bits & 0x7FFFFFFF if bits < 0 else ~bits


def score_of(entry):
    key = entry >> 32
    return np.int32(~key if key < 0 else key - 2**31).view(np.float32)
