"""From corpora to a store, in one commit."""

import codecs
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.errors import InputError, StoreError, UsageError
from dsmstore.extraction.parses.conllu import has_heads
from dsmstore.extraction.parses.parser import Parser
from dsmstore.extraction.patterns.matching import Patterns
from dsmstore.extraction.phrases import digest_of, load_terms
from dsmstore.formats.documents.blocks import LEAST_BYTES
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.formats.documents.folders import CorpusArgument, open_corpora
from dsmstore.formats.files.streams import extension
from dsmstore.ingestion.admission import Admission, Fit
from dsmstore.ingestion.derivation import Derivation
from dsmstore.ingestion.intake import Intake
from dsmstore.ingestion.inventory import MOST_APART, common_name, entries_of, with_entries
from dsmstore.ingestion.kept_text import SourceText
from dsmstore.ingestion.mixing import refuse_mixing
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.spaces import known_weighting
from dsmstore.ingestion.term_lists import add_lists, given_lists
from dsmstore.ingestion.text_options import Settings, TextOptions, with_options
from dsmstore.language.definition import load_language
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, Recipe, Source

VOCABULARY = {"lower_case": "--keep-case", "fold_plurals": "--keep-plurals"}


def extract(folder: Path, session: Session, corpora: Sequence[Any], settings: Settings) -> None:
    extraction = Extraction(session, corpora, settings)
    with revising(folder, session, create=bool(corpora)) as revision:
        extraction.apply(revision)
        revision.commit()


