"""A corpus as sentences of tokens, exactly as written. `word_forms.py` later decides which word each token counts as.

The tokens go to temporary files, at about 5 bytes each. Memory holds only the forms (the distinct tokens), the
documents' names and a few blocks of text.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import iadd
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.extraction.parses.conllu import plain_text
from dsmstore.extraction.phrases import SPAN
from dsmstore.formats.arrays import Array, to_numpy, to_texts
from dsmstore.formats.documents.blocks import Block, Document
from dsmstore.language.definition import Language
from dsmstore.language.identification import check_language
from dsmstore.language.names import Capitals
from dsmstore.language.tokens import Tokens, normalised, sentence_starts, split_tokens
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.storage.sorting.spill import Spilled
from dsmstore.storage.sorting.vocabulary import Vocabulary

BEGINS = 4  # the bit of a stored gap that marks a sentence's first token
# The memory that each distinct form needs: while the text is read, and in the later step that needs most.
BYTES_TO_NUMBER_A_FORM, BYTES_PER_FORM = 120, 800
MOST_COUNTING_THREADS = 4  # each holds counts for all the forms


class Split(NamedTuple):
    """A block of plain text, with its tokens and sentences."""

    block: Block
    tokens: Tokens
    lowered: pa.Array  # each distinct form, normalised
    firsts: Array  # each sentence's first token
    documents: Array  # each sentence's place in `block.documents`


def split_block(block: Block, language: Language) -> Split:
    """Split a block into tokens and sentences. CoNLL-U is first turned back into plain text."""
    block = block._replace(content=plain_text(block), parsed=False)
    tokens = split_tokens(block.content)
    forms, lowered = tokens.forms.dictionary, normalised(tokens.forms.dictionary)
    firsts = np.zeros(0, np.int64)
    if len(forms):
        firsts = np.flatnonzero(sentence_starts(tokens, language))
    starts = [document.start for document in block.documents]
    return Split(block, tokens, lowered, firsts, np.searchsorted(starts, tokens.at[firsts], "right") - 1)


class DocumentNumbers:
    """Gives each document a number as its blocks arrive. A document that spans several blocks gets only one."""

    def __init__(self) -> None:
        self.count = 0
        self._last: tuple[str, int] | None = None

    def of(self, documents: Iterable[Document]) -> Array:
        numbers = []
        for name, file, *_ in documents:
            self.count += (name, file) != self._last
            self._last = name, file
            numbers.append(self.count - 1)
        return np.array(numbers, np.int32)


class Passage(NamedTuple):
    """One block of the corpus, with an item in `forms`, `gaps` and `begins` for each token, punctuation included."""

    forms: Array  # places in `Tokenised.forms`
    gaps: Array
    begins: Array
    spans: Array  # the terms in it


@dataclass
class Stored:
    """A tokenised passage (one block of the corpus), kept in temporary files."""

    forms: Spilled
    gaps: Spilled
    documents: Spilled  # each sentence's place in `Tokenised.documents`
    pages: Spilled | None = None  # each sentence's page, or 0. None if no sentence is from a PDF
    spans: Spilled | None = None  # none until a `Corpus` has looked for terms

    def read(self) -> Passage:
        gaps, spans = self.gaps.read(), np.zeros(0, SPAN) if self.spans is None else self.spans.read()
        return Passage(self.forms.read(), gaps & ~np.uint8(BEGINS), gaps >= BEGINS, spans)

    def documents_at(self, tokens: Array) -> Array:
        return self.documents.read()[self._sentences_at(tokens)]

    def pages_at(self, tokens: Array) -> pa.Array:
        if self.pages is None:
            return pa.nulls(len(tokens), pa.int32())
        pages = self.pages.read()[self._sentences_at(tokens)]
        return pa.array(pages, mask=pages == 0)

    def _sentences_at(self, tokens: Array) -> Array:
        return np.searchsorted(np.flatnonzero(self.gaps.read() >= BEGINS), tokens, "right") - 1


@dataclass(eq=False)
class Part:
    """The tokenised text of one of the store's sources."""

    name: str
    passages: list[Stored] = field(default_factory=list)
    documents: int = 0
    sentences: int = 0


