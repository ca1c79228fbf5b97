"""Loops that stand in for the feature join. `engines.native` compiles them, and nothing imports them.

They hold no formula. `spaces.binding` replaces the constants and the first functions with what it
translates from the SQL files. Sums accumulate in doubles, as they do in SQL. Indices are unsigned in the
inner loops, where a signed one would be tested for being negative.
"""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.intrinsics import prefetch
from dsmstore.engines.lanes import load_lanes, store_lanes, where_positive, zero_lanes
from dsmstore.engines.widths import LANES
from dsmstore.spaces.layout import HEAP_HEAD, LEAST_SLOTS, MARKS_PER_SLOT, SLOTS_PER_FEATURE

SUMS = 1  # how many overlap sums there are
RANKED = False  # whether a term reads ranks; row SUMS of the sums then counts the shared features so far
# Which words are the terms of the search. Where both are, each pair is summed once and scored both ways.
INDEXED_SEEK, STREAMED_SEEK = True, False
STRETCH = 512  # words that are tested against one floor

u64, f64 = np.uint64, np.float64


def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    """What one shared feature adds to each sum."""
    return (0.0,)


def add_term(s, total, indexed_weight, streamed_weight):
    """The same for sum s alone, added to its total in lanes. It is not used where RANKED."""
    return total


def formula(for_indexed, sums, indexed_totals, i, streamed_totals):
    """The score of the streamed word as a candidate for indexed word i, or else of i for it."""
    return 0.0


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


