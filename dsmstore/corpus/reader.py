"""A corpus as batches of word ids, for anything that counts or trains on plain text.

    corpus = read_corpus(["a.txt.zst", "folder"], scratch, resources, terms=["terms.txt"])
    corpus.words, corpus.counts       # an Arrow array and int64s, by falling count; an id is a place in them
    for batch in corpus.batches():    # as many passes as are needed, each the same
        batch.ids[batch.starts[i] : batch.starts[i + 1]]   # sentence i

The inputs are read once, so standard input works too. Their tokens are set aside in files that `scratch()` names,
about 5 bytes a token, and memory holds only the vocabulary and a few batches. A batch has no punctuation, and a
term is one id. The words and shorter terms inside a term are in `nested_ids`: each should get the contexts of
`ids[nested_at]`, and is no context itself. `counts` includes them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.corpus.conllu import plain_text
from dsmstore.corpus.language import Language, load_language
from dsmstore.corpus.lexicon import Lexicon
from dsmstore.corpus.names import Capitals
from dsmstore.corpus.terms import Units, digest_of, load_terms
from dsmstore.corpus.tokens import SentenceSplitter, split_tokens
from dsmstore.errors import InputError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.documents.corpora import Block, CorpusInput, open_inputs
from dsmstore.reporting import task
from dsmstore.resources import Resources
from dsmstore.tuples.order import order_by
from dsmstore.tuples.spill import Spilled
from dsmstore.tuples.vocabulary import Vocabulary

BEGINS = 4  # the bit of a stored gap that marks a sentence's first token


class Batch(NamedTuple):
    ids: Array  # int32
    starts: Array  # int64: where each sentence begins, and then len(ids). No sentence is empty.
    nested_ids: Array  # int32
    nested_at: Array  # int64 places in `ids`, in order


class Passage(NamedTuple):
    """A stretch of the corpus in full, with its punctuation."""

    forms: Array  # places in `Lexicon.forms`
    gaps: Array
    begins: Array
    spans: Array  # the terms in it


@dataclass
class Stored:
    """A passage on disk."""

    forms: Spilled
    gaps: Spilled
    spans: Spilled | None = None

    def read(self) -> Passage:
        assert self.spans is not None
        gaps = self.gaps.read()
        return Passage(self.forms.read(), gaps & ~np.uint8(BEGINS), gaps >= BEGINS, self.spans.read())


@dataclass
class Part:
    """One of the inputs."""

    name: str
    digest: str
    options: dict[str, Any]
    passages: list[Stored] = field(default_factory=list)


class Corpus:
    def __init__(
        self,
        inputs: Sequence[CorpusInput],
        scratch: Callable[[], Path],
        resources: Resources,
        terms: pa.Array,
        language: Language,
        lower: bool = True,
        fold: bool = True,
    ) -> None:
        self.language, self._scratch, self._resources = language, scratch, resources
        self.options = reading_options(terms, language, lower, fold)
        vocabulary = Vocabulary()
        parts = [self._tokenise(source, vocabulary) for source in inputs]
        self.parts = list({part.digest: part for part in reversed(parts)}.values())[::-1]  # each content once
        forms = vocabulary.texts
        counts = self.total(lambda stored: np.bincount(stored.forms.read(), minlength=len(forms)))
        capitals = Capitals(forms, language)
        uses = self.total(lambda stored: capitals.count(stored.forms.read(), stored.gaps.read()))
        self.lexicon = Lexicon(forms, counts, terms, language, lower, fold, uses)
        self._splitter = SentenceSplitter(forms, self.lexicon.lowered, language)
        counts = np.bincount(self.lexicon.of_form, counts, len(self.lexicon.entries)).astype(np.int64)
        counts = (counts + self.total(self._segment)) * self.lexicon.is_word
        kept = order_by(-counts)[: np.count_nonzero(counts)]
        self.words: pa.Array = self.lexicon.entries.take(to_arrow(kept))
        self.counts: Array = counts[kept]
        ids = np.full(len(counts), -1, np.int32)
        ids[kept] = np.arange(len(kept))
        self._of_form, self._of_term = ids[self.lexicon.of_form], ids[self.lexicon.of_term]

    def batches(self) -> Iterator[Batch]:
        return map(self.batch, self.stored())

    def stored(self) -> list[Stored]:
        """The pieces that `batch` reads: in any order, and on any thread."""
        return [stored for part in self.parts for stored in part.passages]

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

    def _tokenise(self, source: CorpusInput, vocabulary: Vocabulary) -> Part:
        def split(block: Block) -> tuple[Stored, pa.Array]:
            forms, gaps, _ = split_tokens(plain_text(block))
            return Stored(
                Spilled.create(self._scratch(), to_numpy(forms.indices)), Spilled.create(self._scratch(), gaps)
            ), forms.dictionary

        def renumber(job: tuple[Stored, Array]) -> Stored:
            job[0].forms.overwrite(job[1].take(job[0].forms.read()))
            return job[0]

        passages: list[Stored] = []
        waiting: list[tuple[Stored, pa.Array]] = []

        def number() -> None:
            numbers = vocabulary.add([forms for _, forms in waiting])
            passages.extend(map(renumber, zip((stored for stored, _ in waiting), numbers, strict=True)))
            waiting.clear()

        for stored, forms in self._resources.map(split, source.blocks()):
            waiting += [(stored, forms)] * bool(len(forms))
            # Numbering takes time for every form so far, so it waits until as many more have come.
            if sum(len(forms) for _, forms in waiting) >= 2 * len(vocabulary.texts):
                number()
        number()
        if not passages:
            raise InputError(source.name, "it holds no text", "Check that it was written in full")
        return Part(source.name, source.digest, source.options, passages)

    def _segment(self, stored: Stored) -> Array:
        """Find and keep a passage's sentences and terms, and count the terms."""
        forms, gaps = stored.forms.read(), stored.gaps.read()
        begins = self._splitter.starts(forms, gaps)
        spans = self.lexicon.find_terms(forms, gaps, begins)
        stored.gaps.overwrite(gaps | begins * np.uint8(BEGINS))
        stored.spans = Spilled.create(self._scratch(), spans)
        units = Units.of(spans, len(forms))
        found = np.concatenate([units.terms["phrase"], units.inner_terms["phrase"]])
        return np.bincount(self.lexicon.of_term[found], minlength=len(self.lexicon.entries))

    def total(self, count: Callable[[Stored], Array]) -> Array:
        """The sum of some counts over all passages."""
        total: Any = 0
        with task("Counting words", len(self.stored())) as advance:
            for counts in self._resources.map(count, self.stored()):
                total += counts
                advance(1)
        return np.asarray(total)


def reading_options(terms: pa.Array, language: Language, lower: bool, fold: bool) -> dict[str, Any]:
    """All that decides which words a text has, as a manifest records it."""
    return {"terms": digest_of(terms), "language": language.digest, "lower_case": lower, "fold_plurals": fold}


def read_corpus(
    sources: Sequence[Any],
    scratch: Callable[[], Path],
    resources: Resources,
    *,
    terms: Any = None,
    language: str | PathLike[str] = "en",
    keep_case: bool = False,
    keep_plurals: bool = False,
    input_format: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """`sources` are files, folders, globs, `-` or tables. `terms` is a list of files, tables or lists of strings."""
    inputs = open_inputs(sources, resources, format=input_format, column=text_column, encoding=encoding)
    rules = load_language(language)
    listed = load_terms(terms, resources, rules, not keep_case)
    return Corpus(inputs, scratch, resources, listed, rules, not keep_case, not keep_plurals)
