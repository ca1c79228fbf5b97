"""Sorting and grouping columns of whole numbers."""

import numpy as np

from dsmstore.formats.arrays import Array


def order_by(*columns: Array) -> Array:
    """Return the stable order of rows by these columns. It equals `np.lexsort(columns[::-1])`, and is much faster.

    NumPy sorts plain 64-bit numbers with SIMD, so the keys and the row's position are packed into one number. If they
    do not fit, the sort is repeated from the least significant bits to the most.
    """
    rows = len(columns[0])
    if not rows:
        return np.zeros(0, np.int64)
    position_bits = rows.bit_length()
    order, packed, used = None, np.arange(rows, dtype=np.int64), position_bits

    def sorted_order() -> Array:
        packed.sort()
        np.bitwise_and(packed, (1 << position_bits) - 1, out=packed)
        return packed if order is None else order.take(packed)

    for column in reversed(columns):
        least = column.min()
        bits = (int(column.max()) - int(least)).bit_length()
        values = np.subtract(column if order is None else column.take(order), least, dtype=np.int64)
        while used + bits > 63:
            room = 63 - used
            packed |= (values & ((1 << room) - 1)) << used
            earlier, order = order, sorted_order()
            values = (values >> room).take(order if earlier is None else packed)
            packed, used, bits = np.arange(rows, dtype=np.int64), position_bits, bits - room
        values <<= used
        packed |= values
        used += bits
    return sorted_order()


def group_starts(*columns: Array) -> Array:
    """Return the index at which each run of equal rows begins."""
    changes = np.zeros(len(columns[0]), bool)
    changes[:1] = True
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changes)


def distinct(values: Array) -> Array:
    """Return the same as `np.unique`, which is slow to call the first time since it imports masked arrays."""
    ordered = np.sort(values)
    return ordered[group_starts(ordered)] if len(values) > 1 else ordered


def spread(values: Array, starts: Array, rows: int) -> Array:
    """Repeat each group's value for each of its rows. `starts` has the first row of each group."""
    return np.repeat(values, np.diff(starts, append=rows))


def cut(sizes: Array, most: int) -> list[tuple[int, int]]:
    """Split items into consecutive ranges whose sizes add up to at most `most`. A larger item gets its own range."""
    ends = np.cumsum(sizes)
    ranges, start = [], 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(ends, ends[start] - sizes[start] + most, "right")))
        ranges.append((start, stop))
        start = stop
    return ranges
