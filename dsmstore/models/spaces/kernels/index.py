"""Laying out an inverted index, and finding features in it. `models.spaces.postings` describes the arrays."""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.intrinsics import array_at, count_ones, prefetch
from dsmstore.engines.widths import LANES
from dsmstore.models.spaces.layout import (
    AHEAD,
    COMMON,
    DENSE_SPEED,
    KEY,
    MARK_BITS,
    RARE,
    ROW,
    SCRAMBLER,
    START,
    WEIGHT,
    WORD,
)

u64 = np.uint64


def key_of(feature, bits):
    """Scramble a feature id, one to one, into a key of as many bits whose top bits are evenly spread."""
    return u64(feature) * (u64(SCRAMBLER) >> u64(64 - bits) | u64(1)) & (u64(1) << u64(bits)) - u64(1)


def key_bits(features):
    return 8 * features.itemsize - 1


def scramble(features):
    for at in range(len(features)):
        features[at] = key_of(features[at], key_bits(features))
    return 0


def mark_of(key, bits, first_mark, marks):
    """Return the first bit of the index's bitmap that a key's entries may use. It never falls as the key rises."""
    return u64(first_mark) + ((u64(key) >> u64(bits - 31)) * u64(marks) >> u64(31))


def bucket_of(mark):
    return u64(mark) >> u64(MARK_BITS)


def bit_of(mark):
    return u64(1) << (u64(mark) & u64((1 << MARK_BITS) - 1))


def field(entry, name):
    """The place of an entry's field in the flat array of entries."""
    return u64(3) * u64(entry) + u64(name)


def count_tiles(edges, posted, common_from, piece, tiles):
    """For each posting list, choose how many leading blocks of words (tiles) are faster to store as a dense row.

    Return how many pieces the remaining postings of the common features take.
    """
    pieces = 0
    for n in range(len(tiles)):
        start, most, moved = edges[n], 0, 0
        if (edges[n + 1] - start) * DENSE_SPEED > LANES:
            for at in range(start, edges[n + 1]):
                covering = posted[at] // LANES + 1
                saved = (at + 1 - start) * DENSE_SPEED - covering * LANES
                if saved > most:
                    most, moved, tiles[n] = saved, at + 1 - start, covering
        pieces += (edges[n + 1] - start - moved + piece - 1) // max(1, piece) * (edges[n + 1] - start >= common_from)
    return pieces


def lay_out(
    keys, edges, words, word_weights, word_ranks, tiles, next_rows, common_from, spare, piece,
    tiers, buckets, entries, pieces, tile_edges, dense,
):  # fmt: skip
    """Fill the index from postings that are sorted by key. `next_rows` has a free row for each number of tiles."""
    entry = filled = 0
    for tier in range(len(tiers)):
        mark = u64(0)
        for n in range(len(tiles)):
            start, stop = edges[n], edges[n + 1]
            if (stop - start >= common_from) != (tier == COMMON):
                continue
            # Each entry takes the first free mark from its key's on, so counting the marks before that finds it.
            mark = max(mark, mark_of(keys[start], key_bits(keys), tiers[tier, 0], tiers[tier, 1]))
            for at in range(start, stop if tier == RARE else start + 1):
                buckets[bucket_of(mark)] = (buckets[bucket_of(mark)] or u64(entry) << u64(32)) | bit_of(mark)
                entries[field(entry, KEY)], entries[field(entry, WORD)] = keys[at], words[at]
                entries[field(entry, WEIGHT)] = np.float32(word_weights[at]).view(np.uint32)
                entry, mark = entry + 1, mark + u64(1)
            if tier == RARE:
                continue
            row = next_rows[tiles[n]]
            next_rows[tiles[n]] += tiles[n] > 0
            entries[field(entry - 1, START)], entries[field(entry - 1, ROW)] = filled, row
            while start < stop and words[start] < LANES * np.int64(tiles[n]):
                dense[tile_edges[words[start] // LANES] + row, words[start] % LANES] = word_weights[start]
                start += 1
            while start < stop:
                fill_piece(pieces[filled], piece, words[start:stop], word_weights[start:], spare)
                if len(word_ranks):
                    pieces[filled, -1] = word_ranks[start]
                start, filled = start + piece, filled + 1
        # The last entry of a tier is larger than any key, so a scan stops there.
        entries[field(entry, KEY)], entries[field(entry, START)] = u64(1) << u64(key_bits(keys)), filled
        entry += 1
    return 0


def fill_piece(cells, piece, words, weights, spare):
    """Write one fixed-size piece of a posting list, padded with dummy words from `spare` on, which nobody reads."""
    floats = array_at(cells.ctypes.data, (piece,), np.float32)
    halves = array_at(cells.ctypes.data, (3 * piece,), np.uint16)
    for step in range(piece):
        floats[step] = weights[step] if step < len(words) else np.float32(1)
        halves[2 * piece + step] = np.int64(words[step]) if step < len(words) else spare + step


def look_up(features, tier, buckets, entries, positions, skipped, found):
    """Write the position and the first entry of each of the features that a tier has, in order. Return their number.

    The first `skipped` of `positions` are features that an earlier tier had.
    Whether a feature is there is too random to branch on, so each loop writes anyway and only counts what it keeps.
    The loops are short, so that the processor waits for many loads at once.
    """
    bits, first_mark, tier_marks, likely, count = key_bits(features), tier[0], tier[1], u64(0), u64(0)
    for at in range(u64(len(features))):
        found[at] = mark_of(key_of(features[at], bits), bits, first_mark, tier_marks)
    for n in range(skipped):
        found[positions[n]] = 0  # the first bucket has no marks
    for at in range(u64(len(features))):
        positions[at] = buckets[bucket_of(found[at])] & bit_of(found[at])
    for at in range(u64(len(features))):
        is_marked = u64(positions[at] != 0)
        positions[likely] = at
        likely += is_marked
    for n in range(likely):
        mark = found[positions[n]]
        bucket = buckets[bucket_of(mark)]
        found[n] = (bucket >> u64(32)) + count_ones(bucket & bit_of(mark) - u64(1))
    for n in range(min(likely, u64(2 * AHEAD))):
        prefetch(entries[field(found[n], KEY) :])
    for n in range(likely):
        ahead = found[min(n + u64(2 * AHEAD), likely - u64(1))]
        prefetch(entries[field(ahead, KEY) :])
        prefetch(entries[field(ahead + u64(2), KEY) :])
        at, entry = positions[n], u64(found[n])
        key = key_of(features[at], bits)
        entry += u64(entries[field(entry, KEY)] < key)  # an earlier key may have taken the mark
        while entries[field(entry, KEY)] < key:
            entry += u64(1)
        positions[count], found[count] = at, entry
        count += u64(entries[field(entry, KEY)] == key)
    return count
