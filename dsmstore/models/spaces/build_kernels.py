"""The loops that build a space. `engines.native` compiles them, and nothing imports them.

`ids` and `weights` are the views of rows that `storage.sorting.rows` gives.
`sizes` says how many rows each word has.
"""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from dsmstore.engines.intrinsics import prefetch

u64 = np.uint64
WEIGHT_BITS = 31  # a positive FLOAT, which orders as its bits do
AHEAD = 16  # rows. Waiting for memory takes longer than the work, so a later row's slot is sent for


def survey(ids, weights, kept_links, link_tuples, link_total, context_total):
    """Add each row's weight to the totals of its link and its context, and count the rows of each link."""
    for row in range(len(ids)):
        link = u64(ids[row, 0])
        observed = max(weights[row, 1], 0.0) * kept_links[link]
        link_tuples[link] += 1
        link_total[link] += observed
        context_total[u64(ids[row, 1])] += observed
    return 0


def select(ids, weights, kept_links, contexts, sizes, link, context, feature, observed):
    """Copy rows with a positive weight and a kept link into columns. Return their count; `sizes` gets each word's."""
    start, kept = 0, 0
    for word in range(len(sizes)):
        stop, before = start + sizes[word], kept
        for row in range(u64(start), u64(stop)):
            at = u64(kept)
            link[at], context[at], observed[at] = ids[row, 0], ids[row, 1], weights[row, 1]
            feature[at] = ids[row, 0] * contexts + ids[row, 1]
            kept += (weights[row, 1] > 0) & (kept_links[u64(ids[row, 0])] > 0)
        start, sizes[word] = stop, kept - before
    return kept


def bit_length(number):
    return 64 - np.int64(leading_zeros(u64(number)))


def rank_keys(sizes, weight_bits, kept_sizes, keys):
    """Make a sort key for each positive weight, which orders by word, then by highest weight, then by position.

    Each word has a range of numbers in proportion to its size, so all three always fit in 63 bits.
    """
    start, kept, base = 0, 0, 0
    for word in range(len(sizes)):
        place_bits, before = bit_length(sizes[word]), kept
        for place in range(sizes[word]):
            bits = weight_bits[u64(start + place)]
            keys[u64(kept)] = base + ((1 << WEIGHT_BITS) - 1 - bits << place_bits) + place
            kept += bits > 0
        start, base, kept_sizes[word] = start + sizes[word], base + (1 << WEIGHT_BITS + place_bits), kept - before
    return kept


def ranks(sizes, weight, link, most, keys, rank, kept_sizes, total, norm, link_features):
    """Turn sorted keys into rows and ranks, keep `most` for each word, and sum their weights. Return the count."""
    start, first, kept = 0, 0, 0
    for word in range(len(sizes)):
        mask, size, plain, squares = (1 << bit_length(sizes[word])) - 1, min(kept_sizes[word], most), 0.0, 0.0
        for place in range(size):
            row = u64(start + (keys[u64(first + place)] & mask))
            keys[u64(kept + place)], rank[u64(kept + place)] = row, place + 1
            value = np.float64(weight[row])
            plain, squares = plain + value, squares + value * value
            link_features[u64(link[row])] += 1
        start, first, kept = start + sizes[word], first + kept_sizes[word], kept + size
        kept_sizes[word], total[word], norm[word] = size, plain, np.sqrt(squares)
    return kept


def home(feature, table):
    return u64(feature) * u64(0x9E3779B97F4A7C15) >> u64(leading_zeros(u64(len(table) - 1)))


def slot_of(features, row, table):
    """Where a feature is in a hash table with linear probing, or else the empty slot that it would take.

    A slot is a feature and its number, or -1.
    """
    prefetch(table[home(features[min(row + AHEAD, len(features) - 1)], table)])
    slot = home(features[row], table)
    while min(u64(table[slot, 0] ^ features[row]), u64(table[slot, 0] + 1)):  # one branch to guess, and not two
        slot = slot + u64(1) & u64(len(table) - 1)
    return slot


def insert(features, table, numbers):
    """Add features to the hash table, numbering the distinct ones in order of arrival. Return their count."""
    count = 0
    for row in range(len(features)):
        slot = slot_of(features, row, table)
        is_new = table[slot, 0] < 0
        numbers[row] = count if is_new else table[slot, 1]
        table[slot, 0], table[slot, 1], count = features[row], numbers[row], count + is_new
    return count


def find(features, table, observed, numbers):
    """Keep only the rows whose feature is in the hash table: pack their values and numbers, and return their count."""
    found = 0
    for row in range(len(features)):
        number = table[slot_of(features, row, table), 1]
        numbers[u64(found)], observed[u64(found)] = number, observed[row]
        found += number >= 0
    return found


def accumulate(numbers, observed, logs, sums):
    for row in range(len(observed)):
        prefetch(sums[numbers[min(row + AHEAD, len(observed) - 1)]])
        sums[u64(numbers[row]), 0] += observed[row]
        sums[u64(numbers[row]), 1] += observed[row] * logs[row]
    return 0
