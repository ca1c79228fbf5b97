"""The first pass of the sort: each batch's texts are replaced by numbers, and it is written to disk as a run."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.hashing import hashes_of
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.resources import Resources
from dsmstore.storage.sorting.rows import counted, renumbered
from dsmstore.storage.sorting.spill import Spilled
from dsmstore.storage.sorting.vocabulary import Vocabulary

# The measured memory that a commit needs for each distinct word, link and context, and for each byte of their text.
BYTES_PER_TEXT, BYTES_PER_BYTE = (160, 250, 50), (28, 5, 4)
SAMPLED = 64  # to estimate a vocabulary that does not fit, one text in this many is counted


class Runs(NamedTuple):
    runs: list[list[Spilled]]  # the numbers of each batch's words, links and contexts, and the bits of its weights
    texts: list[tuple[pa.Array, Array]]  # for those three, the sorted texts and each number's place among them
    sizes: Array  # how many rows each of the sorted words has


class _Column(NamedTuple):
    indices: Array  # each row's entry of the dictionary
    numbers: Array  # each entry's number in the whole vocabulary, if any row uses it
    counts: Array  # how many rows use each entry


def set_aside(batches: Iterable[TupleBatch], scratch: Callable[[], Path], resources: Resources) -> Runs:
    vocabularies, sizes = [Vocabulary() for _ in range(3)], np.zeros(0, np.int64)

    def numbered() -> Iterator[tuple[list[_Column], Array]]:
        nonlocal sizes
        for batch in (rest := (batch for batch in batches if len(batch.weight))):
            columns = list(map(_numbered, batch[:3], vocabularies))
            if len(vocabularies[0]) > len(sizes):
                sizes = np.append(sizes, np.zeros(len(vocabularies[0]), np.int64))
            np.add.at(sizes, columns[0].numbers, columns[0].counts.astype(np.int64))
            if _bytes_needed(vocabularies).sum() > resources.memory:
                _refuse(vocabularies, rest, resources)
            yield columns, np.ascontiguousarray(batch.weight, np.float64)

    def spill(batch: tuple[list[_Column], Array]) -> list[Spilled]:
        columns = [renumbered(column.numbers, column.indices, 0) for column in batch[0]]
        return [Spilled.create(scratch(), column) for column in (*columns, batch[1].view(np.int64))]

    runs = list(resources.map(spill, numbered()))
    texts = [vocabulary.in_order() for vocabulary in vocabularies]
    in_order = np.zeros(len(vocabularies[0]), np.int64)
    in_order[texts[0][1]] = sizes[: len(in_order)]
    return Runs(runs, texts, in_order)


def _numbered(column: pa.DictionaryArray, vocabulary: Vocabulary) -> _Column:
    indices = to_numpy(column.indices).astype(np.int32, copy=False).reshape(-1, 1)
    counts = counted(indices, 0, len(column.dictionary))
    used, numbers = np.flatnonzero(counts), np.zeros(len(counts), np.int32)
    texts = column.dictionary if len(used) == len(counts) else column.dictionary.take(to_arrow(used))
    (numbers[used],) = vocabulary.add([texts])
    return _Column(indices, numbers, counts)


def _bytes_needed(vocabularies: list[Vocabulary]) -> Array:
    costs = zip(vocabularies, BYTES_PER_TEXT, BYTES_PER_BYTE, strict=True)
    return np.array([each * len(vocabulary) + per_byte * vocabulary.size for vocabulary, each, per_byte in costs])


def _refuse(vocabularies: list[Vocabulary], rest: Iterator[TupleBatch], resources: Resources) -> None:
    """Raise the error that the vocabulary does not fit in memory.

    The unread batches are sampled first, so that the message can name a limit that is high enough.
    """
    samples = [Vocabulary() for _ in vocabularies]

    def sample(columns: Iterable[pa.Array]) -> None:
        for kept, texts in zip(samples, columns, strict=True):
            kept.add([texts.filter(to_arrow(hashes_of(texts) * np.uint64(0x9E3779B97F4A7C15) < 2**64 // SAMPLED))])

    sample(vocabulary.texts for vocabulary in vocabularies)
    for batch in rest:
        sample(column.dictionary for column in batch[:3])
    errors = np.array([max(1, len(kept)) ** -0.5 for kept in samples])  # the relative standard error of a count
    needed = max(_bytes_needed(vocabularies).sum(), SAMPLED * _bytes_needed(samples) @ (1 + 4 * errors))
    resources.require(
        int(needed), f"A vocabulary of about {SAMPLED * sum(map(len, samples)):,} words, links and contexts"
    )
