"""The search: the overlap sums of each streamed word with every indexed word, of which the best are kept."""
# mypy: ignore-errors

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmstore.engines.intrinsics import prefetch
from dsmstore.engines.simd import load_eight, load_lanes, store_lanes, where_positive
from dsmstore.engines.widths import LANES
from dsmstore.models.spaces.layout import AHEAD

from .bound import IN_LANES, INDEXED_SEEK, RANKED, STREAMED_SEEK, SUMS, add_term, formula, terms
from .index import look_up
from .shortlists import append

STRETCH = 512  # words that are tested against one floor
LINE = 16  # floats in a cache line

u64, f64 = np.uint64, np.float64


def search(
    ids, spans, features, weights, totals, indexed_totals,
    indexed_ids, tiers, buckets, entries, posted, posted_weights, posted_ranks, tile_edges, dense,
    found, rows, ends, widths, sums, flags, row_of, k, scores, words, counts, floors,
):  # fmt: skip
    """This is the textbook row-by-row sparse product. It is fast because a batch of streamed words goes through
    one part of the index at a time, which stays in the cache, and because dense rows are added in registers.
    """
    offset = row_of[indexed_ids[0]] if INDEXED_SEEK else 0  # the shortlists of indexed words follow each other
    for first in range(0, len(ids), max(1, len(sums))):
        batch = min(len(sums), len(ids) - first)
        for tier in range(len(tiers)):
            end, place = 0, (tiers[tier, 0], tiers[tier, 1])
            for n in range(batch):
                start, stop = spans[first + n, 0], spans[first + n, 1] if tiers[tier, 2] else spans[first + n, 0]
                count = look_up(features[start:stop], place, buckets, entries, found[0], found[1], found[2], found[3])
                if tier == 0:  # only it has dense rows
                    widths[n] = partners(row_of[ids[first + n]] - offset, len(indexed_ids))
                    clear(sums[n], widths[n])
                    ends[n, 0], end = end, end + list_rows(found[0, :count], found[3], start, tile_edges[1], rows[end:])
                    ends[n, 1] = end
                lists = found[0, :count], found[1], found[2]
                add_lists(lists, tier == 0, weights[start:], posted, posted_weights, posted_ranks, widths[n], sums[n])
        if not RANKED:
            add_dense(rows, ends, widths[:batch], weights, tile_edges, dense, sums)
        for n in range(batch):
            word, others, shortlists = ids[first + n], indexed_ids[: widths[n]], (k, scores, words, counts, floors)
            offer(word, sums[n], totals[:, word], others, indexed_totals, flags, offset, row_of[word], shortlists)
    return 0


def partners(place, indexed):
    """How many of the indexed words a streamed word meets. Where both seek, only those before it."""
    return min(place, indexed) if INDEXED_SEEK and STREAMED_SEEK else indexed


def clear(sums, width):
    for s in range(len(sums)):
        for i in range(u64(-(-width // LANES) * LANES)):
            sums[s, i] = 0.0


def add_lists(lists, are_long, weights, posted, posted_weights, posted_ranks, width, sums):
    positions, starts, stops = lists
    for n in range(u64(len(positions))):
        # Waiting for memory takes longer than the adding, so a later list is sent for.
        ahead = u64(starts[min(n + u64(AHEAD), u64(len(positions) - 1))])
        prefetch(posted[ahead:])
        prefetch(posted_weights[ahead:])
        if are_long:
            prefetch(posted_weights[ahead + u64(LINE) :])
            prefetch(posted_weights[ahead + u64(2 * LINE) :])
            prefetch(posted[ahead + u64(2 * LINE) :])
        weight, rank = f64(weights[positions[n]]), f64(positions[n] + 1)
        for at in range(u64(starts[n]), u64(stops[n])):
            i, indexed_rank, shared = posted[at], 0.0, 0.0
            if INDEXED_SEEK and STREAMED_SEEK and i >= width:
                break
            if RANKED:
                sums[SUMS, i] += 1.0
                indexed_rank, shared = f64(posted_ranks[at]), sums[SUMS, i]
            added = terms(f64(posted_weights[at]), weight, indexed_rank, rank, shared)
            for s in range(SUMS):
                sums[s, i] += added[s]


def list_rows(positions, found_rows, start, dense_rows, rows):
    """Write (position, row) for those features that have a dense row, and give their number."""
    count = u64(0)
    for n in range(u64(len(positions))):
        rows[count, 0], rows[count, 1] = start + positions[n], found_rows[n]
        count += u64(found_rows[n] < dense_rows)
    return np.int64(count)


def add_dense(rows, ends, widths, weights, tile_edges, dense, sums):
    """A tile stays in the cache for the whole batch. Rows that do not reach the next one are dropped."""
    for tile in range(len(tile_edges) - 2):
        weights_of, reaching = dense[tile_edges[tile] :], tile_edges[tile + 2] - tile_edges[tile + 1]
        for n in range(len(widths)):
            start, stop = u64(ends[n, 0]), u64(ends[n, 1])
            if start == stop or tile * LANES >= widths[n]:
                continue
            if not IN_LANES:
                ends[n, 1] = start + add_tile(rows[start:stop], weights, weights_of, reaching, sums[n], tile * LANES)
                continue
            for s in range(SUMS):
                total, kept = load_lanes(sums[n, s, tile * LANES :]), start
                for at in range(start, stop):
                    ahead = weights_of[rows[min(at + u64(AHEAD), stop - u64(1)), 1]]
                    for line in range(LANES // LINE):
                        prefetch(ahead[u64(line * LINE) :])
                    position, row = rows[at, 0], rows[at, 1]
                    added = add_term(s, total, load_lanes(weights_of[row]), f64(weights[position]))
                    total = where_positive(weights_of[row], added, total)
                    if s == SUMS - 1:
                        rows[kept, 0], rows[kept, 1] = position, row
                        kept += u64(row < reaching)
                store_lanes(sums[n, s, tile * LANES :], total)
                if s == SUMS - 1:
                    ends[n, 1] = kept


def add_tile(rows, weights, weights_of, reaching, sums, first):
    """The inner loops of `add_dense` for any terms, which LLVM vectorises where it can. Return the rows left."""
    kept = u64(0)
    for at in range(u64(len(rows))):
        ahead = weights_of[rows[min(at + u64(AHEAD), u64(len(rows) - 1)), 1]]
        for line in range(LANES // LINE):
            prefetch(ahead[u64(line * LINE) :])
        position, row = rows[at, 0], rows[at, 1]
        weight = f64(weights[position])
        for lane in range(u64(LANES)):
            if weights_of[row, lane] > 0:
                for s, term in enumerate(terms(f64(weights_of[row, lane]), weight, 0.0, 0.0, 0.0)):
                    sums[s, u64(first) + lane] += term
        rows[kept, 0], rows[kept, 1] = position, row
        kept += u64(row < reaching)
    return kept


def offer(word, sums, totals, indexed_ids, indexed_totals, flags, offset, own_row, shortlists):
    """Shortlist each pair of the streamed word and an indexed one that may be among its term's best."""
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
    """Flag 1 where the streamed word is over an indexed word's floor, and 2 where it is the other way."""
    for n in range(u64(-(-size // LANES) * LANES)):
        i, shares, flag = start + n, SUMS == 0, 0
        for s in range(SUMS):
            shares |= sums[s, i] != 0
        if INDEXED_SEEK:
            flag |= formula(True, sums, indexed_totals, i, totals) > floors[i]
        if STREAMED_SEEK:
            flag |= 2 * (formula(False, sums, indexed_totals, i, totals) > floor)
        flags[n] = flag * shares
