"""The overlap sums of given pairs."""
# mypy: ignore-errors

import numpy as np

from dsmstore.spaces.layout import LEAST_SLOTS, MARKS_PER_SLOT, SLOTS_PER_FEATURE

from .bound import SUMS, terms

u64, f64 = np.uint64, np.float64


def hashed(feature):
    return u64(feature) * u64(0x9E3779B97F4A7C15) >> u64(32)


def find(keys, feature):
    """Open addressing: the slot that holds the feature, or else an empty one, which holds -1."""
    mask = u64(len(keys) - 1)
    slot = hashed(feature) & mask
    # One test, which only a collision passes. Whether a feature is there is too random to branch on.
    while min(u64(keys[slot] ^ feature), u64(keys[slot] + 1)):
        slot = (slot + u64(1)) & mask
    return slot


def sum_pairs(held, held_features, held_weights, spans, features, weights, edges, partners, table, marks, likely, sums):
    """For each streamed word and each of its held partners, the sums over the features that they share.

    The streamed word goes into a hash table that fits in the cache. A table of marks, tested without a
    branch, picks the few features of a partner that are worth looking up there.
    """
    for word in range(len(spans)):
        start, stop = spans[word, 0], spans[word, 1]
        size = LEAST_SLOTS
        while size < SLOTS_PER_FEATURE * (stop - start):
            size *= 2
        keys, positions, mask = table[0, :size], table[1], u64(MARKS_PER_SLOT * size - 1)
        keys[:] = -1
        marks[: MARKS_PER_SLOT * size] = 0
        for at in range(u64(start), u64(stop)):
            slot = find(keys, features[at])
            keys[slot], positions[slot], marks[hashed(features[at]) & mask] = features[at], at, 1
        for pair in range(edges[word], edges[word + 1]):
            first, last = held[partners[pair], 0], held[partners[pair], 1]
            found, shared = u64(0), 0.0
            for at in range(u64(first), u64(last)):
                likely[found] = at
                found += u64(marks[hashed(held_features[at]) & mask])
            for at in likely[:found]:
                slot = find(keys, held_features[at])
                if keys[slot] >= 0:
                    match, shared = positions[slot], shared + 1.0
                    ranks = f64(at - first + 1), f64(match - start + 1)
                    added = terms(f64(held_weights[at]), f64(weights[u64(match)]), ranks[0], ranks[1], shared)
                    for s in range(SUMS):
                        sums[pair, s] += added[s]
    return 0
