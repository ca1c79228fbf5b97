"""Count how each candidate is used: what stands beside it, what its sentences are like, and how it is spread."""

import numpy as np
import polars as pl
import pyarrow.compute as pc

from dsmstore.extraction.terms.candidates import find_phrases
from dsmstore.extraction.terms.examples import ExampleRanker
from dsmstore.extraction.terms.words import Kind, mixed
from dsmstore.extraction.tokenised import Stored, Tokenised
from dsmstore.formats.arrays import Array, to_arrow, to_numpy

SENTENCES_IN_A_SECTION = 12
SIDES = ("left", "right")


def count_usage(text: Tokenised, words: pl.DataFrame, keys: Array) -> pl.DataFrame:
    """Return a row for each of `keys`, with these columns:

    count, sections, documents   how often it occurs, and in how many of each
    left_of, right_stop, ...     how often each `Kind` of token stands on each side
    right_variety                about how many distinct words follow it, up to 64
    near_capitals                the percentage of the tokens in its sentences that have a capital
    example                      the place of its best example, as `read_examples` takes it
    """
    usage = _Usage(words, keys, ExampleRanker(words, text.language))
    for number, stored in enumerate(text.stored()):
        usage.add(stored, number)
    counts = usage.neighbours["left"].sum(axis=1, dtype=np.int64)
    return pl.DataFrame(
        {"key": keys, "count": counts, "example": usage.examples, "right_variety": np.bitwise_count(usage.seen)}
        | usage.spread
        | {f"{side}_{kind.name.lower()}": usage.neighbours[side][:, kind] for side in SIDES for kind in Kind}
        | {"near_capitals": usage.capitals / counts}
    )


class _Usage:
    """Running counts, with a row for each key. They are whole numbers, so the order of the passages does not matter."""

    def __init__(self, words: pl.DataFrame, keys: Array, ranker: ExampleRanker) -> None:
        self._words, self._keys, self._ranker, size = words, to_arrow(keys), ranker, len(keys)
        self.neighbours = {side: np.zeros((size, len(Kind)), np.int32) for side in SIDES}
        self.seen = np.zeros(size, np.uint64)  # each distinct word that follows sets one of the bits
        self._bits = np.uint64(1) << (mixed(words["key"].to_numpy()) >> np.uint64(58))
        self.capitals = np.zeros(size, np.int64)
        self.spread = {unit: np.zeros(size, np.int64) for unit in ("sections", "documents")}
        self._last_seen = {unit: np.full(size, -1) for unit in self.spread}
        self.examples, self._scores = np.zeros(size, np.int64), np.full(size, np.iinfo(np.int64).min)
        self._document, self._sentences = -1, 0  # the last document so far, and its number of sentences

    def add(self, stored: Stored, number: int) -> None:
        forms, _, begins, _ = passage = stored.read()
        phrases = find_phrases(passage, self._words)
        rows = to_numpy(pc.index_in(to_arrow(phrases.keys), self._keys).fill_null(-1))
        (starts, sizes, _), rows = phrases.where(rows >= 0), rows[rows >= 0].astype(np.int64)
        firsts, sentences = np.flatnonzero(begins), np.cumsum(begins, dtype=np.int32).take(starts) - 1
        stops, is_inside = starts + sizes, ~np.append(begins, True)
        for side, edges, places in (("left", starts, starts - 1), ("right", stops, stops)):
            kinds = self._words["kind"].to_numpy().take(forms.take(places, mode="clip")) * is_inside.take(edges)
            np.add.at(self.neighbours[side].reshape(-1), rows * len(Kind) + kinds, np.int32(1))
        np.bitwise_or.at(self.seen, rows, self._bits.take(forms.take(stops, mode="clip")) * is_inside.take(stops))
        capitals = np.add.reduceat(self._words["is_capitalised"].to_numpy().take(forms), firsts, dtype=np.int64)
        np.add.at(self.capitals, rows, (100 * capitals // (np.diff(firsts, append=len(forms)) + 2)).take(sentences))
        self._add_spread(rows, sentences, stored.documents.read().astype(np.int64))
        scores = self._ranker.scores(forms, firsts, sentences, starts, stops)
        np.maximum.at(self._scores, rows, scores)
        best = np.flatnonzero(scores == self._scores.take(rows))
        self.examples[rows[best]] = number << 32 | starts[best]

    def _add_spread(self, rows: Array, sentences: Array, documents: Array) -> None:
        """Count each use that is in another section, or another document, than the same candidate's previous use."""
        positions = np.arange(len(documents)) - np.searchsorted(documents, documents)
        positions[documents == self._document] += self._sentences
        self._document, self._sentences = documents[-1], positions[-1] + 1
        uses = np.sort(rows << 32 | sentences)
        rows, sentences = uses >> 32, uses & 0xFFFFFFFF
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        distinct = rows[firsts]
        for unit, numbers in (
            ("sections", documents << 32 | positions // SENTENCES_IN_A_SECTION),
            ("documents", documents),
        ):
            previous = np.roll(current := numbers.take(sentences), 1)
            previous[firsts] = self._last_seen[unit][distinct]
            self.spread[unit][distinct] += np.add.reduceat(current != previous, firsts, dtype=np.int64)
            self._last_seen[unit][distinct] = current[np.roll(firsts, -1) - 1]