class Extraction:
    """All that can be loaded and checked before the store is touched."""

    def __init__(self, session: Session, corpora: Sequence[Any], settings: Settings) -> None:
        if not corpora and (settings == Settings() or settings.spacy or not settings.keep_text):
            raise UsageError("Give at least one corpus: a file, a folder or a table.")
        self._settings, self._resources = settings, session.resources
        self._weighting = settings.weighting and known_weighting(settings.weighting)
        Patterns(language := load_language(settings.language or "en"))  # refuses a pattern that cannot be read
        format = settings.input_format and settings.input_format.lower()
        self._reading = Reading(format, settings.text_column, settings.encoding, language.tag)
        self._arguments = open_corpora(corpora, self._resources, self._reading)
        self._lists = given_lists(settings.terms, self._resources)
        self._parser = Parser(str(settings.spacy)) if settings.spacy else None
        self._options: dict[CorpusInput, TextOptions] = {}
        self._parsed: set[CorpusInput] = set()

    def apply(self, revision: Revision) -> Derivation | None:
        """Change the revision. Gives the store's text, if it had to be read."""
        settings, before = self._settings, list(revision.sources)
        if not self._arguments and not any(source.keeps_text for source in before):
            cure = "Give its corpus again with --replace, or a new one"
            raise StoreError(f"{revision.transaction.folder} holds no text to extract from. {cure}.")
        has_terms = revision.finds_terms
        if (settings.find_terms or has_terms) and not settings.keep_text:
            raise UsageError("A store that finds its terms needs its text. Drop --no-keep-text, or use another store.")
        admission = Admission[CorpusInput](revision, self._fit, settings.replace, settings.append)
        new = admission.admit(self._inspected(revision))
        if not self._arguments:
            revision.sources = [self._with_settings(source) if source.keeps_text else source for source in before]
        self._share_vocabulary(revision, admission.unnamed, new)
        add_lists(revision, self._lists, settings.replace)
        derivation, old = None, revision.transaction.manifest
        if revision.terms != old.terms:
            self._refuse_new_terms([source for source in admission.known if not source.keeps_text])
        is_stale = revision.needs_rebuild or revision.sources != before or revision.terms != old.terms
        if new or is_stale or (settings.find_terms and not has_terms):
            self._warn_of_fixed_sources(revision)
            derivation = Derivation(revision, settings.find_terms)
            self._add(revision, derivation, new, is_needed=not admission.known and revision.sources == before)
        given = admission.known + [source for source in revision.sources if source not in before]
        self._choose_weighting(revision, before, given)
        return derivation

    def _inspected(self, revision: Revision) -> list[CorpusInput]:
        """Of an argument's files with one extension, the first shows whether they are parsed."""
        by_kind: dict[bool, TextOptions] = {}
        for name, given in self._arguments:
            alike: dict[str, list[CorpusInput]] = {}
            for one in given:
                one.set_aside(revision.transaction.scratch)
                alike.setdefault(extension(Path(one.name)).rstrip("0123456789"), []).append(one)
            for inputs in alike.values():
                if is_parsed := self._parser is not None or inputs[0].is_parsed():
                    self._parsed.update(inputs)
                has_trees = self._parser is not None or (is_parsed and _has_trees(inputs))
                if has_trees not in by_kind:
                    by_kind[has_trees] = replace(
                        self._settings.applied(None, name if len(alike) == 1 else inputs[0].name, has_trees),
                        spacy=self._parser.name if self._parser else None,
                        input_format=self._reading.format,
                        text_columns=(self._reading.column,) if self._reading.column else (),
                        encoding=codecs.lookup(self._reading.encoding or "utf-8").name,
                    )
                self._options |= dict.fromkeys(inputs, by_kind[has_trees])
        return [one for _, given in self._arguments for one in given]

    def _with_settings(self, source: Source) -> Source:
        options = self._settings.applied(TextOptions.of(source), source.name, "parse" in source.files)
        return with_options(source, options)

    def _fit(self, one: CorpusInput, source: Source) -> Fit:
        if not source.is_corpus:
            return Fit.LOSES
        old, new = TextOptions.of(source), self._options[one]
        new = replace(new, lower_case=old.lower_case, fold_plurals=old.fold_plurals)
        if source.path is None:  # format 1 did not record these
            old = replace(
                old, language_source=new.language_source, input_format=new.input_format, text_columns=new.text_columns
            )
        if not source.keeps_text:
            return Fit.SAME_UNLESS_REPLACED if old == new else Fit.LOSES
        if not self._settings.keep_text or old.text_columns != new.text_columns or old.spacy not in (None, new.spacy):
            return Fit.LOSES
        return Fit.SAME if old == new else Fit.OTHER

    def _share_vocabulary(self, revision: Revision, unnamed: Sequence[Source], new: Sequence[CorpusInput]) -> None:
        """What one source keeps apart, all do."""
        others = [source for source in unnamed if source.keeps_text]
        fixed = [source for source in revision.sources if source.is_corpus and not source.keeps_text]
        shared: dict[str, Any] = {}
        asked = (self._settings.keep_case, self._settings.keep_plurals)
        for (field, option), is_asked in zip(VOCABULARY.items(), asked, strict=True):
            if is_asked and (unlike := [source.name for source in fixed if source.options.get(field)]):
                cause = f"{listed(unlike)} was read without {option}, and the store does not have its text"
                raise StoreError(f"{cause}. Give it again with {option} --replace, or use another store.")
            theirs = [source.options.get(field, True) for source in others or fixed]
            shared[field] = not is_asked and (not theirs or any(theirs))
            if theirs and is_asked == any(theirs) and (is_asked or new):
                log.info(f"A store has one vocabulary, so {option} holds for all its text.")
        revision.sources = [
            replace(source, options=source.options | shared) if source.keeps_text else source
            for source in revision.sources
        ]
        changed = {options: replace(options, **shared) for options in set(self._options.values())}
        self._options = {one: changed[self._options[one]] for one in new}

    def _refuse_new_terms(self, named: Sequence[Source]) -> None:
        """They were asked for in sources that have no text. One of format 1 has a digest of the terms that it had."""
        for source in named:
            options = TextOptions.of(source)
            terms = load_terms(self._lists.values(), options.language(), options.lower_case)
            if digest_of(terms) != source.options.get("terms"):
                cause = "the store has it with other terms, and does not have its text"
                raise InputError(source.name, cause, "Give --replace to read it again")

    def _warn_of_fixed_sources(self, revision: Revision) -> None:
        if fixed := [source.name for source in revision.sources if source.is_corpus and not source.keeps_text]:
            cause = f"The store does not have the text of {listed(fixed)}, so its terms and plurals stay as they are"
            log.warning(f"{cause}. To read all the text as one, give that again with --replace.")

    def _groups(self, new: Sequence[CorpusInput]) -> list[CorpusArgument]:
        """The new sources: one for each kind of file in each argument, unless there are many."""
        left = set(new)
        groups = [
            CorpusArgument(name, some)
            for name, inputs in self._arguments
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

    def _add(self, revision: Revision, derivation: Derivation, new: Sequence[CorpusInput], is_needed: bool) -> None:
        groups = self._groups(new)
        added = [found for group in groups if (found := self._read(revision, derivation, group))]
        names = ", ".join(group.name for group in groups)
        if groups and is_needed and not added:
            raise InputError(names, "it holds no text", "Check that it was written in full, and is not a scan")
        cures = [
            derivation.text.in_language(options).check_language(part)
            for _, (options, part, parse) in added
            if not parse
        ]
        if self._settings.keep_text:
            revision.sources += [source for source, _ in added]
            derivation.text.sources += [text for _, text in added]
        has_tuples = derivation.update()
        if not self._settings.keep_text:
            has_tuples = any([self._add_tuples(revision, derivation, *one) for one in added])  # noqa: C419
        if added and not has_tuples:
            cure = next(filter(None, cures), "Check --language and --input-format, or give more text")
            raise InputError(names, "it gives no tuples", cure)
        had_text = any(source.keeps_text for source in revision.transaction.manifest.sources)
        if added and self._settings.keep_text and not had_text:
            log.info("The store holds the text, and so does any copy of it. --no-keep-text leaves it out.")

    def _read(
        self, revision: Revision, derivation: Derivation, group: CorpusArgument
    ) -> tuple[Source, SourceText] | None:
        transaction, options = revision.transaction, self._options[group.inputs[0]]
        intake, text = Intake(*group, self._resources), derivation.text.in_language(options)
        part, files = intake.keep(text, transaction) if self._settings.keep_text else (intake.tokenise(text), {})
        entries = [entry for entry in entries_of(group.inputs) if entry.file in intake.with_text]
        if empty := [one.name for place, one in enumerate(group.inputs) if place not in intake.with_text]:
            log.warning(f"Passed over {counted(len(empty), 'file')} with no text, such as a scan: {listed(empty)}.")
        if not part.sentences:
            return None
        parse = intake.keep_parse(transaction, self._parser) if group.inputs[0] in self._parsed else None
        files |= {"parse": parse} if parse and files else {}
        source = with_options(Source(group.name, "", {}, part.sentences, "", files, documents=part.documents), options)
        if files:
            sizes = f"{counted(part.sentences, 'sentence')} of {counted(part.documents, 'document')}"
            log.info(f"Added {group.name}: {sizes}.")
        return with_entries(transaction, source, entries), SourceText(options, part, parse)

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


def _has_trees(inputs: Sequence[CorpusInput]) -> bool:
    """CoNLL-U that is only tagged serves the patterns, and has no dependencies."""
    blocks = (block for one in inputs for block in one.blocks(LEAST_BYTES))
    return any(has_heads(block.content) for block in itertools.islice(blocks, 1))
