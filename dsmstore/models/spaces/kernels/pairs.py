"""The overlap sums of given pairs."""
# mypy: ignore-errors

import numpy as np

from dsmstore.models.spaces.layout import SCRAMBLER, SLOTS_PER_FEATURE

from .bound import terms

u64, f64 = np.uint64, np.float64


def sum_pairs(held, held_features, held_weights, spans, features, weights, edges, partners, slots, keys, work, sums):
    """For each streamed word and each of its held partners, the sums over the features that they share.

    The streamed word goes into a chained hash table that fits in the cache. It holds ranks, so 0 ends a chain.
    """
    chains, own, theirs = work[0], work[1], work[2]
    for word in range(len(spans)):
        start, stop = spans[word, 0], spans[word, 1]
        shift = fill_table(features[start:stop], slots, keys, chains)
        for pair in range(edges[word], edges[word + 1]):
            first, last = held[partners[pair], 0], held[partners[pair], 1]
            shared = match(held_features[first:last], shift, slots, keys, chains, own, theirs)
            add_up(own[:shared], theirs, held_weights[first:], weights[start:], sums[pair])
    return 0


def slot_of(feature, shift):
    return u64(feature) * u64(SCRAMBLER) >> shift


def fill_table(features, slots, keys, chains):
    size, shift = u64(2), u64(63)
    while size < SLOTS_PER_FEATURE * len(features):
        size, shift = size * u64(2), shift - u64(1)
    for slot in range(size):
        slots[slot] = 0
    keys[0], chains[0] = -1, 0
    for at in range(u64(len(features))):
        slot, rank = slot_of(features[at], shift), at + u64(1)
        keys[rank], chains[rank], slots[slot] = features[at], slots[slot], rank
    return shift


def match(features, shift, slots, keys, chains, own, theirs):
    """Write the places of the shared features in both words, and give their number.

    Whether a feature is shared is too random to branch on, so each loop writes anyway and only counts what it keeps.
    """
    likely = shared = u64(0)
    for at in range(u64(len(features))):
        own[likely] = at
        likely += u64(slots[slot_of(features[at], shift)] != 0)
    for n in range(likely):
        at = own[n]
        rank = slots[slot_of(features[at], shift)]
        rank ^= (rank ^ chains[rank]) * np.uint32(keys[rank] != features[at])
        while min(u64(keys[rank] ^ features[at]), u64(rank)):
            rank = chains[rank]
        own[shared], theirs[shared] = at, rank - 1
        shared += u64(rank != 0)
    return np.int64(shared)


def add_up(own, theirs, own_weights, their_weights, sums):
    for n in range(u64(len(own))):
        ranks = f64(own[n]) + 1.0, f64(theirs[n]) + 1.0
        added = terms(f64(own_weights[own[n]]), f64(their_weights[theirs[n]]), ranks[0], ranks[1], f64(n) + 1.0)
        for s, term in enumerate(added):
            sums[s] += term