def index(features, edges, posted, posted_weights, dense_from, table, dense):
    """Give each feature a row of `table`: itself, and the start and stop of its posting list.

    A feature with `dense_from` words or more gets (itself, its row of `dense`, -2) instead.
    """
    keys, mask, rows = table[:, 0], u64(len(table) - 1), 0
    for common in (True, False):  # the common features go first, so that they are found without a collision
        for n in range(len(features)):
            start, stop = edges[n], edges[n + 1]
            if (stop - start > 2) == common:
                prefetch(table[hashed(features[min(n + 16, len(features) - 1)]) & mask])
                if stop - start >= dense_from:
                    for at in range(start, stop):
                        dense[posted[at] // LANES, rows, posted[at] % LANES] = posted_weights[at]
                    start, stop, rows = rows, -2, rows + 1
                slot = find(keys, features[n])
                table[slot, 0], table[slot, 1], table[slot, 2] = features[n], start, stop
    return 0


def search(
    ids, spans, features, weights, totals, indexed_ids, indexed_totals, table, posted, posted_weights, posted_ranks,
    dense, lists, rows, ends, sums, flags, flag_words, heap_of, heaps, floors,
):  # fmt: skip
    """Sum each streamed word's overlap with the indexed words, and keep the best for each term.

    This is the textbook row-by-row sparse product. It is fast because the sums fit in the cache, and
    because common features are dense rows, added in registers to a few streamed words at a time.
    """
    offset = heap_of[indexed_ids[0]] if INDEXED_SEEK else 0  # the heaps of indexed words follow each other
    for first in range(0, len(ids), max(1, len(sums))):
        batch = min(len(sums), len(ids) - first)
        for n in range(batch):
            ends[n + 1, 0], ends[n + 1, 1] = look_up(spans[first + n], features, table, lists, rows, ends[n])
        if not RANKED:
            widest = partners(heap_of[ids[first + batch - 1]] - offset, len(indexed_ids))
            add_dense(rows, ends[: batch + 1], weights, dense[: -(-widest // LANES)], sums)
        for n in range(batch):
            word, own, found = ids[first + n], sums[n], lists[ends[n, 0] : ends[n + 1, 0]]
            width = partners(heap_of[word] - offset, len(indexed_ids))
            if RANKED:
                own[:] = 0.0
            add_lists(found, spans[first + n, 0], weights, posted, posted_weights, posted_ranks, width, own)
            for start in range(0, width, STRETCH):
                size = min(STRETCH, width - start)
                flag_good(
                    own, indexed_totals, u64(start), totals[word], floors[offset:], floors[heap_of[word]], flags, size
                )
                for eighth in range(-(-size // 8)):
                    marked = flag_words[eighth]
                    while marked:
                        bit = trailing_zeros(marked)
                        marked &= marked - u64(1)
                        i, for_indexed = start + 8 * eighth + np.int64(bit >> u64(3)), not bit & u64(1)
                        score = formula(for_indexed, own, indexed_totals, u64(i), totals[word])
                        if i < width and indexed_ids[i] != word and score < np.inf:
                            heap, candidate = (offset + i, word) if for_indexed else (heap_of[word], indexed_ids[i])
                            floors[heap] = push(
                                heaps[heap], np.float32(max(-3e38, min(3e38, score))), candidate, own, i
                            )
    return 0


def partners(place, indexed):
    """How many of the indexed words a streamed word meets. Where both seek, only those before it."""
    return min(place, indexed) if INDEXED_SEEK and STREAMED_SEEK else indexed


def look_up(span, features, table, lists, rows, ends):
    """Append a word's posting lists to `lists` as (position, start, stop), and its dense rows to `rows`."""
    keys, mask, list_end, row_end = table[:, 0], u64(len(table) - 1), u64(ends[0]), u64(ends[1])
    own, found = features[span[0] : span[1]], lists[list_end:]
    for at in range(min(len(own), 24)):
        prefetch(table[hashed(own[at]) & mask])
    for at in range(len(own)):
        prefetch(table[hashed(own[u64(min(at + 24, len(own) - 1))]) & mask])
        slot = find(keys, own[at])
        found[at, 1], found[at, 2] = table[slot, 1], table[slot, 2]
    for at in range(len(own)):
        low, high = found[at, 1], found[at, 2]
        lists[list_end, 0], lists[list_end, 1], lists[list_end, 2] = span[0] + at, low, high
        rows[row_end, 0], rows[row_end, 1] = span[0] + at, low
        list_end += u64(np.int32(high) > 0)
        row_end += u64(np.int32(high) < -1)
    return list_end, row_end


def add_dense(rows, ends, weights, dense, sums):
    """Start each word's sums with its dense rows. A tile of them stays in the cache for the whole batch."""
    for tile in range(len(dense)):
        weights_of = dense[tile]
        for n in range(len(ends) - 1):
            for s in range(SUMS):
                total = zero_lanes()
                for at in range(u64(ends[n, 1]), u64(ends[n + 1, 1])):
                    indexed = load_lanes(weights_of[rows[at, 1]])
                    total = where_positive(indexed, add_term(s, total, indexed, f64(weights[rows[at, 0]])), total)
                store_lanes(sums[n, s, tile * LANES :], total)


def add_lists(lists, start, weights, posted, posted_weights, posted_ranks, width, sums):
    for n in range(len(lists)):
        # Waiting for memory takes longer than the adding, so a later list is sent for, a cache line at a time.
        ahead = min(n + 8, len(lists) - 1)
        for at in range(np.int64(lists[ahead, 1]), lists[ahead, 2] + 15, 16):
            prefetch(posted[u64(at) :])
            prefetch(posted_weights[u64(at) :])
        weight, rank = f64(weights[lists[n, 0]]), f64(lists[n, 0] - start + 1)
        for at in range(u64(lists[n, 1]), u64(lists[n, 2])):
            i, indexed_rank, shared = posted[at], 0.0, 0.0
            if INDEXED_SEEK and STREAMED_SEEK and i >= width:
                break
            if RANKED:
                sums[SUMS, i] += 1.0
                indexed_rank, shared = f64(posted_ranks[at]), sums[SUMS, i]
            added = terms(f64(posted_weights[at]), weight, indexed_rank, rank, shared)
            for s in range(SUMS):
                sums[s, i] += added[s]


def flag_good(sums, indexed_totals, start, totals, floors, floor, flags, size):
    """Flag 1 where the streamed word beats an indexed word's k-th best, and 2 where it is the other way.

    Candidates come in the order of their ids, so one that only ties with the k-th best has lost.
    """
    for n in range(u64(-(-size // LANES) * LANES)):
        i, shared, flag = start + n, 0.0 if SUMS else 1.0, 0
        for s in range(SUMS):
            shared = sums[s, i] if s == 0 else shared + sums[s, i]
        if INDEXED_SEEK:
            flag |= formula(True, sums, indexed_totals, i, totals) > floors[i]
        if STREAMED_SEEK:
            flag |= 2 * (formula(False, sums, indexed_totals, i, totals) > floor)
        flags[n] = flag * (shared > 0)


def is_worse(score, word_id, other_score, other_id):
    return (score < other_score) | ((score == other_score) & (word_id > other_id))


def push(heap, score, word_id, sums, i):
    """Offer a candidate to a heap of rows (score, id, sums...), and give the worst score left in it."""
    if is_worse(heap[0, 0], heap[0, 1], score, word_id):
        at = 0
        while 2 * at + 1 < len(heap):
            child, other = 2 * at + 1, min(2 * at + 2, len(heap) - 1)
            child += is_worse(heap[other, 0], heap[other, 1], heap[child, 0], heap[child, 1])
            if not is_worse(heap[child, 0], heap[child, 1], score, word_id):
                break
            for column in range(HEAP_HEAD + SUMS):
                heap[at, column] = heap[child, column]
            at = child
        heap[at, 0], heap[at, 1] = score, word_id
        for s in range(SUMS):
            heap[at, HEAP_HEAD + s] = sums[s, i]
    return heap[0, 0]
