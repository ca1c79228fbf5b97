"""Loops over the rows of a sparse matrix, which spare a sort. `engines.native` compiles them."""
# mypy: ignore-errors

import numpy as np


def mark_least(starts, columns, keys, heap, marks):
    """Mark the `len(heap)` cells of each row that are least by key, and then by column."""
    for row in range(len(starts) - 1):
        first, last, bound = starts[row], starts[row + 1], np.int64(2**63 - 1)
        if last - first > len(heap):
            heap[:] = bound
            for cell in range(first, last):
                if packed(keys[cell], columns[cell]) < heap[0]:
                    replace_greatest(heap, packed(keys[cell], columns[cell]))
            bound = heap[0]
        for cell in range(first, last):
            marks[cell] = packed(keys[cell], columns[cell]) <= bound
    return 0


def packed(key, column):
    return np.int64(key) << 32 | np.int64(column)


def replace_greatest(heap, value):
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += heap[min(child + 1, len(heap) - 1)] > heap[child]
        if heap[child] <= value:
            break
        heap[at], at = heap[child], child
    heap[at] = value


def gather(starts, columns, values, rows, wanted, order, zeros, found):
    """`found = matrix[rows, wanted]`, in an `order` that groups the rows. Each is spread over `zeros` for a while."""
    at = 0
    while at < len(order):
        row = rows[order[at]]
        for cell in range(starts[row], starts[row + 1]):
            zeros[columns[cell]] += values[cell]
        while at < len(order) and rows[order[at]] == row:
            found[order[at]] = zeros[wanted[order[at]]]
            at += 1
        for cell in range(starts[row], starts[row + 1]):
            zeros[columns[cell]] = 0
    return 0
