"""Counting the words that occur near each other within a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import check_range, unknown_choice
from dsmstore.extraction.reader import Batch, Corpus
from dsmstore.extraction.tokenised import Part, Stored
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.sorting.order import cut, group_starts
from dsmstore.storage.sorting.sorting import WORKING_BYTES_PER_ROW

# The links of a context to the right of a word, and of one to its left.
DIRECTIONS = {"both": ("near", "near"), "split": ("right", "left"), "right": ("right", None), "left": (None, "left")}
BYTES_PER_PAIR = 50
# A pair of words is one 64-bit key, with the left word's id in the high half. Two bits say that the left or the right
# word is nested in a term. Such a word gets contexts, but is no context itself.
LEFT_NESTED, RIGHT_NESTED, ID = 1 << 62, 1 << 31, (1 << 30) - 1


@dataclass(frozen=True)
class Windows:
    size: int = 2
    direction: str = "both"
    min_count: int = 1
    skip_function_words: bool = False

    def __post_init__(self) -> None:
        if self.direction not in DIRECTIONS:
            raise unknown_choice("direction", self.direction, DIRECTIONS)
        check_range("--window", self.size, 1, 1000)
        check_range("--min-count", self.min_count, 1, 10**12)

    def count(self, corpus: Corpus, part: Part, resources: Resources) -> Iterator[TupleBatch]:
        """Yield the tuples of one source. Each pair of words is packed into one number, and sorting counts them."""
        kept = corpus.counts >= self.min_count
        if self.skip_function_words:
            kept &= ~corpus.language.listed(pc.utf8_lower(corpus.words), *FUNCTION_WORDS)
        most = resources.batch(BYTES_PER_PAIR, 1 << 25)

        def counted(job: tuple[list[Stored], range]) -> tuple[Array, Array]:
            batches = (_only(corpus.batch(stored), kept) for stored in job[0])
            keys = np.concatenate([some for batch in batches for some in self._keys(batch, job[1])])
            keys.sort()
            starts = group_starts(keys)
            return keys[starts], np.diff(starts, append=len(keys)).astype(np.float64)

        # A wide window is taken a few distances at a time, so that it needs no more memory than a narrow one.
        sizes = np.array([len(stored.forms) for stored in part.passages])
        reach, step = min(self.size, int(sizes.max())), max(1, min(self.size, most // int(sizes.max())))
        groups = cut(sizes, min(most // step, int(sizes.sum() // resources.threads + sizes.max())))
        distances = [range(first, min(first + step, reach + 1)) for first in range(1, reach + 1, step)]
        jobs = [(part.passages[start:stop], some) for start, stop in groups for some in distances]
        rows = resources.batch(WORKING_BYTES_PER_ROW, 1 << 21)
        with task("Counting windows", len(jobs)) as advance:
            for keys, counts in resources.map(counted, jobs):
                for start in range(0, len(keys), rows):
                    yield from self._tuples(corpus.words, keys[start : start + rows], counts[start : start + rows])
                advance(1)

    def _keys(self, batch: Batch, distances: range) -> Iterator[Array]:
        """Yield a key for each pair of words in one sentence that are one of these distances apart."""
        ids, nested, at = batch.ids.astype(np.int64), batch.nested_ids.astype(np.int64), batch.nested_at
        sentence = np.repeat(np.arange(len(batch.starts), dtype=np.int32)[:-1], np.diff(batch.starts))
        for distance in distances:
            left, right = ids[:-distance], ids[distance:]
            if self.direction == "both":  # the order does not matter, which halves the distinct keys
                left, right = np.minimum(left, right), np.maximum(left, right)
            yield (left << 32 | right)[sentence[:-distance] == sentence[distance:]]
            for other in (at + distance, at - distance):
                near = (other >= 0) & (other < len(ids))
                near[near] = sentence[other[near]] == sentence[at[near]]
                word, context = nested[near], ids[other[near]]
                follows = len(at) and other[0] > at[0]
                yield word << 32 | context | LEFT_NESTED if follows else context << 32 | word | RIGHT_NESTED

    def _tuples(self, words: pa.Array, keys: Array, counts: Array) -> Iterator[TupleBatch]:
        left, right = (keys >> 32 & ID).astype(np.int32), (keys & ID).astype(np.int32)
        sides = ((left, right, RIGHT_NESTED), (right, left, LEFT_NESTED))
        for link, (word, context, nested_context) in zip(DIRECTIONS[self.direction], sides, strict=True):
            if link:
                kept = keys & nested_context == 0
                columns = (
                    (word[kept], words),
                    (np.zeros(kept.sum(), np.int32), to_texts([link])),
                    (context[kept], words),
                )
                encoded = (pa.DictionaryArray.from_arrays(to_arrow(ids), texts, safe=False) for ids, texts in columns)
                yield TupleBatch(*encoded, weight=counts[kept])  # type: ignore[misc]


def _only(batch: Batch, kept: Array) -> Batch:
    """Remove from a batch the words that are not `kept`, as if they had never been written."""
    if kept.all():
        return batch
    stays = kept.take(batch.ids)
    places, nested = np.append(0, np.cumsum(stays)), kept[batch.nested_ids] & stays[batch.nested_at]
    return Batch(batch.ids[stays], places[batch.starts], batch.nested_ids[nested], places[batch.nested_at[nested]])
