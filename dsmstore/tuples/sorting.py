"""An external sort of tuples by word, link and context, which sums repeats.

It is a distribution sort. Each batch is numbered, and set aside as a run. Once every word is known, the words are
cut into parts that fit in memory, the runs are dealt out to the parts, and each part is sorted where it lies.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.tuples.order import cut, order_by
from dsmstore.tuples.rows import KERNELS, ROW, counted, ids, keys, renumbered, weights
from dsmstore.tuples.spill import Spilled
from dsmstore.tuples.vocabulary import Vocabulary

PART_ROWS = 1 << 19
MOST_PARTS = 512  # every run visits every part, so beyond this the parts grow instead
WORKING_BYTES_PER_ROW = 150
RUN = np.dtype(np.int32)  # a run is its words, its links, its contexts, and the halves of its weights
# Sorted rows stay in memory, up to a size, where the limit leaves room beside the work on the batches.
MOST_HELD_BYTES, WORKING_BYTES = 2_500_000_000, 1_000_000_000


class Part(NamedTuple):
    """All the tuples of some consecutive words."""

    first_word: int
    sizes: Array  # how many rows each word has
    rows: Spilled

    def words(self) -> Array:
        return np.repeat(np.arange(self.first_word, self.first_word + len(self.sizes), dtype=np.int32), self.sizes)


@dataclass(frozen=True)
class SortedTuples:
    """Distinct tuples in order. An id is a place in `words`, `links` or `contexts`, which are sorted."""

    words: pa.Array
    links: pa.Array
    contexts: pa.Array
    parts: list[Part]
    given: int  # rows before repeats were summed
    whole: bool  # whether every weight is a whole number

    def __len__(self) -> int:
        return sum(len(part.rows) for part in self.parts)


def sort_tuples(batches: Iterable[TupleBatch], scratch: Callable[[], Path], resources: Resources) -> SortedTuples:
    runs = _Runs(scratch)
    for batch in batches:
        runs.add(batch)
    (words, word_ids), (links, link_ids), (contexts, context_ids) = (v.in_order() for v in runs.vocabularies)
    sizes = np.zeros(len(words), np.int64)
    sizes[word_ids] = runs.sizes[: len(words)]
    given = int(sizes.sum())

    # A key is a word's place in its part, then the link, then the context. So a part has only so many words.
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
        summed, distinct = _summed(place, most), np.zeros(stop - first, np.int64)
        whole = kernel(KERNELS, "unpack")(keys(summed), weights(summed), link_bits, context_bits, ids(summed), distinct)
        return Part(first, distinct, place.overwrite(summed)), bool(whole)

    results = []
    with task("Sorting", 2 * given) as advance:
        filled = starts[:-1].copy()  # runs are dealt in order, so repeats are summed in the order in which they came
        for dealt, counts in resources.map(lambda run: _dealt(run, packing, len(spans)), runs.runs):
            rows.scatter(dealt, filled, counts)
            filled += counts
            advance(len(dealt))
        for result, size in zip(resources.map(sort, list(range(len(spans)))), np.diff(starts).tolist(), strict=True):
            results.append(result)
            advance(size)
    return SortedTuples(words, links, contexts, [part for part, _ in results], given, all(w for _, w in results))


class _Runs:
    """The batches so far, numbered by `vocabularies`, and in `sizes` how many rows each word has."""

    def __init__(self, scratch: Callable[[], Path]) -> None:
        self._scratch = scratch
        self.runs: list[list[Spilled]] = []
        self.vocabularies, self.sizes = [Vocabulary() for _ in range(3)], np.zeros(0, np.int64)

    def add(self, batch: TupleBatch) -> None:
        if not len(batch.weight):
            return
        columns = []
        for column, vocabulary in zip(batch[:3], self.vocabularies, strict=True):
            indices = to_numpy(column.indices).astype(np.int32, copy=False).reshape(-1, 1)
            counts = counted(indices, 0, len(column.dictionary))
            used, numbers = np.flatnonzero(counts), np.zeros(len(counts), np.int32)
            texts = column.dictionary if len(used) == len(counts) else column.dictionary.take(to_arrow(used))
            (numbers[used],) = vocabulary.add([texts])
            columns.append(renumbered(numbers, indices, 0))
            if vocabulary is self.vocabularies[0]:
                if len(vocabulary) > len(self.sizes):
                    self.sizes = np.append(self.sizes, np.zeros(len(vocabulary), np.int64))
                np.add.at(self.sizes, numbers[used], counts[used].astype(np.int64))
        columns.append(np.ascontiguousarray(batch.weight, np.float64).view(np.int64))
        self.runs.append([Spilled.create(self._scratch(), column) for column in columns])


def _dealt(run: list[Spilled], packing: tuple[Array, ...], parts: int) -> tuple[Array, Array]:
    """A run's rows with their keys, in the order of their parts, and how many each part has."""
    rows, ends = np.empty(len(run[0]), ROW), np.zeros(parts, np.int64)
    kernel(KERNELS, "distribute")(*(column.read() for column in run), *packing, ends, keys(rows))
    for column in run:
        column.delete()
    return rows, np.diff(ends, prepend=0)


def _summed(place: Spilled, most: int) -> Array:
    """A part's distinct rows in order. A word with very many is taken in pieces, since most may be repeats."""
    summed, done = np.zeros(0, ROW), 0
    while done < len(place):
        rows = place.slice(done, done := done + max(most, len(summed))).read()
        rows = np.concatenate([keys(summed), keys(rows)]) if len(summed) else keys(rows)
        order, summed = order_by(rows[:, 0].copy()), np.empty(len(rows), ROW)
        summed = summed[: kernel(KERNELS, "sum_repeats")(order, rows, weights(rows), keys(summed), weights(summed))]
    return summed
