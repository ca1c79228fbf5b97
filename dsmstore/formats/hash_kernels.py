"""The loops behind `hashing` and `distinct`. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from dsmstore.engines.simd import load_eight, store_eight

u64 = np.uint64
GOLDEN_RATIO = u64(0x9E3779B97F4A7C15)


def hash_texts(content, offsets, hashes):
    """The FNV-1a hash of each text."""
    for row in range(len(hashes)):
        value = u64(0xCBF29CE484222325)
        for at in range(offsets[row], offsets[row + 1]):
            value = (value ^ u64(content[u64(at)])) * u64(0x100000001B3)
        hashes[row] = value
    return 0


def eight_of(text, start, length):
    """The first eight of `length` bytes as one number, padded with zeros. A negative length gives 0."""
    half = u64(4 * min(max(length, 0), 8))
    if start + 8 <= len(text):
        return load_eight(text, start) & (u64(1) << half << half) - u64(1)
    eight = u64(0)
    for at in range(min(length, 8)):
        eight |= u64(text[start + at]) << u64(8 * at)
    return eight


def append(text, start, length, content, offsets, entry):
    """Copy a text to the end of `content`. Most fit in 16 bytes, which are copied with no loop."""
    place = offsets[u64(entry)]
    store_eight(content, place, eight_of(text, start, length))
    store_eight(content, place + 8, eight_of(text, start + 8, length - 8))
    for at in range(16, length, 8):
        store_eight(content, place + at, eight_of(text, start + at, length - at))
    offsets[u64(entry + 1)] = place + length


def number(text, bounds, step, gap, table, content, offsets, count, numbers):
    """Look up pieces of `text` in a hash table with linear probing, and add those that are new.

    Return how many pieces were numbered. That is fewer than all if `content` or `offsets` has no more room.
    """
    shift, mask = u64(leading_zeros(u64(len(table) - 1))), u64(len(table) - 1)
    for row in range(len(numbers)):
        start = np.int64(bounds[u64(row * step)]) + gap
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
    """Hash the bytes after the first 16. The steps are independent, so LLVM vectorises the loop."""
    code = load_eight(text, start + length - 8)
    for eight in range(2, length >> 3):
        term = (load_eight(text, start + 8 * eight) + u64(eight) * GOLDEN_RATIO) * GOLDEN_RATIO
        code += (term ^ term >> u64(32)) * GOLDEN_RATIO
    return code


def has_tail(text, start, content, other, length):
    """Whether two texts of the same length agree after their first 16 bytes."""
    differences = load_eight(text, start + length - 8) ^ load_eight(content, other + length - 8)
    for eight in range(2, length >> 3):
        differences |= load_eight(text, start + 8 * eight) ^ load_eight(content, other + 8 * eight)
    return not differences
