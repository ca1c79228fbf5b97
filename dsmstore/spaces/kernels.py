"""Loops that stand in for the feature join. `engines.native` compiles them, and nothing imports them.

They hold no formula. `spaces.binding` replaces the constants and the first two functions with what it
translates from the SQL files. Sums accumulate in doubles, as they do in SQL. Indices are unsigned in the
inner loops, where a signed one would be tested for being negative.
"""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.intrinsics import prefetch

SUMS = 1  # how many overlap sums `terms` gives
RANKED = False  # whether a term reads ranks; sums[SUMS] then counts the shared features so far
INDEXES_TERMS = True  # whether the posting lists hold the terms of the search, or the candidates
LANES = 64

u64 = np.uint64


def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    """What one shared feature adds to each sum."""
    return (0.0,)


def formula(sums, indexed_totals, i, streamed_totals):
    """The score of indexed word i against the streamed word."""
    return 0.0


def slot_of(feature, mask):
    return (u64(feature) * u64(0x9E3779B97F4A7C15) >> u64(32)) & mask


def find(keys, feature):
    """Open addressing: the slot that holds the feature, or the empty one where it would go."""
    mask = u64(len(keys) - 1)
    slot = slot_of(feature, mask)
    while keys[slot] != feature and keys[slot] >= 0:
        slot = (slot + u64(1)) & mask
    return slot


def sum_pairs(held_starts, held_stops, held_features, held_weights, starts, stops, features, weights,
              partner_starts, partners, keys, positions, sums):  # fmt: skip
    """For each streamed word and each of its held partners, the sums over the features that they share.

    The streamed word goes into a hash table that fits in the cache, and each partner's features probe it
    in order of rank. The table is sparse, so most misses end at the first slot.
    """
    for word in range(len(starts)):
        size = 64
        while size < len(keys) and size < 16 * (stops[word] - starts[word]):
            size *= 2
        table = keys[:size]
        for slot in range(size):
            table[slot] = -1
        for at in range(starts[word], stops[word]):
            slot = find(table, features[u64(at)])
            table[slot], positions[slot] = features[u64(at)], at
        for pair in range(partner_starts[word], partner_starts[word + 1]):
            first, shared = held_starts[partners[pair]], 0.0
            for at in range(first, held_stops[partners[pair]]):
                slot = find(table, held_features[u64(at)])
                if table[slot] >= 0:
                    shared += 1.0
                    match = positions[slot]
                    added = terms(np.float64(held_weights[u64(at)]), np.float64(weights[u64(match)]),
                                  np.float64(at - first + 1), np.float64(match - starts[word] + 1), shared)  # fmt: skip
                    for s in range(SUMS):
                        sums[pair, s] += added[s]
    return 0


def count_postings(features, table, slots):
    """Put each feature in `table`, whose rows are (feature, start, stop), with its number of words as stop."""
    keys = table[:, 0]
    for at in range(len(features)):
        slot = find(keys, features[at])
        table[slot, 0] = features[at]
        table[slot, 2] += 1
        slots[at] = slot
    return 0


def fill_postings(starts, stops, weights, slots, table, dense_from, posted, posted_weights, posted_ranks, dense):
    """Turn the counts into posting lists. A feature with `dense_from` words or more gets a row of `dense`."""
    used, rows = 0, 0
    for slot in range(len(table)):
        count = table[slot, 2]
        if count >= dense_from:
            table[slot, 1], table[slot, 2] = rows, -1
            rows += 1
        else:
            table[slot, 1], table[slot, 2] = used, used
            used += count
    for word in range(len(starts)):
        for at in range(starts[word], stops[word]):
            slot = u64(slots[at])
            end = table[slot, 2]
            if end < 0:
                dense[table[slot, 1], word] = weights[at]
            else:
                posted[end], posted_weights[end], table[slot, 2] = word, weights[at], end + 1
                if RANKED:
                    posted_ranks[end] = at - starts[word] + 1
    return 0


def search(ids, starts, stops, features, weights, totals, indexed_ids, indexed_totals, table, posted,
           posted_weights, posted_ranks, dense, found, sums, heap_of, heaps, floors):  # fmt: skip
    """Sum each streamed word's overlap with all the indexed words, and keep the best for each term.

    This is the textbook row-by-row sparse product. It is fast because the sums fit in the cache, common
    features are dense rows that go four at a time through SIMD, and so does the test against `floors`.
    """
    for word in range(len(ids)):
        start, size = starts[word], stops[word] - starts[word]
        if SUMS:
            lists, rows = look_up(features[start : start + size], table, found)
            add_lists(found, lists, weights[start:], posted, posted_weights, posted_ranks, sums)
            add_dense(found[len(found) - rows :], weights[start:], dense, sums)
        keep_best(ids[word], totals[ids[word]], indexed_ids, indexed_totals, sums, heap_of, heaps, floors)
    return 0


