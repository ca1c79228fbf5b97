"""The loops behind `tables.regular`. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.simd import equal_bytes

from .hash_kernels import append

u64 = np.uint64
NEWLINE, RETURN = b"\n\r"


def marks_of(text, first, byte):
    """A bit for each of the 64 bytes from `first` on that equals `byte`."""
    if first + 64 <= len(text):
        return equal_bytes(text, first, byte)
    marks = u64(0)
    for at in range(first, len(text)):
        marks |= u64(text[at] == byte) << u64(at - first)
    return marks


def split(text, delimiter, step, has_returns, bounds):
    """Write every separator's place in `bounds[1:]`. Return the number of rows, or -1 unless each has `step`."""
    count, line_ends = 1, 0
    for first in range(0, len(text), 64):
        if count + 64 > len(bounds):
            return -1
        ends = marks_of(text, first, NEWLINE) | marks_of(text, first, RETURN)
        marks = ends | marks_of(text, first, delimiter)
        while marks:
            bit = trailing_zeros(marks)
            bounds[u64(count)] = first + np.int64(bit)
            count, line_ends, marks = count + 1, line_ends + np.int64(ends >> bit & u64(1)), marks & marks - u64(1)
    bounds[0], rows = -1, (count - 1) // step
    if bounds[rows * step] != len(text) - 1 or line_ends != rows * (1 + has_returns):
        return -1
    for row in range(1, rows + 1):
        end = bounds[u64(row * step)]
        if text[u64(end)] != NEWLINE or (has_returns and (end == 0 or text[u64(end - 1)] != RETURN)):
            return -1
    return rows


def copy(text, bounds, step, content, offsets):
    """Copy every `step`th cell into the two buffers of an Arrow array."""
    for row in range(len(offsets) - 1):
        start = bounds[u64(row * step)] + 1
        append(text, start, bounds[u64(row * step + 1)] - start, content, offsets, row)
    return 0
