"""The loops behind `regular` and `distinct`. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from dsmstore.engines.simd import equal_bytes, load_eight, store_eight

u64 = np.uint64
NEWLINE, RETURN = b"\n\r"
GOLDEN_RATIO = u64(0x9E3779B97F4A7C15)


def marks_of(text, first, byte):
    """A bit for each of the 64 bytes from `first` on that equals `byte`."""
    if first + 64 <= len(text):
        return equal_bytes(text, first, byte)
    marks = u64(0)
    for at in range(first, len(text)):
        marks |= u64(text[at] == byte) << u64(at - first)
    return marks


def split(text, delimiter, step, has_returns, bounds):
    """Put the place of every separator in `bounds[1:]`, and give the rows, or -1 unless each has `step` of them."""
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


def eight_of(text, start, length):
    """The first eight bytes of a stretch, with zeros past its end, which may be before its start."""
    half = u64(4 * min(max(length, 0), 8))
    if start + 8 <= len(text):
        return load_eight(text, start) & (u64(1) << half << half) - u64(1)
    eight = u64(0)
    for at in range(min(length, 8)):
        eight |= u64(text[start + at]) << u64(8 * at)
    return eight


def append(text, start, length, content, offsets, entry):
    """Most cells fit in 16 bytes, which are copied with no branch to guess."""
    place = offsets[u64(entry)]
    store_eight(content, place, eight_of(text, start, length))
    store_eight(content, place + 8, eight_of(text, start + 8, length - 8))
    for at in range(16, length, 8):
        store_eight(content, place + at, eight_of(text, start + at, length - at))
    offsets[u64(entry + 1)] = place + length


def copy(text, bounds, step, content, offsets):
    """Every `step`th cell, as an Arrow array."""
    for row in range(len(offsets) - 1):
        start = bounds[u64(row * step)] + 1
        append(text, start, bounds[u64(row * step + 1)] - start, content, offsets, row)
    return 0


def number(text, bounds, step, gap, table, content, offsets, count, numbers):
    """Look up every `step`th cell in a hash table with linear probing, and add those that are new.

    A cell starts `gap` bytes after its bound. Gives how many are done when `content` or `offsets` is full.
    """
    shift, mask = u64(leading_zeros(u64(len(table) - 1))), u64(len(table) - 1)
    for row in range(len(numbers)):
        start = bounds[u64(row * step)] + gap
        length = bounds[u64(row * step + 1)] - start
        first, second = eight_of(text, start, length), eight_of(text, start + 8, length - 8)
        code = mixed(mixed(u64(length), first), second)
        if length > 16:
            code = mixed(code, hash_of_tail(text, start, length))
        slot = code >> shift
        entry = table[slot]
        while entry >= 0:
            other = offsets[u64(entry)]
            differences = u64(offsets[u64(entry + 1)] - other ^ length)
            differences |= first ^ eight_of(content, other, min(length, 8))
            differences |= second ^ eight_of(content, other + 8, min(length - 8, 8))
            if not differences and (length <= 16 or has_tail(text, start, content, other, length)):
                break
            slot = slot + u64(1) & mask
            entry = table[slot]
        if entry < 0:
            entry = count[0]
            if entry + 1 == len(offsets) or offsets[entry] + length + 16 > len(content):
                return row
            append(text, start, length, content, offsets, entry)
            table[slot], count[0] = entry, entry + 1
        numbers[row] = entry
    return len(numbers)


def mixed(code, eight):
    return (code ^ code >> u64(29) ^ eight) * GOLDEN_RATIO


def hash_of_tail(text, start, length):
    """Of what follows the first 16 bytes. No term waits for the last, so the loop runs in SIMD."""
    code = load_eight(text, start + length - 8)
    for eight in range(2, length >> 3):
        term = (load_eight(text, start + 8 * eight) + u64(eight) * GOLDEN_RATIO) * GOLDEN_RATIO
        code += (term ^ term >> u64(32)) * GOLDEN_RATIO
    return code


def has_tail(text, start, content, other, length):
    """Whether two stretches of one length agree after their first 16 bytes."""
    differences = load_eight(text, start + length - 8) ^ load_eight(content, other + length - 8)
    for eight in range(2, length >> 3):
        differences |= load_eight(text, start + 8 * eight) ^ load_eight(content, other + 8 * eight)
    return not differences
