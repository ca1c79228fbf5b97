"""An external sort of tuples by word, link and context, which sums repeats.

Each batch is sorted by word alone and spilled as a run. Once every word is known, the words are cut into
ranges that fit in memory, and each range is gathered from the runs and sorted in full.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_arrow, to_dictionary, to_numpy
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.tuples.order import cut, group_starts, order_by
from dsmstore.tuples.spill import Spilled
from dsmstore.tuples.vocabulary import Vocabulary, places

ROW = np.dtype([("link", np.int32), ("context", np.int32), ("weight", np.float64)])
PART_ROWS = 1 << 19
MOST_PARTS = 256  # every part visits every run, so beyond this the parts grow instead
WORKING_BYTES_PER_ROW = 150
# Runs stay in memory, up to a size, where the limit leaves room beside the work on the batches.
MOST_HELD_BYTES, WORKING_BYTES = 2_500_000_000, 1_500_000_000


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


class _Batch(NamedTuple):
    """Sorted by word, but still numbered by its own dictionaries."""

    dictionaries: list[pa.Array]
    sizes: Array
    rows: Array


class _Run(NamedTuple):
    words: Array
    starts: Array
    rows: Spilled


def sort_tuples(batches: Iterable[TupleBatch], scratch: Callable[[], Path], resources: Resources) -> SortedTuples:
    vocabularies = [Vocabulary() for _ in range(3)]
    presorted = resources.map(_sort_by_word, (batch for batch in batches if len(batch.weight)))

    def spill(job: tuple[tuple[_Batch, Array, Array, Array], bool]) -> _Run:
        (batch, words, links, contexts), held = job
        batch.rows["link"] = links.take(batch.rows["link"])
        batch.rows["context"] = contexts.take(batch.rows["context"])
        starts = np.append(0, np.cumsum(batch.sizes)).astype(np.int32)
        return _Run(words.copy(), starts, Spilled.held(batch.rows) if held else Spilled.create(scratch(), batch.rows))

    def jobs() -> Iterator[tuple[tuple[_Batch, Array, Array, Array], bool]]:
        room = min(MOST_HELD_BYTES, resources.memory - WORKING_BYTES)
        for numbered in _numbered(presorted, vocabularies, resources):
            room -= numbered[0].rows.nbytes
            yield numbered, room >= 0

    runs = list(resources.map(spill, jobs()))
    (words, word_ids), (links, link_ids), (contexts, context_ids) = (v.in_order() for v in vocabularies)
    runs = [run._replace(words=word_ids.take(run.words)) for run in runs]
    sizes = np.zeros(len(words), np.int64)
    for run in runs:
        np.add.at(sizes, run.words, np.diff(run.starts).astype(np.int64))
    given = int(sizes.sum())
    most = resources.batch(WORKING_BYTES_PER_ROW, max(PART_ROWS, given // MOST_PARTS))

    def merge(span: tuple[int, int]) -> tuple[Part, bool, int]:
        word, rows, pieces = np.zeros(0, np.int32), np.zeros(0, ROW), []
        for more_words, piece in _gather(runs, span, most):
            pieces.append(piece)
            more = piece.read()
            more["link"], more["context"] = link_ids.take(more["link"]), context_ids.take(more["context"])
            if len(rows):
                more_words, more = np.concatenate([word, more_words]), np.concatenate([rows, more])
            word, rows = _summed(more_words, more)
        edges = np.searchsorted(word, np.arange(span[0], span[1] + 1, dtype=np.int32))
        part = Part(span[0], np.diff(edges), Spilled.join(ROW, pieces).overwrite(rows))
        return part, bool((rows["weight"] == np.rint(rows["weight"])).all()), int(sizes[slice(*span)].sum())

    parts, whole = [], True
    with task("Sorting", given) as advance:
        for part, is_whole, done in resources.map(merge, cut(sizes, most)):
            parts.append(part)
            whole &= is_whole
            advance(done)
    return SortedTuples(words, links, contexts, parts, given, whole)


def _sort_by_word(batch: TupleBatch) -> _Batch:
    word, link, context = (to_dictionary(to_numpy(column.indices), column.dictionary) for column in batch[:3])
    place = places(word.dictionary)
    keys = place.take(to_numpy(word.indices))
    rows = np.empty(len(keys), ROW)
    rows["link"], rows["context"], rows["weight"] = (to_numpy(link.indices), to_numpy(context.indices), batch.weight)
    words = word.dictionary.take(to_arrow(order_by(place)))
    return _Batch([words, link.dictionary, context.dictionary], np.bincount(keys), rows.take(order_by(keys)))


def _numbered(
    batches: Iterator[_Batch], vocabularies: list[Vocabulary], resources: Resources
) -> Iterator[tuple[_Batch, Array, Array, Array]]:
    """Each batch with the lasting numbers of its texts.

    Batches wait until they bring several times as many texts as are known, which keeps the time linear in the input.
    """
    waiting: list[_Batch] = []

    def number() -> Iterator[tuple[_Batch, Array, Array, Array]]:
        words, links, contexts = (
            vocabulary.add([batch.dictionaries[column] for batch in waiting])
            for column, vocabulary in enumerate(vocabularies)
        )
        return zip(waiting, words, links, contexts, strict=True)

    for batch in batches:
        waiting.append(batch)
        texts = sum(len(dictionary) for batch in waiting for dictionary in batch.dictionaries)
        full = sum(batch.rows.nbytes for batch in waiting) > resources.memory // 8
        if full or texts >= 4 * sum(len(vocabulary.texts) for vocabulary in vocabularies):
            yield from number()
            waiting = []
    yield from number()


def _gather(runs: list[_Run], span: tuple[int, int], most: int) -> Iterator[tuple[Array, Spilled]]:
    """The words and rows of a range of words: at once, unless one word has more rows than fit."""
    bounds = np.array(span, np.int32)
    edges = [np.searchsorted(run.words, bounds).tolist() for run in runs]
    found = [(run, low, high) for run, (low, high) in zip(runs, edges, strict=True) if low < high]
    for start, stop in cut(np.array([run.starts[high] - run.starts[low] for run, low, high in found], np.int64), most):
        some = found[start:stop]
        words = np.concatenate([run.words[low:high] for run, low, high in some])
        sizes = np.concatenate([run.starts[low + 1 : high + 1] - run.starts[low:high] for run, low, high in some])
        pieces = (run.rows.slice(int(run.starts[low]), int(run.starts[high])) for run, low, high in some)
        yield np.repeat(words, sizes), Spilled.join(ROW, pieces)


def _summed(words: Array, rows: Array) -> tuple[Array, Array]:
    order = order_by(words, rows["link"], rows["context"])
    words, rows = words.take(order), rows.take(order)
    starts = group_starts(words, rows["link"], rows["context"])
    if len(starts) < len(rows):
        weights = np.add.reduceat(rows["weight"], starts)
        words, rows = words.take(starts), rows.take(starts)
        rows["weight"] = weights
    return words, rows
