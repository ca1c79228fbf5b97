"""Loops over sparse rows, and the network's layers. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.heaps import packed, replace_greatest
from dsmstore.engines.simd import load_floats, registers, spread, store_floats
from dsmstore.engines.widths import FLOAT_LANES

UNITS = 8  # of a layer, whose sums stay in registers together

u64 = np.uint64


def keep_least(starts, columns, values, keys, heap, kept_starts, kept_columns, kept_values):
    """Copy the `len(heap)` cells of each row that are least by key, and then by column, unless they are 0."""
    count = kept_starts[0] = 0
    for row in range(len(starts) - 1):
        first, last, bound = u64(starts[row]), u64(starts[row + 1]), np.int64(2**63 - 1)
        if last - first > len(heap):
            heap[:] = bound
            for cell in range(first, last):
                if packed(keys[cell], columns[cell]) < heap[0]:
                    replace_greatest(heap, packed(keys[cell], columns[cell]))
            bound = heap[0]
        for cell in range(first, last):
            kept_columns[count], kept_values[count] = columns[cell], values[cell]
            count += (packed(keys[cell], columns[cell]) <= bound) & (values[cell] != 0)
        kept_starts[row + 1] = count
    return count


def gather(starts, columns, values, rows, wanted, order, zeros, found):
    """`found = matrix[rows, wanted]`, in an `order` that groups the rows. Each is spread over `zeros` for a while."""
    at = 0
    while at < len(order):
        row = rows[order[at]]
        scatter(starts, columns, values, row, zeros)
        while at < len(order) and rows[u64(order[at])] == row:
            found[u64(order[at])] = zeros[u64(wanted[u64(order[at])])]
            at += 1
        clear(starts, columns, row, zeros)
    return 0


def multiply_rows(starts, columns, values, rows, own_starts, own_columns, own_values, own_rows, order, zeros, found):
    """`found[i] = matrix[rows[i]] · own[own_rows[i]]`, likewise."""
    at = 0
    while at < len(order):
        row = rows[order[at]]
        scatter(starts, columns, values, row, zeros)
        while at < len(order) and rows[order[at]] == row:
            own, total = own_rows[order[at]], 0.0
            if starts[row] < starts[row + 1]:
                for cell in range(u64(own_starts[own]), u64(own_starts[own + 1])):
                    total += own_values[cell] * zeros[u64(own_columns[cell])]
            found[order[at]] = total
            at += 1
        clear(starts, columns, row, zeros)
    return 0


def scatter(starts, columns, values, row, zeros):
    for cell in range(u64(starts[row]), u64(starts[row + 1])):
        zeros[u64(columns[cell])] += values[cell]


def clear(starts, columns, row, zeros):
    for cell in range(u64(starts[row]), u64(starts[row + 1])):
        zeros[u64(columns[cell])] = 0


def apply_layer(layer, inputs, is_rectified, outputs):
    """`outputs = layer[:, :-1] @ inputs + layer[:, -1:]`, with a column for each pair.

    Each pair has a lane to itself, so unlike BLAS it gives the same last digits whatever the other pairs are.
    """
    totals, width, last = registers(), inputs.shape[1], len(layer) - 1
    floor = spread(0 if is_rectified else -np.inf)
    for pair in range(0, width, FLOAT_LANES):
        for first in range(0, len(layer), UNITS):
            for unit in range(UNITS):
                totals[unit] = spread(layer[min(first + unit, last), len(inputs)])
            for feature in range(len(inputs)):
                values = load_floats(inputs, feature * width + pair)
                for unit in range(UNITS):
                    totals[unit] = totals[unit] + values * layer[u64(min(first + unit, last)), feature]
            for unit in range(UNITS):
                store_floats(outputs, min(first + unit, last) * width + pair, max(totals[unit], floor))
    return 0
