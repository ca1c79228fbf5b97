"""An external sort of tuples by word, link and context, which sums repeats.

It is a distribution sort. Each batch is first written to disk as a run of numbers. Once every word is known, the words
are split into parts that fit in memory. The rows of each run are sent to their parts, and each part is sorted.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import cut, order_by
from dsmstore.storage.sorting.rows import KERNELS, ROW, ids, keys, weights
from dsmstore.storage.sorting.runs import set_aside
from dsmstore.storage.sorting.spill import Spilled

PART_ROWS = 1 << 18
MOST_PARTS = 256  # each run is written to every part, so a larger input gets larger parts and not more
WORKING_BYTES_PER_ROW = 150
# Sorted rows stay in memory if they are within the first size, and the memory limit leaves the second size free.
MOST_HELD_BYTES, WORKING_BYTES = 2_500_000_000, 1_000_000_000


class Part(NamedTuple):
    """All the tuples of some consecutive words."""

    first_word: int
    sizes: Array  # how many rows each word has
    rows: Spilled

    def working_bytes(self) -> int:
        return WORKING_BYTES_PER_ROW * len(self.rows)

    def words(self) -> Array:
        return np.repeat(np.arange(self.first_word, self.first_word + len(self.sizes), dtype=np.int32), self.sizes)


@dataclass(frozen=True)
class SortedTuples:
    """Distinct tuples in order. An id is an index into `words`, `links` or `contexts`, which are sorted."""

    words: pa.Array
    links: pa.Array
    contexts: pa.Array
    parts: list[Part]
    given: int  # rows before repeats were summed
    whole: bool  # whether every weight is a whole number

    def __len__(self) -> int:
        return sum(len(part.rows) for part in self.parts)


def sort_tuples(batches: Iterable[TupleBatch], scratch: Callable[[], Path], resources: Resources) -> SortedTuples:
    runs, texts, sizes = set_aside(batches, scratch, resources)
    (words, word_ids), (links, link_ids), (contexts, context_ids) = texts
    given = int(sizes.sum())

    # A 63-bit key packs the word's index in its part, the link and the context, which limits the words of a part.
    link_bits, context_bits = len(links).bit_length(), len(contexts).bit_length()
    most = resources.batch(WORKING_BYTES_PER_ROW, max(PART_ROWS, given // MOST_PARTS))
    spans = cut(sizes, min(most, 1 << 63 - link_bits - context_bits))
    edges = np.array([0, *(stop for _, stop in spans)])
    parts = (np.searchsorted(edges, word_ids, "right") - 1).astype(np.int32)
    word_keys = (word_ids - edges.take(parts)) << link_bits + context_bits
    packing = parts, word_keys, link_ids.astype(np.int64) << context_bits, context_ids.astype(np.int64)

    is_held = given * ROW.itemsize <= min(MOST_HELD_BYTES, resources.memory - WORKING_BYTES)
    rows = Spilled.held(np.empty(given, ROW)) if is_held else Spilled.reserve(scratch(), ROW, given)
    starts = np.append(0, np.cumsum(sizes)).take(edges)

    def sort(number: int) -> tuple[Part, bool]:
        (first, stop), place = spans[number], rows.slice(*starts[number : number + 2].tolist())
        summed, distinct = _summed(place, most, resources), np.zeros(stop - first, np.int64)
        whole = kernel(KERNELS, "unpack")(keys(summed), weights(summed), link_bits, context_bits, ids(summed), distinct)
        return Part(first, distinct, place.overwrite(summed)), bool(whole)

    results = []
    with task("Sorting", 2 * given) as advance:
        dealt = resources.map(lambda run: _dealt(run, packing, len(spans)), runs)
        for done in resources.map(lambda job: rows.scatter(*job), _placed(dealt, starts[:-1])):
            advance(done)
        lengths = np.diff(starts).tolist()
        parts_sorted = resources.map(sort, list(range(len(spans))), lambda n: WORKING_BYTES_PER_ROW * lengths[n])
        for result, size in zip(parts_sorted, lengths, strict=True):
            results.append(result)
            advance(size)
    return SortedTuples(words, links, contexts, [part for part, _ in results], given, all(w for _, w in results))


def _dealt(run: list[Spilled], packing: tuple[Array, ...], parts: int) -> tuple[Array, Array]:
    """Return a run's rows with their sort keys, grouped by the part that each belongs to, and each part's size."""
    rows, ends = np.empty(len(run[0]), ROW), np.zeros(parts, np.int64)
    kernel(KERNELS, "distribute")(*(column.read() for column in run), *packing, ends, keys(rows))
    for column in run:
        column.delete()
    return rows, np.diff(ends, prepend=0)


def _placed(dealt: Iterator[tuple[Array, Array]], starts: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Yield each run with the offset at which its rows go in each part.

    Runs keep their order, so repeats are always summed in the same order, and give the same floats.
    """
    for rows, counts in dealt:
        yield rows, starts, counts
        starts = starts + counts


def _summed(place: Spilled, most: int, resources: Resources) -> Array:
    """Sort a part and sum its repeats. A very large part is read in pieces, since most of it may be repeats."""
    summed, done = np.zeros(0, ROW), 0
    while done < len(place):
        rows = place.slice(done, done := done + max(most, len(summed))).read()
        rows = np.concatenate([keys(summed), keys(rows)]) if len(summed) else keys(rows)
        order, summed = order_by(rows[:, 0].copy()), np.empty(len(rows), ROW)
        summed = summed[: kernel(KERNELS, "sum_repeats")(order, rows, weights(rows), keys(summed), weights(summed))]
        if len(summed) * WORKING_BYTES_PER_ROW > resources.memory:
            resources.require(len(place) * WORKING_BYTES_PER_ROW, f"A word with {len(place):,} rows")
    return summed
