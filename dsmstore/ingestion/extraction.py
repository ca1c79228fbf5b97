"""From corpora to a store, in one commit."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from dsmstore.engines.duck import Session
from dsmstore.errors import EmptyInputError, InputError, StoreError, UsageError
from dsmstore.extraction.parses.conllu import has_heads
from dsmstore.extraction.parses.parser import Parser
from dsmstore.extraction.patterns.matching import Patterns
from dsmstore.formats.documents.blocks import LEAST_BYTES
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.formats.documents.folders import CorpusArgument, report_unread, without_stores
from dsmstore.formats.files.streams import extension
from dsmstore.ingestion.changed_tables import update_rows
from dsmstore.ingestion.corpus_reader import CorpusReader
from dsmstore.ingestion.derivation import Derivation
from dsmstore.ingestion.inventory import MOST_APART, Entry, common_name, with_entries
from dsmstore.ingestion.kept_text import KeptText, SourceText
from dsmstore.ingestion.mixing import refuse_mixing
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.selection import Selection
from dsmstore.ingestion.source_changes import Fit, Mode, SourceChanges
from dsmstore.ingestion.spaces import known_weighting
from dsmstore.ingestion.term_lists import add_lists, given_lists
from dsmstore.ingestion.text_options import READING_OPTIONS, Options, Settings, TextOptions, with_options
from dsmstore.language.definition import load_language
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, Recipe, Source

NO_TEXT_CURE = "Check that it was written in full, and is not a scan"
VOCABULARY = {"lower_case": "--keep-case", "fold_plurals": "--keep-plurals"}
SPACY_PACKAGE = re.compile(r"[a-z]{2,3}_\w+(?=-)")  # the start of a recorded model, such as en_core_web_sm-3.8.0


def extract(folder: Path, session: Session, corpora: Sequence[Any], settings: Settings) -> None:
    if not corpora and (settings == Settings() or settings.spacy or settings.keep_text is False or settings.sync):
        raise UsageError("Give at least one corpus: a file, a folder or a table.")
    extraction = Extraction(session, corpora, settings)
    with revising(folder, session, create=bool(corpora)) as revision:
        extraction.apply(revision)
        revision.commit()


class NewSource(NamedTuple):
    source: Source
    text: SourceText
    inputs: list[CorpusInput]  # those that gave any text


class _StartAgainError(Exception):
    """A file turned out to be unreadable after it had been counted on, so the work starts again without it."""


class Extraction:
    """One run of `extract`, or the first step of `build`. The options are checked before the store is touched."""

    def __init__(self, session: Session, corpora: Sequence[Any], settings: Settings, is_build: bool = False) -> None:
        self._corpora, self._settings, self._resources, self._is_build = corpora, settings, session.resources, is_build
        self._mode = Mode.of(settings.replace, settings.append, settings.sync)
        self._weighting = settings.weighting and known_weighting(settings.weighting)
        Patterns(load_language(settings.language or "en"))  # refuses a pattern that cannot be read
        self._lists = given_lists(settings.terms, self._resources)
        parser = Parser(str(settings.spacy)) if settings.spacy else None
        self._parsers = {parser.name: parser} if parser else {}
        self._chosen = settings.chosen() | ({"spacy": parser.name} if parser else {})
        self._options: dict[CorpusInput, TextOptions] = {}
        self._parsed: set[CorpusInput] = set()
        self._failures: dict[CorpusInput, InputError] = {}

    def apply(self, revision: Revision) -> Derivation | None:
        """Change the revision. Return the store's tokenised text if that had to be read, so that it can be reused."""
        settings, had_terms = self._settings, revision.finds_terms
        revision.finds_terms |= settings.find_terms
        selection = self._select(revision)
        add_lists(revision, self._lists, self._mode.replaces)
        before = list(revision.sources)
        self._inspect(revision, selection)
        is_stale = revision.needs_rebuild or revision.terms != revision.transaction.manifest.terms
        while True:
            try:
                derivation, known = self._update(revision, selection, is_stale or revision.finds_terms != had_terms)
                break
            except _StartAgainError:
                revision.sources = list(before)
        selection.remember()
        if (self._is_build or not self._corpora) and not any(source.keeps_text for source in revision.sources):
            cure = f"Give its documents with: dsmstore build {revision.transaction.folder} CORPUS --replace"
            raise StoreError(f"{revision.transaction.folder} holds no text, or would be left with none. {cure}")
        self._choose_weighting(revision, before, known + [one for one in revision.sources if one not in before])
        return derivation

    def _select(self, revision: Revision) -> Selection:
        selection = Selection(revision, self._chosen)
        for corpus in without_stores(self._corpora):
            selection.add(corpus, self._settings.table)
        if not self._corpora and self._settings.table:
            raise UsageError("--table needs a database: give a DuckDB file or a postgresql:// URL.")
        if not self._corpora and self._is_build:
            selection.add_remembered()
        elif not self._corpora:
            selection.change_all_options()
        return selection

    def _inspect(self, revision: Revision, selection: Selection) -> None:
        """Work out each file's options. Among files with one extension, the first shows whether they are parsed."""
        inputs = [one for _, given in selection.arguments for one in given]
        needs_digests = len(inputs) > 1 or bool(revision.sources)
        for name, given in selection.arguments:
            alike: dict[tuple[str, str], list[CorpusInput]] = {}
            for one in given:
                with self._recording_failure(one):
                    one.set_aside(revision.transaction.scratch)
                    _ = needs_digests and one.digest
                    kind = extension(Path(one.name)).rstrip("0123456789"), repr(selection.options[one])
                    alike.setdefault(kind, []).append(one)
            for some in alike.values():
                recorded = selection.options[some[0]]
                has_trees = is_parsed = bool(recorded.get("spacy"))
                for one in () if is_parsed else some:
                    with self._recording_failure(one):
                        is_parsed = one.is_parsed()
                        has_trees = is_parsed and _has_trees(some)
                        break
                self._parsed.update(some if is_parsed else ())
                options = self._settings.resolved(recorded, name if len(alike) == 1 else some[0].name, has_trees)
                self._options |= dict.fromkeys(some, options)

    @contextmanager
    def _recording_failure(self, one: CorpusInput) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._failures[one] = error

    def _update(
        self, revision: Revision, selection: Selection, is_stale: bool
    ) -> tuple[Derivation | None, list[Source]]:
        """Add what is new, and derive the tuples again if need be. Also return the sources that were passed over."""
        before, vocabulary = list(revision.sources), self._vocabulary(revision)
        self._options = {one: replace(options, **vocabulary) for one, options in self._options.items()}
        unreadable = self._unreadable()
        inputs = [one for one in self._options if one not in unreadable]
        unread = {one.path for one in unreadable}
        scope = selection.scope()._replace(unread=unread)
        changes = SourceChanges(revision, inputs, self._fit, self._mode, scope, CorpusInput.is_table)
        self._refuse_textless(revision, changes)
        revision.sources = [self._with_settings(source, vocabulary) for source in revision.sources]
        has_added = any([self._update_table(revision, one) for one in changes.changed_tables])  # noqa: C419
        groups = self._groups(selection, changes.new)
        is_changed = is_stale or _texts(revision.sources) != _texts(before)
        derivation = Derivation(revision) if groups or is_changed else None
        added = [found for group in groups if derivation and (found := self._read(revision, derivation.text, group))]
        if {one.path for one in self._unreadable()} & changes.replaced_paths - unread:
            raise _StartAgainError  # so that the store keeps the earlier version
        changes.refuse_possible_renames([one for found in added for one in found.inputs])
        self._report(selection, changes, added, has_added, is_first=not before)
        if derivation:
            self._add(revision, derivation, added, before, is_stale)
        return derivation, changes.known

    def _fit(self, one: CorpusInput, source: Source) -> Fit:
        if not source.is_corpus:
            return Fit.LOSES
        old, new = TextOptions.of(source), self._options[one]
        # --encoding is for the files that need it. Those that the store has already read do not change.
        ignored = {name: getattr(old, name) for name in (*VOCABULARY, "encoding", "keep_text")}
        is_same = old == replace(new, **ignored)
        if not source.keeps_text:
            is_text_wanted = self._is_build and new.keep_text
            return Fit.LOSES if not is_same else Fit.OTHER if is_text_wanted else Fit.SAME_UNLESS_REPLACED
        if not new.keep_text or old.text_columns != new.text_columns or old.spacy not in (None, new.spacy):
            return Fit.LOSES
        return Fit.OTHER if not is_same else Fit.SAME if old.encoding == new.encoding else Fit.SAME_UNLESS_REPLACED

    def _vocabulary(self, revision: Revision) -> Options:
        """Return how words are folded. A store has one vocabulary, so that is the same for all its text."""
        corpora = [source for source in revision.sources if source.is_corpus]
        asked = zip(VOCABULARY, (self._settings.keep_case, self._settings.keep_plurals), strict=True)
        corpora = [source for source in corpora if source.keeps_text] or corpora
        usual = {field: not corpora or any(one.options.get(field, True) for one in corpora) for field in VOCABULARY}
        return usual | {field: not keeps for field, keeps in asked if keeps is not None}

    def _with_settings(self, source: Source, vocabulary: Options) -> Source:
        """Without a corpus, the options that were given apply to all the kept text."""
        if not source.keeps_text:
            return source
        chosen = {} if self._corpora else {name: self._chosen[name] for name in self._chosen.keys() - READING_OPTIONS}
        recorded = source.options | chosen | vocabulary
        if recorded == source.options:
            return source
        return with_options(source, self._settings.resolved(recorded, source.name, "parse" in source.files))

    def _refuse_textless(self, revision: Revision, changes: SourceChanges[CorpusInput]) -> None:
        """Refuse what would need the text of a source that does not keep it."""
        textless = [source for source in revision.sources if source.is_corpus and not source.keeps_text]
        asked = (self._settings.keep_case, self._settings.keep_plurals)
        for (field, option), is_asked in zip(VOCABULARY.items(), asked, strict=True):
            if is_asked and (unlike := [source.name for source in textless if source.options.get(field)]):
                cause = f"{listed(unlike)} was read without {option}, and the store does not have its text"
                raise StoreError(f"{cause}. Give it again with {option} --replace, or use another store.")
        named = [source.name for source in changes.known if not source.keeps_text]
        if named and revision.terms != revision.transaction.manifest.terms:
            cause = "the store has it with other terms, and does not have its text"
            raise InputError(named[0], cause, "Give --replace to read it again")
        if revision.finds_terms and not all(self._options[one].keep_text for one in changes.new):
            cure = "Run extract with --keep-text --replace, or use another store"
            raise UsageError(f"A store that finds its terms needs its text, which --no-keep-text leaves out. {cure}.")

    def _groups(self, selection: Selection, new: Sequence[CorpusInput]) -> list[CorpusArgument]:
        """Return the new sources: one for each kind of file in each argument, unless there are many arguments."""
        left = set(new)
        groups = [
            CorpusArgument(name, some)
            for name, inputs in selection.arguments
            for some in self._kinds([one for one in inputs if one in left])
        ]
        if len(groups) <= MOST_APART:
            return groups
        return [CorpusArgument(common_name([one.name for one in some]), some) for some in self._kinds(new)]

    def _kinds(self, inputs: Sequence[CorpusInput]) -> list[list[CorpusInput]]:
        kinds: dict[tuple[TextOptions, bool], list[CorpusInput]] = {}
        for one in inputs:
            kinds.setdefault((self._options[one], one in self._parsed), []).append(one)
        return list(kinds.values())

    def _update_table(self, revision: Revision, table: CorpusInput) -> bool:
        text = KeptText([], {}, lambda _: Path(), revision.transaction.scratch, self._resources)
        found = self._read(revision, text, CorpusArgument(table.name, [table]))
        return found is not None and update_rows(revision, table.path, found.source, self._mode)

    def _read(self, revision: Revision, texts: KeptText, group: CorpusArgument) -> NewSource | None:
        transaction, options = revision.transaction, self._options[group.inputs[0]]
        reader, text = CorpusReader(*group, self._resources), texts.in_language(options)
        try:
            part, files = reader.keep(text, transaction) if options.keep_text else (reader.tokenise(text), {})
            is_parsed = part.sentences and group.inputs[0] in self._parsed
            parse = reader.keep_parse(transaction, self._parser(options)) if is_parsed else None
        except InputError as error:  # a fault in CoNLL-U shows only when it is tokenised
            if not (culprits := [one for one in group.inputs if one.name == error.file]):
                raise
            self._failures |= reader.failures | dict.fromkeys(culprits, error)
            raise _StartAgainError from None
        self._failures |= reader.failures
        if any(group.inputs[number] in reader.failures for number in reader.with_text):
            raise _StartAgainError  # some of its text has been written
        for number in set(range(len(group.inputs))) - reader.with_text:
            one = group.inputs[number]
            self._failures.setdefault(one, EmptyInputError(one.name, "it holds no text", NO_TEXT_CURE))
        if not part.sentences:
            return None
        files |= {"parse": parse} if parse and files else {}
        source = Source(group.name, "", {}, part.sentences, "", files, None, part.documents, reader.has_pages)
        read = {number: group.inputs[number] for number in sorted(reader.with_text)}
        entries = [Entry(number, one.name, one.path, one.digest) for number, one in read.items()]
        source = with_entries(transaction, with_options(source, options), entries)
        return NewSource(source, SourceText(options, part, parse), list(read.values()))

    def _parser(self, options: TextOptions) -> Parser | None:
        """A model that the store remembers is loaded only as an installed package, and never from a path."""
        if options.spacy and options.spacy not in self._parsers:
            package = SPACY_PACKAGE.match(options.spacy)
            if not package or Path(package[0]).exists():
                raise UsageError(f"This corpus was parsed with {options.spacy}. Give that model again with --spacy.")
            self._parsers[options.spacy] = Parser(package[0])
        return self._parsers.get(options.spacy or "")

    def _unreadable(self) -> dict[CorpusInput, InputError]:
        return {one: error for one, error in self._failures.items() if not isinstance(error, EmptyInputError)}

    def _report(
        self,
        selection: Selection,
        changes: SourceChanges[CorpusInput],
        added: Sequence[NewSource],
        has_added: bool,
        is_first: bool,
    ) -> None:
        """Name the files that gave nothing. That is an error only if nothing could be read at all."""
        errors = list(self._unreadable().values())
        empty = [error for error in self._failures.values() if error not in errors]
        is_all_lost = not added and not changes.known and set(self._options) <= set(self._failures)
        if is_all_lost and (errors or (is_first and self._corpora)):
            report_unread(errors[1:])
            nothing = InputError(listed([name for name, _ in selection.arguments]), "it holds no text", NO_TEXT_CURE)
            raise errors[0] if errors else empty[0] if len(empty) == 1 else nothing
        report_unread(errors)
        if empty:
            names = listed([error.file for error in empty])
            log.warning(
                f"Passed over {counted(len(empty), 'file')} with no text, such as an empty one or a scan: {names}."
            )
        changes.report(has_added or bool(added))
        if is_all_lost and (self._corpora or self._is_build):
            log.info("There is no new text: nothing to add.")

    def _add(
        self, revision: Revision, derivation: Derivation, added: list[NewSource], before: list[Source], is_stale: bool
    ) -> None:
        kept = [one for one in added if one.source.keeps_text]
        revision.sources += [one.source for one in kept]
        derivation.text.sources += [one.text for one in kept]
        if not is_stale and kept == added and _texts(revision.sources) == _texts(before):
            if added:  # --sync has read the same text again
                log.info("The store is up to date: nothing to add.")
            revision.sources.sort(key=lambda source: before.index(source) if source in before else len(before))
            return
        for source, _, _ in kept:
            sizes = f"{counted(source.rows, 'sentence')} of {counted(source.documents, 'document')}"
            log.info(f"Added {source.name}: {sizes}.")
        if fixed := [one.name for one in revision.sources if one.is_corpus and not one.keeps_text]:
            cause = f"The store does not have the text of {listed(fixed)}, so new terms do not apply to it"
            log.warning(f"{cause}. To read all the text as one, extract that again with --keep-text --replace.")
        texts = [one.text for one in added if not one.text.parse]
        cures = [derivation.text.in_language(options).check_language(part) for options, part, _ in texts]
        has_tuples = [derivation.update() and bool(kept)]
        has_tuples += [self._add_tuples(revision, derivation, *one[:2]) for one in added if one not in kept]
        if added and not any(has_tuples):
            cure = next(filter(None, cures), "Check --language and --input-format, or give more text")
            raise InputError(", ".join(one.source.name for one in added), "it gives no tuples", cure)
        if kept and not any(source.keeps_text for source in before):
            log.info("The store holds the text, and so does any copy of it. --no-keep-text leaves it out.")

    def _add_tuples(self, revision: Revision, derivation: Derivation, source: Source, text: SourceText) -> bool:
        """A source whose text is not kept has tuples of its own."""
        files, tuples = derivation.count([text])
        if len(tuples):
            revision.add(replace(source, rows=len(tuples), files=source.files | files), tuples)
        else:
            log.warning(f"{source.name} gives no tuples.")
        return bool(len(tuples))

    def _choose_weighting(self, revision: Revision, before: Sequence[Source], given: Sequence[Source]) -> None:
        recipe, weighting = revision.recipes.get(DEFAULT_SPACE, Recipe()), self._weighting
        before = [source for source in before if source.weights != PATTERNS_ONLY]
        if any(source.weights != PATTERNS_ONLY for source in given):
            is_counts = before and (recipe.weighting != "none" or all(old.weights == "counted" for old in before))
            weighting = weighting or (recipe.weighting if is_counts else "plmi")
        refuse_mixing(revision.sources, {source.digest for source in given}, recipe.weighting, weighting)
        revision.recipes[DEFAULT_SPACE] = replace(recipe, weighting=weighting or recipe.weighting)


def _texts(sources: Sequence[Source]) -> list[str]:
    """Return all that the tuples of the kept text depend on, to compare two lists of sources."""
    kept = (source for source in sources if source.keeps_text)
    return sorted(repr((one.files["text"].sha256, one.files.get("parse"), TextOptions.of(one))) for one in kept)


def _has_trees(inputs: Sequence[CorpusInput]) -> bool:
    """CoNLL-U with tags but no heads is enough for the patterns, but gives no dependencies."""
    blocks = (block for one in inputs for block in one.blocks(LEAST_BYTES))
    return any(has_heads(block.content) for block in itertools.islice(blocks, 1))
