"""Deriving tuples from text.

All of a store's text is read together, so adding a corpus in parts gives the same result as adding it whole.
"""

import itertools
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import read_parquet
from dsmstore.engines.scripts import scripts
from dsmstore.extraction.contexts.dependencies import OCCURRENCES
from dsmstore.extraction.kept_text.parses import read_parses
from dsmstore.extraction.parsed import Findings, ParseReader
from dsmstore.extraction.parses.conllu import Parse, read_parse
from dsmstore.extraction.patterns.matching import STATEMENTS, Patterns
from dsmstore.extraction.patterns.plain import PlainPatterns
from dsmstore.extraction.reader import Corpus
from dsmstore.extraction.tokenised import Part, Tokenised
from dsmstore.extraction.word_forms import Variants
from dsmstore.formats.arrays import to_arrow, to_numpy, to_table
from dsmstore.formats.documents.blocks import Block
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.ingestion.kept_text import KeptText, SourceText
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.tallies import ScratchTable, dependency_tuples, isa_tuples, write_sentences
from dsmstore.ingestion.text_options import TextOptions
from dsmstore.language.tokens import are_words, normalised
from dsmstore.reporting import counted, log
from dsmstore.resources import AMPLE_MEMORY
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import write_plain
from dsmstore.storage.sorting.sorting import SortedTuples

INFLECTION_GROUP_ROWS = 1 << 15
LEMMA_COUNTS = pa.schema({"word": pa.large_string(), "form": pa.large_string(), "tokens": pa.int64()})
WHERE_STATED = pa.schema({"document": pa.large_string(), "page": pa.int32()})


class TextAnalyser:
    """Finds the words, dependencies and is-a statements in the text of one language."""

    def __init__(self, text: Tokenised, terms: pa.Array, lower: bool, fold: bool, variants: Variants | None) -> None:
        self._text, self._terms, self._lower, self._fold, self._variants = text, terms, lower, fold, variants
        self._parse_readers: dict[tuple[bool, bool], ParseReader] = {}

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self._text, self._terms, self._lower, self._fold, self._variants)

    def findings(self, part: Part) -> Iterator[Findings]:
        for stored, found in zip(part.passages, self._plain_patterns.statements(part), strict=True):
            documents = self._text.documents.take(to_arrow(stored.documents_at(to_numpy(found["at"]))))
            pages = stored.pages_at(to_numpy(found["at"]))
            yield Findings(None, found.append_column("document", documents).append_column("page", pages))

    def parsed_findings(
        self, blocks: Iterator[Block], options: TextOptions, lemmas: ScratchTable
    ) -> Iterator[Findings]:
        """Yield what each block of CoNLL-U has, and count its lemmas in `lemmas`."""
        key = dependencies, patterns = options.contexts == "dependency", options.patterns
        if key not in self._parse_readers:
            words = (self._terms, self._text.language, self._lower, self._fold)
            self._parse_readers[key] = ParseReader(*words, dependencies, self._patterns if patterns else None)

        def read(block: Block) -> tuple[Findings, pa.Table | None]:
            occurrences, found = self._parse_readers[key].read(parse := read_parse(block))
            if found is not None:
                sentences = np.searchsorted(np.flatnonzero(parse.begins), to_numpy(found["at"]), "right") - 1
                where = block.documents_at(parse.lines[sentences])
                found = found.append_column("document", where["document"]).append_column("page", where["page"])
            return Findings(occurrences, found), _lemma_counts(parse) if dependencies else None

        for findings, counts in self._text.resources.map(read, blocks):
            lemmas.add(counts)
            yield findings

    def inflections(self) -> pa.Table:
        """Return each written form that counts as another word, such as `mice` for `mouse`.

        Names that only look like such a form, such as `AIDS`, are listed under themselves.
        """
        word_forms = self.corpus.word_forms
        words = pc.utf8_lower(word_forms.entries.take(to_arrow(word_forms.of_form)))
        kept = to_arrow(to_numpy(pc.not_equal(words, word_forms.lowered)) | word_forms.is_name)
        return to_table(word=words.filter(kept), form=normalised(word_forms.forms.filter(kept), lower=False))

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self._text.language)

    @cached_property
    def _plain_patterns(self) -> PlainPatterns:
        return PlainPatterns(self.corpus, self._patterns, self._text.resources)


def _lemma_counts(parse: Parse) -> pa.Table:
    """Count the tokens of each pair of a lemma and a written form, leaving out punctuation."""
    lemmas, forms = normalised(parse.lemmas), normalised(parse.forms, lower=False)
    counts = to_arrow(np.bincount(parse.entry, minlength=len(lemmas)))
    return pa.table([lemmas, forms, counts], schema=LEMMA_COUNTS).filter(to_arrow(are_words(lemmas)))