def look_up(features, table, found):
    """Put (position, start, stop) of posting lists at the top of `found`, and of dense rows at its end."""
    keys, lists, rows = table[:, 0], 0, 0
    mask, ahead = u64(len(table) - 1), 16
    for at in range(len(features)):
        if at + ahead < len(features):
            prefetch(table[slot_of(features[at + ahead], mask)])
        slot = find(keys, features[at])
        start, stop = table[slot, 1], table[slot, 2]
        to = u64(lists if stop >= 0 else len(found) - 1 - rows)
        found[to, 0], found[to, 1], found[to, 2] = at, start, stop
        lists += stop > start
        rows += stop < 0
    return lists, rows


def add_lists(found, lists, weights, posted, posted_weights, posted_ranks, sums):
    for n in range(lists):
        if n + 8 < lists:
            prefetch(posted[u64(found[n + 8, 1]) :])
            prefetch(posted_weights[u64(found[n + 8, 1]) :])
        weight, rank = np.float64(weights[u64(found[n, 0])]), np.float64(found[n, 0] + 1)
        for at in range(u64(found[n, 1]), u64(found[n, 2])):
            i, indexed_rank, shared = posted[at], 0.0, 0.0
            if RANKED:
                sums[SUMS, i] += 1.0
                indexed_rank, shared = np.float64(posted_ranks[at]), sums[SUMS, i]
            added = terms(np.float64(posted_weights[at]), weight, indexed_rank, rank, shared)
            for s in range(SUMS):
                sums[s, i] += added[s]


def dense_term(indexed_weight, weight, s):
    added = terms(np.float64(indexed_weight), weight, 0.0, 0.0, 0.0)[s]
    return added if indexed_weight > 0 else 0.0


def add_dense(found, weights, dense, sums):
    whole = len(found) - len(found) % 4
    for n in range(0, whole, 4):
        a, b, c, d = (dense[found[n, 1]], dense[found[n + 1, 1]], dense[found[n + 2, 1]], dense[found[n + 3, 1]])
        wa, wb = np.float64(weights[found[n, 0]]), np.float64(weights[found[n + 1, 0]])
        wc, wd = np.float64(weights[found[n + 2, 0]]), np.float64(weights[found[n + 3, 0]])
        for s in range(SUMS):
            row = sums[s]
            for i in range(len(row)):
                row[i] += (dense_term(a[i], wa, s) + dense_term(b[i], wb, s)) + (
                    dense_term(c[i], wc, s) + dense_term(d[i], wd, s)
                )
    for n in range(whole, len(found)):
        a, wa = dense[found[n, 1]], np.float64(weights[found[n, 0]])
        for s in range(SUMS):
            row = sums[s]
            for i in range(len(row)):
                row[i] += dense_term(a[i], wa, s)


def beats_floor(sums, indexed_totals, i, totals, floors, heap):
    """Candidates come in the order of their ids, so one that only ties with the k-th best has lost."""
    score, shared = formula(sums, indexed_totals, i, totals), 0.0 if SUMS else 1.0
    for s in range(SUMS):
        shared += sums[s, i]
    return (score > floors[i if INDEXES_TERMS else heap]) & (score < np.inf) & (shared > 0)


def keep_best(word_id, totals, indexed_ids, indexed_totals, sums, heap_of, heaps, floors):
    heap = u64(0 if INDEXES_TERMS else heap_of[word_id])
    for first in range(0, sums.shape[1], LANES):
        hits = 0
        for lane in range(LANES):
            hits += beats_floor(sums, indexed_totals, u64(first + lane), totals, floors, heap)
        if hits:
            for i in range(u64(first), u64(min(first + LANES, len(indexed_ids)))):
                if beats_floor(sums, indexed_totals, i, totals, floors, heap) and indexed_ids[i] != word_id:
                    score = np.float32(max(-3e38, min(3e38, formula(sums, indexed_totals, i, totals))))
                    if INDEXES_TERMS:
                        floors[i] = push(heaps[i], score, word_id, sums, i)
                    else:
                        floors[heap] = push(heaps[heap], score, indexed_ids[i], sums, i)
    for s in range(len(sums)):
        for i in range(sums.shape[1]):
            sums[s, i] = 0.0


def is_worse(score, word_id, other_score, other_id):
    return score < other_score or (score == other_score and word_id > other_id)


def push(heap, score, word_id, sums, i):
    """Offer a candidate to a heap of rows (score, id, sums...), and give the worst score left in it."""
    if is_worse(heap[0, 0], heap[0, 1], score, word_id):
        at = 0
        while 2 * at + 1 < len(heap):
            child = 2 * at + 1
            if child + 1 < len(heap) and is_worse(
                heap[child + 1, 0], heap[child + 1, 1], heap[child, 0], heap[child, 1]
            ):
                child += 1
            if not is_worse(heap[child, 0], heap[child, 1], score, word_id):
                break
            for column in range(2 + SUMS):
                heap[at, column] = heap[child, column]
            at = child
        heap[at, 0], heap[at, 1] = score, word_id
        for s in range(SUMS):
            heap[at, 2 + s] = sums[s, i]
    return heap[0, 0]
