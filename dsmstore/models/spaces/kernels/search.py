"""The search: the overlap sums of each streamed word with every indexed word, of which the best are kept."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.intrinsics import array_at, prefetch
from dsmstore.engines.simd import load_eight, load_lanes, store_lanes, where_positive
from dsmstore.engines.widths import LANES
from dsmstore.models.spaces.layout import AHEAD, COMMON, KEY, LINE, PIECE, RANKED_PIECE, ROW, START, WEIGHT, WORD

from .bound import IN_LANES, INDEXED_SEEK, RANKED, STREAMED_SEEK, SUMS, add_term, formula, terms
from .index import field, look_up
from .shortlists import append

STRETCH = 512  # words that are tested against one floor
PREFETCHED_LINES = 6  # of a posting list

u64, f64 = np.uint64, np.float64


def search(
    ids, spans, features, weights, totals, indexed_totals,
    indexed_ids, tiers, buckets, entries, pieces, tile_edges, dense,
    positions, found, rows, ends, widths, sums, flags, row_of, k, scores, words, counts, floors,
):  # fmt: skip
    """This is the textbook row-by-row sparse product. It is fast because it reads few cache lines, asks for them
    early, and seldom takes a branch that the processor cannot guess.
    """
    offset = row_of[indexed_ids[0]] if INDEXED_SEEK else 0  # the shortlists of indexed words follow each other
    for first in range(0, len(ids), max(1, len(sums))):
        batch, end = min(len(sums), len(ids) - first), 0
        for n in range(batch):
            widths[n] = partners(row_of[ids[first + n]] - offset, len(indexed_ids))
            clear(sums[n], widths[n])
            start, stop, ends[n, 0] = spans[first + n, 0], spans[first + n, 1], end
            for at in range(start, stop, max(1, len(found))):
                some, their_weights, count = features[at : min(at + len(found), stop)], weights[at:], u64(0)
                for tier in range(1 if RANKED else len(tiers)):
                    count = look_up(some, tiers[tier], buckets, entries, positions, count, found)
                    hits = positions[:count], found, entries, their_weights
                    if tier == COMMON:
                        end += list_rows(hits, tile_edges[1], rows[end:])
                        add_lists(hits, pieces, at - start + 1, widths[n], sums[n])
                    else:
                        add_rare(hits, sums[n])
            ends[n, 1] = end
        if not RANKED:
            add_dense(rows, ends, widths[:batch], tile_edges, dense, sums)
        for n in range(batch):
            word, others, shortlists = ids[first + n], indexed_ids[: widths[n]], (k, scores, words, counts, floors)
            offer(word, sums[n], totals[:, word], others, indexed_totals, flags, offset, row_of[word], shortlists)
    return 0


def partners(place, indexed):
    """Return how many indexed words to compare a streamed word with. If both sides are terms, a pair is done once."""
    return min(place, indexed) if INDEXED_SEEK and STREAMED_SEEK else indexed


def clear(sums, width):
    for s in range(len(sums)):
        for i in range(u64(-(-width // LANES) * LANES)):
            sums[s, i] = 0.0


def add_posting(sums, i, indexed_weight, weight, indexed_rank, rank):
    shared = 0.0
    if RANKED:
        sums[SUMS, i] += 1.0
        shared = sums[SUMS, i]
    added = terms(f64(indexed_weight), f64(weight), f64(indexed_rank), f64(rank), shared)
    for s in range(SUMS):
        sums[s, i] += added[s]


def add_rare(hits, sums):
    """Add the first posting of every rare feature, then the second of those that have one, and so on."""
    positions, found, entries, weights = hits
    count = u64(len(positions))
    while count:
        left = u64(0)
        for n in range(count):
            position, entry = positions[n], u64(found[n])
            indexed_weight = np.uint32(entries[field(entry, WEIGHT)]).view(np.float32)
            add_posting(sums, entries[field(entry, WORD)], indexed_weight, weights[position], 0, 0)
            positions[left], found[left] = position, entry + u64(1)
            left += u64(entries[field(entry + u64(1), KEY)] == entries[field(entry, KEY)])
        count = left


def add_lists(hits, pieces, first_rank, width, sums):
    """Add the posting lists of common features, a whole piece at a time."""
    (positions, found, entries, weights), (piece, size) = hits, RANKED_PIECE if RANKED else PIECE
    floats = array_at(pieces.ctypes.data, (len(pieces), size), np.float32)
    words = array_at(pieces.ctypes.data, (len(pieces), 2 * size), np.uint16)
    for n in range(u64(len(positions))):
        # Waiting for memory takes longer than the adding, so a later list is prefetched.
        ahead = found[min(n + u64(AHEAD // 2), u64(len(positions) - 1))]
        at, stop = u64(entries[field(ahead, START)]), u64(entries[field(ahead + u64(1), START)])
        for line in range(PREFETCHED_LINES):
            prefetch(floats[min(at + u64(line * (LINE // size)), stop - u64(1))])
        weight, rank = weights[positions[n]], first_rank + positions[n]
        at, stop = u64(entries[field(found[n], START)]), u64(entries[field(found[n] + u64(1), START)])
        while at < stop and not (INDEXED_SEEK and STREAMED_SEEK and words[at, 2 * piece] >= width):
            for step in range(piece):
                add_posting(sums, words[at, 2 * piece + step], floats[at, step], weight, pieces[at, -1], rank)
            at += u64(1)


def list_rows(hits, dense_rows, rows):
    """For each feature that has a dense row, write the bits of its weight and then the row. Return the length."""
    (positions, found, entries, weights), end = hits, u64(0)
    for n in range(u64(len(positions))):
        row = np.int64(entries[field(found[n], ROW)])
        rows[end], rows[end + u64(1)] = np.float32(weights[positions[n]]).view(np.uint32), row
        end += u64(2 * (row < dense_rows))
    return np.int64(end)


def add_dense(rows, ends, widths, tile_edges, dense, sums):
    """Add the dense rows to the sums, a tile (block of words) at a time, so that it stays in the CPU's cache."""
    for tile in range(len(tile_edges) - 2):
        weights_of, reaching = dense[tile_edges[tile] :], tile_edges[tile + 2] - tile_edges[tile + 1]
        for n in range(len(widths)):
            start, stop, first = u64(ends[n, 0]), u64(ends[n, 1]), u64(tile * LANES)
            if start == stop or tile * LANES >= widths[n]:
                continue
            passes = SUMS if IN_LANES else 1  # in lanes, one sum at a time stays in registers
            for s in range(passes):
                total, at, kept = load_lanes(sums[n, s, first:]), start, start
                while at < stop:
                    ahead = weights_of[rows[min(at + u64(2 * AHEAD + 1), stop - u64(1))]]
                    for line in range(LANES // LINE):
                        prefetch(ahead[u64(line * LINE) :])
                    bits, row, at = rows[at], rows[at + u64(1)], at + u64(2)
                    weight = f64(np.uint32(bits).view(np.float32))
                    if IN_LANES:
                        added = add_term(s, total, load_lanes(weights_of[row]), weight)
                        total = where_positive(weights_of[row], added, total)
                    else:
                        add_row(sums[n], first, weights_of[row], weight)
                    if s == passes - 1:
                        rows[kept], rows[kept + u64(1)] = bits, row
                        kept += u64(2 * (row < reaching))
                if IN_LANES:
                    store_lanes(sums[n, s, first:], total)
                if s == passes - 1:
                    ends[n, 1] = kept


def add_row(sums, first, indexed_weights, weight):
    """Add one tile of a dense row, for any terms. LLVM vectorises this where it can."""
    for lane in range(u64(LANES)):
        if indexed_weights[lane] > 0:
            for s, term in enumerate(terms(f64(indexed_weights[lane]), weight, 0.0, 0.0, 0.0)):
                sums[s, first + lane] += term


def offer(word, sums, totals, indexed_ids, indexed_totals, flags, offset, own_row, shortlists):
    """Score the streamed word with each indexed word, and add the pairs that may be in a top k to the shortlists."""
    k, scores, words, counts, floors = shortlists
    for start in range(0, len(indexed_ids), STRETCH):
        size = min(STRETCH, len(indexed_ids) - start)
        flag_good(sums, indexed_totals, u64(start), totals, floors[offset:], floors[own_row], flags, size)
        for eighth in range(-(-size // 8)):
            marked = load_eight(flags, 8 * eighth)
            while marked:
                bit = trailing_zeros(marked)
                marked &= marked - u64(1)
                i, for_indexed = start + 8 * eighth + np.int64(bit >> u64(3)), not bit & u64(1)
                score = formula(for_indexed, sums, indexed_totals, u64(i), totals)
                if i < len(indexed_ids) and indexed_ids[i] != word and score < np.inf:
                    row, candidate = (offset + i, word) if for_indexed else (own_row, indexed_ids[i])
                    append(row, score, candidate, k, scores, words, counts, floors)


def flag_good(sums, indexed_totals, start, totals, floors, floor, flags, size):
    """Flag pairs that beat a shortlist's lowest score: 1 for the indexed word's list, 2 for the streamed word's."""
    for n in range(u64(-(-size // LANES) * LANES)):
        i, shares, flag = start + n, SUMS == 0, 0
        for s in range(SUMS):
            shares |= sums[s, i] != 0
        if INDEXED_SEEK:
            flag |= formula(True, sums, indexed_totals, i, totals) > floors[i]
        if STREAMED_SEEK:
            flag |= 2 * (formula(False, sums, indexed_totals, i, totals) > floor)
        flags[n] = flag * shares
