"""A tokenised corpus as the passes of term finding read it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dsmstore.engines.native import kernel
from dsmstore.extraction.terms.keys import KERNELS
from dsmstore.extraction.terms.words import Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import Array
from dsmstore.storage.sorting.order import group_starts, spread

LONGEST = 5  # tokens in a term
TOKENS_AT_ONCE = 1 << 17  # so that a stretch and its spans stay in the processor's cache


class Spans(NamedTuple):
    """The places where a term could be."""

    starts: Array
    sizes: Array
    keys: Array

    def where(self, wanted: Array) -> "Spans":
        places = np.flatnonzero(wanted)
        return Spans(*(column.take(places) for column in self))


class Sentences(NamedTuple):
    """Whole sentences, as tokens."""

    forms: Array  # places in `Words.forms`
    gaps: Array
    begins: Array  # whether each token begins a sentence
    edges: Array  # where each sentence begins, and then the number of tokens
    documents: Array  # of each sentence. The numbers rise through the corpus.
    positions: Array  # each sentence's place in its document

    def spans(self, words: Words) -> Spans:
        room = LONGEST * len(self.forms)
        found = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint64)
        text = self.forms, self.begins.view(np.uint8)
        count = kernel(KERNELS, "list_spans")(*text, words.roles, words.keys, words.shifts, LONGEST, *found)
        return Spans(*(column[:count] for column in found))

    def holding(self, spans: Spans) -> Array:
        """The sentence of each span."""
        return np.cumsum(self.begins, dtype=np.int32).take(spans.starts) - 1

    def sums(self, of_forms: Array) -> Array:
        """For each sentence, the sum of its tokens' values."""
        return np.add.reduceat(of_forms.take(self.forms, axis=0), self.edges[:-1])


def read_sentences(text: Tokenised) -> Iterator[Sentences]:
    """One pass over the corpus, in order."""
    document, position = -1, 0
    for stored in text.stored():
        passage, documents = stored.read(), stored.documents.read()
        edges = np.append(np.flatnonzero(passage.begins), len(passage.forms))
        firsts = group_starts(documents)
        positions = np.arange(len(documents)) - spread(firsts, firsts, len(documents))
        positions[documents == document] += position + 1
        document, position = documents[-1], positions[-1]
        cuts = np.append(group_starts(edges[:-1] // TOKENS_AT_ONCE), len(documents))
        for first, last in pairwise(cuts):
            tokens, some = slice(edges[first], edges[last]), slice(first, last)
            columns = passage.forms[tokens], passage.gaps[tokens], passage.begins[tokens]
            yield Sentences(*columns, edges[first : last + 1] - edges[first], documents[some], positions[some])