class Derivation:
    """Derives the tuples and terms of a revision's text. Add any new text to `text`, and then call `update`."""

    def __init__(self, revision: Revision) -> None:
        self._revision, transaction = revision, revision.transaction
        self._finds_terms = revision.finds_terms
        self.text = KeptText(
            revision.sources, revision.terms, self._path, transaction.scratch, revision.session.resources
        )
        self._analysers: dict[Tokenised, TextAnalyser] = {}

    def _analyser(self, options: TextOptions) -> TextAnalyser:
        """Return the analyser for the language of these options. After the first call, no more text may be added."""
        if (text := self.text.in_language(options)) not in self._analysers:
            found = self.text.found(options) if self._finds_terms else None
            terms = self.text.terms(options, found.units.to_pylist()) if found else self.text.terms(options)
            variants = found.pooled if found else None
            self._analysers[text] = TextAnalyser(text, terms, options.lower_case, options.fold_plurals, variants)
        return self._analysers[text]

    def corpora(self) -> list[Corpus]:
        """Return the kept text, as one corpus for each language."""
        return [analyser.corpus for analyser in self._kept_analysers()]

    def update(self) -> bool:
        """Derive everything from the kept text again. Return whether that gave any tuples."""
        self._revision.needs_rebuild = False
        if not self.text.sources:
            self._revision.text = {}
            self._revision.terms = {role: file for role, file in self._revision.terms.items() if role == "listed"}
            return False
        files, tuples = self.count(self.text.sources, is_kept=True)
        self._revision.set_text(files, tuples)
        if self._finds_terms:
            from dsmstore.ingestion.found_terms import write_terminology

            self._revision.terms |= write_terminology(self._revision.transaction, self.text.terminologies())
        return bool(len(tuples))

    def count(self, sources: Sequence[SourceText], is_kept: bool) -> tuple[dict[str, File], SortedTuples]:
        """Count the tuples of some sources together. Return their other tables, such as `sentences`, and the tuples."""
        transaction, session = self._revision.transaction, self._revision.session
        by_type, by_token = ScratchTable(transaction, OCCURRENCES), ScratchTable(transaction, OCCURRENCES)
        statements = ScratchTable(transaction, pa.unify_schemas([STATEMENTS, WHERE_STATED]))
        lemmas, files = ScratchTable(transaction, LEMMA_COUNTS), dict[str, File]()
        tables = by_type, by_token, statements, lemmas

        def find() -> None:
            for source in sources:
                for found in self._findings(source, lemmas):
                    (by_type if source.options.counts == "types" else by_token).add(found.occurrences)
                    statements.add(found.statements)
            for table in tables:
                table.close()
            if statements.rows:
                most = max(source.options.sentences for source in sources)
                files["sentences"] = write_sentences(transaction, session, statements, most)

        def batches() -> Generator[TupleBatch, None, None]:
            windows = self._windows(sources)
            if session.resources.memory >= AMPLE_MEMORY and windows:
                with session.resources.meanwhile(find):  # side by side, since neither job keeps every core busy
                    yield from itertools.chain(*windows)
            else:
                find()
                yield from itertools.chain(*windows)
            yield from dependency_tuples(session, by_type, True)
            yield from dependency_tuples(session, by_token, False)
            yield from isa_tuples(session, statements)

        with closing(batches()) as rows:
            tuples = self._revision.sort(rows)
        if is_kept:
            files["inflections"] = self._write_inflections(lemmas)
        if by_type.rows:
            files["forms"] = transaction.seal(by_type.path, "forms", by_type.rows)
        if statements.rows:
            log.info(f"Found {counted(statements.rows, 'is-a statement')}.")
        return files, tuples

    def _path(self, file: File) -> Path:
        return self._revision.transaction.checked([file])[0]

    def _kept_analysers(self) -> list[TextAnalyser]:
        return list(dict.fromkeys(self._analyser(source.options) for source in self.text.sources))

    def _findings(self, source: SourceText, lemmas: ScratchTable) -> Iterator[Findings]:
        options = source.options
        if source.parse:
            return self._analyser(options).parsed_findings(read_parses(self._path(source.parse)), options, lemmas)
        return self._analyser(options).findings(source.part) if options.patterns else iter(())

    def _windows(self, sources: Sequence[SourceText]) -> list[Iterator[TupleBatch]]:
        """Return the batches of window tuples. Sources with the same options are counted together."""
        wholes: dict[TextOptions, Part] = {}
        for options, part, _ in sources:
            if options.contexts == "window":
                wholes.setdefault(options, Part(part.name)).passages.extend(part.passages)
        resources = self._revision.session.resources
        return [
            options.windows.count(self._analyser(options).corpus, whole, resources) for options, whole in wholes.items()
        ]

    def _write_inflections(self, lemmas: ScratchTable) -> File:
        session = self._revision.session.fork()
        session.attach("plain", pa.concat_tables(analyser.inflections() for analyser in self._kept_analysers()))
        query = f"WITH parsed AS (FROM {read_parquet([lemmas.path])})\n{scripts('tallies')['inflections'].body}"
        return write_plain(self._revision.transaction, "inflections", session.arrow(query), INFLECTION_GROUP_ROWS)
