"""A corpus as batches of word ids, for anything that counts or trains on plain text.

    corpus = Corpus(tokenised, terms)
    corpus.words, corpus.counts       # commonest first; a word's id is its position here
    for batch in corpus.batches():    # can be repeated, with the same result
        batch.ids[batch.starts[i] : batch.starts[i + 1]]   # sentence i

A batch has no punctuation, and a term such as `heart attack` is one id. The words and shorter terms inside it (`heart`,
`attack`) are in `nested_ids`. They share the contexts of their term, `ids[nested_at]`, but are not contexts themselves.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.extraction.phrases import Units
from dsmstore.extraction.tokenised import Stored, Tokenised
from dsmstore.extraction.word_forms import Variants, WordForms
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.storage.sorting.order import order_by
from dsmstore.storage.sorting.spill import Spilled


class Batch(NamedTuple):
    ids: Array  # int32
    starts: Array  # int64: where each sentence begins, and then len(ids). No sentence is empty.
    nested_ids: Array  # int32
    nested_at: Array  # int64 places in `ids`, in order


class Corpus:
    def __init__(
        self, text: Tokenised, terms: pa.Array, lower: bool = True, fold: bool = True, variants: Variants | None = None
    ) -> None:
        text.require_memory()
        self.text, self.language, self.stored = text, text.language, text.stored
        self.word_forms = WordForms(text.forms, text.counts, terms, text.language, lower, fold, text.capitals, variants)
        counts = np.bincount(self.word_forms.of_form, text.counts, len(self.word_forms.entries)).astype(np.int64)
        if len(self.word_forms.of_term):
            counts += text.total(len(counts), self._find_terms)
        counts *= self.word_forms.is_word
        kept = order_by(-counts)[: np.count_nonzero(counts)]
        self.words: pa.Array = self.word_forms.entries.take(to_arrow(kept))
        self.counts: Array = counts[kept]
        ids = np.full(len(counts), -1, np.int32)
        ids[kept] = np.arange(len(kept))
        self._of_form, self._of_term = ids[self.word_forms.of_form], ids[self.word_forms.of_term]

    def batches(self) -> Iterator[Batch]:
        return map(self.batch, self.stored())

    def batch(self, stored: Stored) -> Batch:
        passage = stored.read()
        ids, units = self._of_form.take(passage.forms), Units.of(passage.spans, len(passage.forms))
        nested = np.concatenate([ids[units.inner_tokens], self._of_term[units.inner_terms["phrase"]]])
        owners = np.concatenate([units.inner_token_owners, units.inner_term_owners])
        order = order_by(owners)
        order = order[nested[order] >= 0]
        ids[units.terms["start"]] = self._of_term[units.terms["phrase"]]
        kept = np.flatnonzero(units.first & (ids >= 0))
        starts = np.append(np.searchsorted(kept, np.flatnonzero(passage.begins)), len(kept))
        starts = starts[np.append(np.diff(starts) > 0, True)]
        return Batch(ids.take(kept), starts, nested[order], np.searchsorted(kept, units.terms["start"])[owners[order]])

    def _find_terms(self, stored: Stored, counts: Array) -> None:
        """Find and keep a passage's terms, and count them."""
        forms, gaps, begins, _ = stored.read()
        spans = self.word_forms.find_terms(forms, gaps, begins)
        stored.spans = Spilled.create(self.text.scratch(), spans)
        units = Units.of(spans, len(forms))
        found = np.concatenate([units.terms["phrase"], units.inner_terms["phrase"]])
        np.add.at(counts, self.word_forms.of_term[found], 1)
