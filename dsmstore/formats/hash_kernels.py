"""The loops behind `hashing` and `distinct`. `engines.native` compiles them, and nothing imports them."""
# mypy: ignore-errors

import numpy as np

u64 = np.uint64


def fnv(text, start, stop):
    """The FNV-1a hash of `text[start:stop]`."""
    value = u64(0xCBF29CE484222325)
    for at in range(start, stop):
        value = (value ^ u64(text[u64(at)])) * u64(0x100000001B3)
    return value


def hash_texts(content, offsets, hashes):
    for row in range(len(hashes)):
        hashes[row] = fnv(content, offsets[row], offsets[row + 1])
    return 0


def are_equal(text, start, stop, content, other_start, other_stop):
    if stop - start != other_stop - other_start:
        return False
    differences = 0
    for at in range(stop - start):
        differences |= text[u64(start + at)] ^ content[u64(other_start + at)]
    return differences == 0


def number(text, bounds, step, table, content, offsets, count, numbers):
    """Look up pieces of `text` in a hash table with linear probing, and add those that are new.

    Return how many pieces were numbered. That is fewer than all if `content` or `offsets` has no more room.
    """
    mask = u64(len(table) - 1)
    for row in range(len(numbers)):
        start, stop = np.int64(bounds[u64(row * step)]), np.int64(bounds[u64(row * step + 1)])
        code = fnv(text, start, stop)
        slot = (code ^ code >> u64(32)) & mask
        entry = table[slot]
        while entry >= 0 and not are_equal(text, start, stop, content, offsets[u64(entry)], offsets[u64(entry + 1)]):
            slot = (slot + u64(1)) & mask
            entry = table[slot]
        if entry < 0:
            entry = count[0]
            place = offsets[entry]
            if entry + 1 == len(offsets) or place + stop - start > len(content):
                return row
            for at in range(stop - start):
                content[u64(place + at)] = text[u64(start + at)]
            table[slot], offsets[entry + 1], count[0] = entry, place + stop - start, entry + 1
        numbers[row] = entry
    return len(numbers)