class Tokenised:
    """All of a store's text in one language. Call `add` for every source before you read its properties."""

    def __init__(self, language: Language, scratch: Callable[[], Path], resources: Resources) -> None:
        self.language, self.scratch, self.resources = language, scratch, resources
        self.parts: list[Part] = []
        self._vocabulary = Vocabulary()
        self._names: list[pa.Array] = []
        self._documents = 0

    def split(self, blocks: Iterable[Block]) -> Iterable[Split]:
        splits = self.resources.map(lambda block: split_block(block, self.language), blocks)
        return (split for split in splits if len(split.firsts))

    def add(self, name: str, splits: Iterable[Split]) -> Part:
        """Write one source's tokens to temporary files, and give ids to its spellings and documents."""
        part, numbering, last = Part(name), DocumentNumbers(), -1
        for block, tokens, _, firsts, places in splits:
            known, numbers = numbering.count, numbering.of(block.documents)
            opening = np.flatnonzero(np.diff(numbers, prepend=known - 1))
            self._names.append(to_texts([block.documents[place].name for place in opening.tolist()]))
            gaps, documents = tokens.gaps.copy(), numbers[places]
            gaps[firsts] |= BEGINS
            (form_ids,) = self._vocabulary.add([tokens.forms.dictionary])
            columns = (form_ids.take(to_numpy(tokens.forms.indices)), gaps, documents + np.int32(self._documents))
            forms, marked, owners = (Spilled.create(self.scratch(), column) for column in columns)
            pages = np.array([document.page or 0 for document in block.documents], np.int32)[places]
            paged = Spilled.create(self.scratch(), pages) if pages.any() else None
            part.passages.append(Stored(forms, marked, owners, paged))
            part.sentences += len(firsts)
            part.documents += int(np.count_nonzero(np.diff(documents, prepend=last)))
            last = documents[-1]
            # Stop only if even reading is out of memory. Otherwise the error can say what the whole text needs.
            if len(self._vocabulary) * BYTES_TO_NUMBER_A_FORM > self.resources.memory:
                self.require_memory(is_whole=False)
        self._documents += numbering.count
        self.parts.append(part)
        return part

    @cached_property
    def forms(self) -> pa.Array:
        """The distinct tokens, as written."""
        return self._vocabulary.texts

    @cached_property
    def counts(self) -> Array:
        """How often each form occurs."""
        return self.total(len(self.forms), _add_forms)

    @cached_property
    def capitals(self) -> Array:
        """How each form with a capital is used, as `Capitals` counts it."""
        capitals = Capitals(self.forms, self.language)
        return self.total((3, len(self.forms)), lambda stored, uses: capitals.add(*stored.read()[:2], uses))

    @cached_property
    def documents(self) -> pa.Array:
        """The documents' names."""
        return pa.concat_arrays(self._names)

    def split_forms(self, originals: Array, renumber: Callable[[Stored], Array]) -> None:
        """Duplicate some forms, such as `HR` for each of its meanings. `renumber` gives a passage's new tokens."""
        self.capitals = np.hstack([self.capitals, self.capitals[:, originals]])
        self.forms = pa.concat_arrays([self.forms, self.forms.take(originals)])
        for stored in self.stored():
            stored.forms.overwrite(renumber(stored))
        self.counts = self.total(len(self.forms), _add_forms)

    def stored(self) -> list[Stored]:
        """The passages, which can be read in any order, and on any thread."""
        return [stored for part in self.parts for stored in part.passages]

    def total(
        self, shape: int | tuple[int, int], add: Callable[[Stored, Array], object], passages: list[Stored] | None = None
    ) -> Array:
        """Sum counts over the given passages, or over all. `add(passage, counts)` adds one passage's to an array."""
        passages = self.stored() if passages is None else passages
        shares = max(1, min(len(passages), self.resources.threads, MOST_COUNTING_THREADS))
        with task("Counting words", len(passages)) as advance:

            def count(share: int) -> Array:
                counts = np.zeros(shape, np.int64)
                for stored in passages[share::shares]:
                    add(stored, counts)
                    advance(1)
                return counts

            return reduce(iadd, self.resources.map(count, list(range(shares))))

    def check_language(self, part: Part) -> str | None:
        """Warn if a source seems to be in another language, and return the advice."""
        counts = self.counts if self.parts == [part] else self.total(len(self.forms), _add_forms, part.passages)
        return check_language(self.forms, counts, self.language, part.name)

    def require_memory(self, more: int = 0, is_whole: bool = True) -> None:
        """Raise an error before the work begins if the vocabulary plus `more` bytes would pass the memory limit."""
        size = len(self._vocabulary)
        job = f"A text of {'' if is_whole else 'over '}{size:,} distinct words"
        self.resources.require(size * BYTES_PER_FORM + more, job)


def _add_forms(stored: Stored, counts: Array) -> None:
    np.add.at(counts, stored.forms.read(), 1)
