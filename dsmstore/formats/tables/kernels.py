"""The loops behind `formats.tables.regular`. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.lanes import equal_bytes, load_eight, store_eight

u64 = np.uint64
NEWLINE, RETURN = b"\n\r"


def eight_of(text, start, length, at):
    """Eight bytes of a stretch from `at` on, with zeros past its end."""
    rest, past = length - at, max(0, start + at + 8 - len(text))
    eight = load_eight(text, start + at - past) >> u64(8 * past)
    return eight & (~u64(0) if rest >= 8 else (u64(1) << u64(8 * rest)) - u64(1))


def separators(text, first, delimiter):
    """A bit for each of the 64 bytes from `first` on that ends a cell."""
    if first + 64 <= len(text):
        return (
            equal_bytes(text, first, delimiter) | equal_bytes(text, first, NEWLINE) | equal_bytes(text, first, RETURN)
        )
    marks = u64(0)
    for at in range(first, len(text)):
        marks |= u64(text[at] == delimiter or text[at] == NEWLINE or text[at] == RETURN) << u64(at - first)
    return marks


def split(text, delimiter, spans):
    """Put the start and end of each cell in `spans[column, row]`. Give the rows, or -1 if one is irregular."""
    row, column, start = 0, 0, 0
    for first in range(0, len(text), 64):
        marks = separators(text, first, delimiter)
        while marks:
            end = first + np.int64(trailing_zeros(marks))
            marks &= marks - u64(1)
            if end < start:
                continue  # the second half of \r\n
            byte, last = text[u64(end)], column == len(spans) - 1
            if (byte == delimiter) == last or row == spans.shape[1]:
                return -1
            spans[u64(column), u64(row), 0], spans[u64(column), u64(row), 1] = start, end
            start = end + 1 + (byte == RETURN and end + 1 < len(text) and text[end + 1] == NEWLINE)
            row, column = row + last, 0 if last else column + 1
    return row if start == len(text) and column == 0 else -1


def gather(text, spans, table, data, offsets, indices):
    """Copy a column's cells into `data`, and give how many there are.

    A cell that the hash table `table` has seen is not copied again. The table is small enough for the
    cache: when it is half full it starts afresh, and with no slots every cell is copied.
    """
    count, remembered, mask = 0, 0, u64(len(table) - 1)
    for row in range(len(spans)):
        start, length, known = np.int64(spans[row, 0]), np.int64(spans[row, 1] - spans[row, 0]), -1
        if len(table):
            if 2 * remembered > len(table):
                table[:], remembered = -1, 0
            code = u64(length)
            for at in range(0, length, 8):
                code = (code ^ code >> u64(29) ^ eight_of(text, start, length, at)) * u64(0x9E3779B97F4A7C15)
            slot = code >> u64(45) & mask
            while table[slot] >= 0 and not same(text, start, length, data, offsets, u64(table[slot])):
                slot = (slot + u64(1)) & mask
            known = table[slot]
            if known < 0:
                table[slot], remembered = count, remembered + 1
        if known < 0:
            for at in range(0, length, 8):
                store_eight(data, offsets[count] + at, eight_of(text, start, length, at))
            offsets[count + 1], known, count = offsets[count] + length, count, count + 1
        indices[row] = known
    return count


def same(text, start, length, data, offsets, entry):
    other = np.int64(offsets[entry])
    if offsets[entry + u64(1)] - other != length:
        return False
    differences = u64(0)
    for at in range(0, length, 8):
        differences |= eight_of(text, start, length, at) ^ eight_of(data, other, length, at)
    return not differences
