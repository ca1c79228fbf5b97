"""Every phrase that could be a term, with counts of how it is written and of what stands beside it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.extraction.terms.keys import KERNELS, Numbering, mixed, span_keys
from dsmstore.extraction.terms.sentences import LONGEST, Sentences, Spans, read_sentences
from dsmstore.extraction.terms.words import TRAITS, Kind, Role, Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import Array

# Up to this many tokens, a phrase that occurs once is a candidate. Beyond, the least count grows as the size's root.
SMALL_CORPUS = 200_000
SENTENCES_IN_A_SECTION = 12
BYTES_PER_FORM, BYTES_PER_SPELLING = 200, 600  # at most, from here until the terms are ranked


class Spellings(NamedTuple):
    """The exact ways in which candidates are written, a row for each."""

    candidates: Array
    forms: Array  # LONGEST columns. The last form fills those that a shorter phrase leaves.
    sizes: Array
    counts: Array
    openings: Array  # how often it begins a sentence
    keys: Array


@dataclass(frozen=True)
class Candidates:
    """Arrays with a row for each candidate."""

    numbering: Numbering  # from a key to its row
    counts: Array
    neighbours: Array  # counts, by side (left, right) and Kind
    seen: Array  # on each side, 64 bits, of which each distinct neighbour sets one
    sections: Array  # how many it occurs in
    surroundings: Array  # for each of `Words.traits`, the sum over its uses of the mean in the rest of the sentence
    spellings: Spellings
    usual: Array  # the row of its commonest spelling whose words are candidates too
    least: int  # the count that it takes to be a candidate


def expected_bytes(tokens: int) -> int:
    """What the candidates of prose take. The least count keeps them to some 50 spellings for each root of its size."""
    return 50 * BYTES_PER_SPELLING * math.isqrt(tokens)


def count_candidates(text: Tokenised, words: Words) -> Candidates:
    """Two passes. The first counts keys in a sketch of fixed size, so that rare phrases never take memory."""
    tokens, resources = int(words.counts.sum()), text.resources
    least = math.ceil(math.sqrt(tokens / SMALL_CORPUS))
    bits = min(tokens, resources.memory // 32).bit_length() if least > 1 else 1

    def slots(spans: Spans) -> Array:
        return (mixed(spans.keys) >> np.uint64(64 - bits)).view(np.int64)

    sketch = np.full(1 << bits, least == 1, np.uint32)
    for some in resources.map(
        lambda sentences: slots(sentences.spans(words)), read_sentences(text) if least > 1 else ()
    ):
        np.add.at(sketch, some, np.uint32(1))
    is_common, tally = sketch >= least, _Tally(words)
    del sketch

    def common(sentences: Sentences) -> tuple[Sentences, Spans]:
        spans = sentences.spans(words)
        return sentences, spans.where(is_common.take(slots(spans)))

    for sentences, spans in resources.map(common, read_sentences(text)):
        tally.add(sentences, spans)
        needed = len(words.forms) * BYTES_PER_FORM + len(tally.spelled) * BYTES_PER_SPELLING
        resources.require(needed, f"Finding terms among {len(tally.spelled):,} phrases and more")
    return tally.candidates(least)


class _Tally:
    def __init__(self, words: Words) -> None:
        self.words, self.phrases, self.spelled = words, Numbering(), Numbering()
        self.marks = np.uint64(1) << (words.keys >> np.uint64(58))
        self.neighbours, self.seen = np.zeros((0, 2, len(Kind)), np.int32), np.zeros((0, 2), np.uint64)
        self.sections, self.surroundings = np.zeros((0, 2), np.int64), np.zeros((0, len(TRAITS)), np.int64)
        self.uses = np.zeros((0, 2), np.int64)  # of each spelling: inside a sentence, and at its start
        self.spellings = [(np.zeros(0, np.int32), np.zeros((0, LONGEST), np.int32), np.zeros(0, np.int32))]

    def add(self, sentences: Sentences, spans: Spans) -> None:
        words, rows, sentence = self.words, self.phrases.add(spans.keys), sentences.holding(spans)
        self.neighbours, self.seen, self.sections, self.surroundings = (
            _grown(counts, len(self.phrases))
            for counts in (self.neighbours, self.seen, self.sections, self.surroundings)
        )
        places = rows, spans.starts, spans.sizes, sentences.forms
        kinds = sentences.begins.view(np.uint8), words.kinds, self.marks
        kernel(KERNELS, "tally_neighbours")(*places, *kinds, self.neighbours, self.seen)
        traits = sentence, sentences.edges, words.traits, sentences.sums(words.traits)
        kernel(KERNELS, "tally_surroundings")(*places, *traits, self.surroundings)
        sections = sentences.documents.astype(np.int64) << 32 | sentences.positions // SENTENCES_IN_A_SECTION
        kernel(KERNELS, "count_changes")(rows, sections.take(sentence), self.sections)
        self._add_spellings(sentences, spans, rows)

    def _add_spellings(self, sentences: Sentences, spans: Spans, rows: Array) -> None:
        known, words = len(self.spelled), self.words
        numbers = self.spelled.add(span_keys(sentences.forms, spans.starts, spans.sizes, words.form_keys, words.shifts))
        self.uses = _grown(self.uses, len(self.spelled))
        np.add.at(self.uses.reshape(-1), 2 * numbers + sentences.begins.take(spans.starts), 1)
        example, new = np.empty(len(self.spelled) - known, np.int64), np.flatnonzero(numbers >= known)
        example[numbers[new] - known] = new
        places = spans.starts[example, None] + np.minimum(np.arange(LONGEST), spans.sizes[example, None] - 1)
        self.spellings.append((rows[example], sentences.forms[places], spans.sizes[example]))

    def candidates(self, least: int) -> Candidates:
        """Without those that the sketch let through by chance, and in the order of their keys."""
        keys, counts = self.phrases.keys(), self.neighbours[: len(self.phrases), 0].sum(axis=1)
        owners, forms, sizes = map(np.concatenate, zip(*self.spellings, strict=True))
        # With `tip-speed` counted in, `tip speed` can be a candidate where `tip` is none.
        of_words = np.append(counts, 0)[self.phrases.find(self.words.keys)]
        is_sound = ((of_words >= least) | (self.words.roles != Role.CONTENT))[forms].all(axis=1)
        rows, numbering = (
            np.flatnonzero((counts >= least) & (np.bincount(owners, is_sound, len(keys)) > 0)),
            Numbering(),
        )
        rows = rows[np.argsort(keys[rows])]
        numbering.add(keys[rows])
        uses, owners = self.uses[: len(owners)], numbering.find(keys)[owners]
        spellings = Spellings(owners, forms, sizes, uses.sum(axis=1), uses[:, 1], self.spelled.keys())
        order = np.lexsort((spellings.keys, -spellings.counts, ~is_sound, owners))[np.count_nonzero(owners < 0) :]
        spellings = Spellings(*(column[order] for column in spellings))
        usual = np.searchsorted(spellings.candidates, np.arange(len(rows)))
        tallies = self.neighbours[rows], self.seen[rows], self.sections[rows, 0], self.surroundings[rows]
        return Candidates(numbering, counts[rows], *tallies, spellings, usual, least)


def _grown(counts: Array, rows: int) -> Array:
    if rows <= len(counts):
        return counts
    larger = np.zeros((max(rows, len(counts) * 3 // 2), *counts.shape[1:]), counts.dtype)
    larger[: len(counts)] = counts
    return larger
