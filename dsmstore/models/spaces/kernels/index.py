"""Laying out an inverted index, and finding features in it. `models.spaces.postings` describes the arrays."""
# mypy: ignore-errors

import numpy as np

from dsmstore.engines.intrinsics import count_ones, prefetch
from dsmstore.engines.widths import LANES
from dsmstore.models.spaces.layout import AHEAD, DENSE_SPEED, KEY, MARK_BITS, ROW, SCRAMBLER, START

u64 = np.uint64


def key_of(feature, bits):
    """Another number of as many bits for each feature, such that the top bits are evenly spread."""
    return u64(feature) * (u64(SCRAMBLER) >> u64(64 - bits) | u64(1)) & (u64(1) << u64(bits)) - u64(1)


def key_bits(features):
    return 8 * features.itemsize - 1


def scramble(features):
    for at in range(len(features)):
        features[at] = key_of(features[at], key_bits(features))
    return 0


def count_tiles(edges, posted, tiles):
    """For each list, the number of leading tiles that saves most time as a dense row. Gives the postings left."""
    left = edges[-1]
    for n in range(len(tiles)):
        start, most, moved = edges[n], 0, 0
        if (edges[n + 1] - start) * DENSE_SPEED > LANES:
            for at in range(start, edges[n + 1]):
                covering = posted[at] // LANES + 1
                saved = (at + 1 - start) * DENSE_SPEED - covering * LANES
                if saved > most:
                    most, moved, tiles[n] = saved, at + 1 - start, covering
        left -= moved
    return left


def lay_out(
    keys, edges, words, word_weights, word_ranks, tiles, next_rows, common_from,
    tiers, buckets, entries, posted, weights, ranks, tile_edges, dense,
):  # fmt: skip
    """Fill the index from postings that are sorted by key. `next_rows` has a free row for each number of tiles."""
    entry = filled = 0
    for tier in range(len(tiers)):
        for n in range(len(tiles)):
            if (edges[n + 1] - edges[n] >= common_from) != (tier == 0):
                continue
            bucket, bit = place_of(u64(keys[edges[n]]), (tiers[tier, 0], tiers[tier, 1]))
            buckets[bucket] = (buckets[bucket] or u64(entry) << u64(32)) | bit
            row = next_rows[tiles[n]]
            next_rows[tiles[n]] += tiles[n] > 0
            entries[entry, KEY], entries[entry, START], entries[entry, ROW] = keys[edges[n]], filled, row
            entry += 1
            for at in range(edges[n], edges[n + 1]):
                if words[at] < LANES * np.int64(tiles[n]):
                    dense[tile_edges[words[at] // LANES] + row, words[at] % LANES] = word_weights[at]
                    continue
                posted[filled], weights[filled] = words[at], word_weights[at]
                if len(ranks):
                    ranks[filled] = word_ranks[at]
                filled += 1
        # No key is larger, so a scan stops here.
        entries[entry, KEY] = (u64(1) << u64(key_bits(keys))) - u64(1)
        entries[entry, START], entries[entry, ROW] = filled, tile_edges[1]
        entry += 1
    entries[entry, START] = filled
    return 0


def place_of(key, tier):
    """A key's bucket, and its mark in that."""
    mark = key >> u64(tier[1])
    return u64(tier[0]) + (mark >> u64(MARK_BITS)), u64(1) << (mark & u64((1 << MARK_BITS) - 1))


def look_up(features, tier, buckets, entries, positions, starts, stops, rows):
    """Write the position, the span of postings and the dense row of each feature that the tier has. Gives their number.

    Marks rule most others out, and tell where an entry is. The loops are short and have no branch, so that
    the processor waits for many loads at once. `starts` and `stops` hold what one loop leaves for the next.
    """
    bits, likely, count = key_bits(features), u64(0), u64(0)
    for at in range(u64(len(features))):
        starts[at], stops[at] = place_of(key_of(features[at], bits), tier)
    for at in range(u64(len(features))):
        rows[at] = buckets[starts[at]] & stops[at]
    for at in range(u64(len(features))):
        positions[likely] = at
        likely += u64(rows[at] != 0)
    for n in range(likely):
        bucket, mark = buckets[starts[positions[n]]], u64(stops[positions[n]])
        starts[n] = (bucket >> u64(32)) + count_ones(bucket & mark - u64(1))
    for n in range(likely):
        prefetch(entries[starts[min(n + u64(2 * AHEAD), likely - u64(1))]])
        at, entry = positions[n], u64(starts[n])
        key = np.int64(key_of(features[at], bits))
        entry += u64(entries[entry, KEY] < key)  # keys may share a mark
        while entries[entry, KEY] < key:
            entry += u64(1)
        positions[count], rows[count] = at, entries[entry, ROW]
        starts[count], stops[count] = entries[entry, START], entries[entry + u64(1), START]
        count += u64(entries[entry, KEY] == key)
    return np.int64(count)
