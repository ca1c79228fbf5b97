"""A max-heap of integers, with which a kernel keeps the k smallest of many. Imported only while one is compiled."""
# mypy: ignore-errors

import numpy as np
from numba.extending import register_jitable

inlined = register_jitable(forceinline=True, _nrt=False)


@inlined
def packed(key, column):
    """Combine two 32-bit integers into one, which sorts by the key and then by the column."""
    return np.int64(key) << 32 | np.int64(column)


@inlined
def replace_greatest(heap, value):
    at, last, one = np.uint64(0), np.uint64(len(heap) - 1), np.uint64(1)
    while at + at < last:
        child = at + at + one
        child += np.uint64(heap[min(child + one, last)] > heap[child])
        if heap[child] <= value:
            break
        heap[at], at = heap[child], child
    heap[at] = value
