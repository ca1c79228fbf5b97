"""Adding corpora to a store, and deriving its tuples again, in one commit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.errors import InputError, StoreError, UsageError
from dsmstore.extraction.patterns.matching import Patterns
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.formats.documents.folders import CorpusArgument, report_unread, without_stores
from dsmstore.ingestion.changed_tables import update_rows
from dsmstore.ingestion.corpus_files import NO_TEXT_CURE, CorpusFiles, NewSource, StartAgainError
from dsmstore.ingestion.derivation import Derivation
from dsmstore.ingestion.kept_text import KeptText, SourceText
from dsmstore.ingestion.mixing import set_weighting
from dsmstore.ingestion.moving import follow_move
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.selection import Selection
from dsmstore.ingestion.source_changes import Fit, Mode, SourceChanges
from dsmstore.ingestion.spaces import known_weighting
from dsmstore.ingestion.term_lists import add_lists, given_lists
from dsmstore.ingestion.text_options import READING_OPTIONS, ExtractOptions, Options, TextOptions, with_options
from dsmstore.language.definition import load_language
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, Recipe, Source

# The options that hold for all of a store's text, since it has one vocabulary. Each has the flag that turns it off.
VOCABULARY = {"lower_case": "--keep-case", "fold_plurals": "--keep-plurals"}


def extract(folder: Path, session: Session, corpora: Sequence[Any], settings: ExtractOptions) -> None:
    if not corpora and (settings == ExtractOptions() or settings.spacy or settings.keep_text is False or settings.sync):
        raise UsageError("Give at least one corpus: a file, a folder or a table.")
    extraction = Extraction(session, corpora, settings)
    with revising(folder, session, create=bool(corpora)) as revision:
        extraction.apply(revision)
        revision.commit()


class Extraction:
    """One run of `extract`, or the first step of `build`. The options are checked before the store is touched."""

    def __init__(
        self, session: Session, corpora: Sequence[Any], settings: ExtractOptions, is_build: bool = False
    ) -> None:
        self._corpora, self._settings, self._resources, self._is_build = corpora, settings, session.resources, is_build
        self._mode = Mode.of(settings.replace, settings.append, settings.sync)
        self._weighting = settings.weighting and known_weighting(settings.weighting)
        Patterns(load_language(settings.language or "en"))  # refuses a pattern that cannot be read
        self._lists = given_lists(settings.terms, self._resources)
        self._files = CorpusFiles(settings, self._resources)
        self._keeps = {"lower_case": settings.keep_case, "fold_plurals": settings.keep_plurals}

    def apply(self, revision: Revision) -> Derivation | None:
        """Change the revision. Return the store's tokenised text if that had to be read, so that it can be reused."""
        settings, had_terms = self._settings, revision.finds_terms
        revision.finds_terms |= settings.find_terms
        selection = self._select(revision)
        add_lists(revision, self._lists, self._mode.replaces)
        before = list(revision.sources)
        self._files.inspect(revision, selection)
        is_stale = revision.needs_rebuild or revision.terms != revision.transaction.manifest.terms
        while True:
            try:
                derivation, known = self._update(revision, selection, is_stale or revision.finds_terms != had_terms)
                break
            except StartAgainError:
                revision.sources = list(before)
        selection.remember()
        if (revision.decisions or revision.taxonomy) and any(source not in revision.sources for source in before):
            from dsmstore.ingestion.traces import mark_lost_terms

            mark_lost_terms(revision)
        if (self._is_build or not self._corpora) and not any(source.keeps_text for source in revision.sources):
            cure = f"Give its documents with: dsmstore build {revision.transaction.folder} CORPUS --replace"
            raise StoreError(f"{revision.transaction.folder} holds no text, or would be left with none. {cure}")
        self._choose_weighting(revision, before, known + [one for one in revision.sources if one not in before])
        return derivation

    def _select(self, revision: Revision) -> Selection:
        follow_move(revision, self._corpora)
        selection = Selection(revision, self._files.chosen)
        for corpus in without_stores(self._corpora):
            selection.add(corpus, self._settings.table)
        if not self._corpora and self._settings.table:
            raise UsageError("--table needs a database: give a DuckDB file or a postgresql:// URL.")
        if not self._corpora and self._is_build:
            selection.add_remembered()
        elif not self._corpora:
            selection.change_all_options()
        return selection

    def _update(
        self, revision: Revision, selection: Selection, is_stale: bool
    ) -> tuple[Derivation | None, list[Source]]:
        """Add the new files, and derive the tuples again if need be. Also return the sources that were skipped."""
        before, vocabulary = list(revision.sources), self._vocabulary(revision)
        self._files.options = {one: replace(options, **vocabulary) for one, options in self._files.options.items()}
        unreadable = self._files.unreadable()
        inputs = [one for one in selection.options if one in self._files.options and one not in unreadable]
        unread = {one.path for one in unreadable}
        scope = selection.scope()._replace(unread=unread)
        changes = SourceChanges(revision, inputs, self._fit, self._mode, scope, CorpusInput.is_table)
        self._refuse_textless(revision, changes)
        revision.sources = [self._with_settings(source, vocabulary) for source in revision.sources]
        has_added = any([self._update_table(revision, one) for one in changes.changed_tables])  # noqa: C419
        groups = self._files.groups(selection, changes.new)
        is_changed = is_stale or _texts(revision.sources) != _texts(before)
        derivation = Derivation(revision) if groups or is_changed else None
        added = [
            found for group in groups if derivation and (found := self._files.read(revision, derivation.text, group))
        ]
        if {one.path for one in self._files.unreadable()} & changes.replaced_paths - unread:
            raise StartAgainError  # a changed file has turned out to be unreadable, so its earlier version must stay
        changes.refuse_possible_renames([one for found in added for one in found.inputs])
        self._report(selection, changes, added, has_added, is_first=not before)
        if derivation:
            self._add(revision, derivation, added, before, is_stale)
        return derivation, changes.known

    def _fit(self, one: CorpusInput, source: Source) -> Fit:
        """Say whether this command would read a file in the same way as the source that already holds its content."""
        if not source.is_corpus:
            return Fit.LOSES
        old, new = TextOptions.of(source), self._files.options[one]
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
        """Return the VOCABULARY options: as the user gave them, or else as the store has them."""
        corpora = [source for source in revision.sources if source.is_corpus]
        corpora = [source for source in corpora if source.keeps_text] or corpora
        before = {field: not corpora or any(one.options.get(field, True) for one in corpora) for field in VOCABULARY}
        return before | {field: not keeps for field, keeps in self._keeps.items() if keeps is not None}

    def _with_settings(self, source: Source, vocabulary: Options) -> Source:
        """Update a source's options. If the command names no corpus, its options apply to all the kept text."""
        if not source.keeps_text:
            return source
        chosen = {name: value for name, value in self._files.chosen.items() if name not in READING_OPTIONS}
        recorded = source.options | ({} if self._corpora else chosen) | vocabulary
        if recorded == source.options:
            return source
        return with_options(source, self._settings.resolved(recorded, source.name, "parse" in source.files))

    def _refuse_textless(self, revision: Revision, changes: SourceChanges[CorpusInput]) -> None:
        """Raise an error if the command needs the text of a source that was added without keeping its text."""
        textless = [source for source in revision.sources if source.is_corpus and not source.keeps_text]
        for field, option in VOCABULARY.items():
            if self._keeps[field] and (unlike := [source.name for source in textless if source.options.get(field)]):
                cause = f"{listed(unlike)} was read without {option}, and the store does not have its text"
                raise StoreError(f"{cause}. Give it again with {option} --replace, or use another store.")
        named = [source.name for source in changes.known if not source.keeps_text]
        if named and revision.terms != revision.transaction.manifest.terms:
            cause = "the store has it with other terms, and does not have its text"
            raise InputError(named[0], cause, "Give --replace to read it again")
        if revision.finds_terms and not all(self._files.options[one].keep_text for one in changes.new):
            cure = "Run extract with --keep-text --replace, or use another store"
            raise UsageError(f"A store that finds its terms needs its text, which --no-keep-text leaves out. {cure}.")

    def _update_table(self, revision: Revision, table: CorpusInput) -> bool:
        """Read a changed table, and say whether it had rows to add."""
        text = KeptText([], {}, lambda _: Path(), revision.transaction.scratch, self._resources)
        found = self._files.read(revision, text, CorpusArgument(table.name, [table]))
        return found is not None and update_rows(revision, table.path, found.source, self._mode)

    def _report(
        self,
        selection: Selection,
        changes: SourceChanges[CorpusInput],
        added: Sequence[NewSource],
        has_added: bool,
        is_first: bool,
    ) -> None:
        """Warn of the files that gave no text. That is an error only if no file could be read at all."""
        errors = list(self._files.unreadable().values())
        empty = [error for error in self._files.failures.values() if error not in errors]
        has_read_nothing = not added and not changes.known and set(self._files.options) <= set(self._files.failures)
        if has_read_nothing and (errors or (is_first and self._corpora)):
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
        if has_read_nothing and (self._corpora or self._is_build):
            log.info("There is no new text: nothing to add.")

    def _add(
        self, revision: Revision, derivation: Derivation, added: list[NewSource], before: list[Source], is_stale: bool
    ) -> None:
        """Add the new sources to the revision, and derive the tuples."""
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
            cure = "" if revision.finds_terms else " --no-keep-text leaves it out."  # finding terms needs the text
            log.info(f"The store holds the text, and so does any copy of it.{cure}")

    def _add_tuples(self, revision: Revision, derivation: Derivation, source: Source, text: SourceText) -> bool:
        """Add a source whose text is not kept, with tuples of its own. Say whether it gave any."""
        files, tuples = derivation.count([text], is_kept=False)
        if len(tuples):
            revision.add(replace(source, rows=len(tuples), files=source.files | files), tuples)
        else:
            log.warning(f"{source.name} gives no tuples.")
        return bool(len(tuples))

    def _choose_weighting(self, revision: Revision, before: Sequence[Source], given: Sequence[Source]) -> None:
        """Counts from text are weighted by plmi, unless the store already holds counts and weights them otherwise."""
        recipe, weighting = revision.recipes.get(DEFAULT_SPACE, Recipe()), self._weighting
        before = [source for source in before if source.weights != PATTERNS_ONLY]
        if any(source.weights != PATTERNS_ONLY for source in given):
            is_counts = before and (recipe.weighting != "none" or all(old.weights == "counted" for old in before))
            weighting = weighting or (recipe.weighting if is_counts else "plmi")
        set_weighting(revision, {source.digest for source in given}, weighting)


def _texts(sources: Sequence[Source]) -> list[str]:
    """Return the content hashes and options of the sources that keep text. Equal results mean equal tuples."""
    kept = (source for source in sources if source.keeps_text)
    return sorted(repr((one.files["text"].sha256, one.files.get("parse"), TextOptions.of(one))) for one in kept)
