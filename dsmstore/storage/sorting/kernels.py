"""The inner loops of the tuple sort. `engines.native` compiles them, and nothing imports them.

A row is 16 bytes: a link and a context (or, while sorting, one key), and then a weight. The arguments are views of such
rows; see rows.py.
"""
# mypy: ignore-errors

import numpy as np

u64 = np.uint64


def count(ids, column, counts):
    """`np.bincount` of a column."""
    for row in range(len(ids)):
        counts[u64(ids[row, column])] += 1
    return 0


def take(numbers, ids, column, result):
    """`numbers.take` of a column."""
    for row in range(len(ids)):
        result[row] = numbers[u64(ids[row, column])]
    return 0


def distribute(words, links, contexts, weights, parts, word_keys, link_keys, context_keys, ends, rows):
    """Group a run's rows by their word's part, as a counting sort does, and pack each row's ids into one key.

    `ends` must start as zeros, and is left with the end of each part.
    """
    for word in words:
        ends[u64(parts[u64(word)])] += 1
    start = 0
    for part in range(len(ends)):
        ends[part], start = start, start + ends[part]
    for row in range(len(words)):
        word = u64(words[row])
        at = u64(ends[u64(parts[word])])
        ends[u64(parts[word])] += 1
        rows[at, 0] = word_keys[word] | link_keys[u64(links[row])] | context_keys[u64(contexts[row])]
        rows[at, 1] = weights[row]
    return 0


def sum_repeats(order, keys, weights, distinct_keys, sums):
    """Copy the rows in `order`, adding up those with the same key. Return the number of distinct rows."""
    last, key = -1, -1
    for row in order:
        if keys[u64(row), 0] == key:
            sums[last, 1] += weights[u64(row), 1]
        else:
            last, key = last + 1, keys[u64(row), 0]
            distinct_keys[u64(last), 0], sums[u64(last), 1] = key, weights[u64(row), 1]
    return last + 1


def unpack(keys, weights, link_bits, context_bits, ids, sizes):
    """Turn each key back into a link and a context, and count each word's rows. Return 1 if all weights are whole."""
    whole = True
    for row in range(len(keys)):
        key = keys[row, 0]
        sizes[u64(key >> link_bits + context_bits)] += 1
        ids[row, 0], ids[row, 1] = key >> context_bits & (1 << link_bits) - 1, key & (1 << context_bits) - 1
        whole &= weights[row, 1] == np.floor(weights[row, 1])
    return np.int64(whole)
