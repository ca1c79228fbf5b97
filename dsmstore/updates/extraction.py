"""From corpora to a store, in one commit. Each file, folder or table that is given is a source."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.corpus.conllu import Parse, read_parse
from dsmstore.corpus.dependencies import OCCURRENCES
from dsmstore.corpus.language import load_language
from dsmstore.corpus.parsed import Findings, ParseReader
from dsmstore.corpus.parser import Parser
from dsmstore.corpus.patterns import STATEMENTS, Patterns, PlainPatterns
from dsmstore.corpus.reader import Corpus, reading_options
from dsmstore.corpus.terms import load_terms
from dsmstore.corpus.windows import Windows
from dsmstore.engines.duck import Session
from dsmstore.errors import InputError, UsageError, check_range, unknown_choice
from dsmstore.formats.documents.corpora import Block, CorpusInput, open_inputs
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, File, Recipe, Source
from dsmstore.updates.revision import Revision, revising
from dsmstore.updates.sources import refuse_mixing
from dsmstore.updates.spaces import known_weighting
from dsmstore.updates.tallies import Ledger, dependency_tuples, isa_tuples, write_forms, write_sentences

CONTEXTS = ("window", "dependency", "none")
COUNTS = ("types", "tokens")


@dataclass(frozen=True)
class Settings:
    """The options of `extract`, which `dsmstore.extract` describes."""

    terms: Any = None
    contexts: str | None = None
    window: int | None = None
    direction: str | None = None
    min_count: int | None = None
    skip_function_words: bool = False
    counts: str | None = None
    patterns: bool = True
    sentences: int = 3
    spacy: str | PathLike[str] | None = None
    language: str | PathLike[str] = "en"
    weighting: str | None = None
    keep_case: bool = False
    keep_plurals: bool = False
    input_format: str | None = None
    text_column: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for kind, given, choices in (("kind of context", self.contexts, CONTEXTS), ("count", self.counts, COUNTS)):
            if given is not None and given not in choices:
                raise unknown_choice(kind, given, choices)
        check_range("--sentences", self.sentences, 1, 10**9)
        if self.contexts == "none" and not self.patterns:
            raise UsageError("--contexts none with --no-patterns leaves nothing to extract. Drop one of them.")

    def of_windows(self) -> dict[str, Any]:
        names = {"size": self.window, "direction": self.direction, "min_count": self.min_count}
        given = names | {"skip_function_words": self.skip_function_words or None}
        return {name: value for name, value in given.items() if value is not None}


def extract(folder: Path, session: Session, corpora: Sequence[Any], settings: Settings) -> None:
    weighting = settings.weighting and known_weighting(settings.weighting)
    reading = {"format": settings.input_format, "column": settings.text_column, "encoding": settings.encoding}
    inputs, extraction = open_inputs(corpora, session.resources, **reading), _Extraction(session, settings)
    with revising(folder, session, create=True) as revision:
        before = [source for source in revision.sources if source.weights != PATTERNS_ONLY]
        given = extraction.run(revision, inputs)
        if not given:
            cure = "Check --language and --input-format, or give more text"
            raise InputError(", ".join(source.name for source in inputs), "it gives no tuples", cure)
        recipe = revision.recipes.get(DEFAULT_SPACE, Recipe())
        if any(source.weights != PATTERNS_ONLY for source in revision.sources if source.digest in given):
            is_counts = before and (recipe.weighting != "none" or all(old.weights == "counted" for old in before))
            weighting = weighting or (recipe.weighting if is_counts else "plmi")
        refuse_mixing(revision.sources, given, recipe.weighting, weighting)
        revision.recipes[DEFAULT_SPACE] = replace(recipe, weighting=weighting or recipe.weighting)
        revision.commit()


class _Extraction:
    """What is loaded once for all the inputs, before the store is touched."""

    def __init__(self, session: Session, settings: Settings) -> None:
        self.settings, self.resources = settings, session.resources
        self.windows, self.language = Windows(**settings.of_windows()), load_language(settings.language)
        self.lower, self.fold = not settings.keep_case, not settings.keep_plurals
        self.patterns = Patterns(self.language) if settings.patterns else None
        self.terms = load_terms(settings.terms, self.resources, self.language, self.lower)
        self.parser = Parser(str(settings.spacy)) if settings.spacy else None

    def run(self, revision: Revision, inputs: list[CorpusInput]) -> set[str]:
        """Add the inputs, and give the digests of those that the store now has."""
        parsed = {source: source.is_parsed() or self.parser is not None for source in inputs}
        contexts = {source: self._contexts(source, parsed[source]) for source in inputs}
        as_text = [source for source in inputs if contexts[source] == "window" or not parsed[source]]
        for source in inputs:
            if parsed[source] and (self.parser or source in as_text):
                source.keep(revision.transaction.scratch)
        arguments = (revision.transaction.scratch, self.resources, self.terms, self.language, self.lower, self.fold)
        corpus = Corpus(as_text, *arguments) if as_text else None
        parts = {part.digest: part for part in corpus.parts} if corpus else {}
        plain = (
            PlainPatterns(corpus, self.patterns, self.resources)
            if corpus and self.patterns and not all(parsed.values())
            else None
        )
        dependencies = "dependency" in contexts.values()
        reader = (
            ParseReader(self.terms, self.language, self.lower, self.fold, dependencies, self.patterns)
            if any(parsed.values())
            else None
        )
        given = set()
        for source in inputs:
            findings: Iterable[Findings] = ()
            if reader and parsed[source]:
                findings = self._parsed_findings(source, reader)
            elif plain:
                findings = (Findings(None, found) for found in plain.statements(parts[source.digest]))
            windows: Iterable[TupleBatch] = ()
            if corpus and contexts[source] == "window":
                windows = self.windows.count(corpus, parts[source.digest], self.resources)
            if self._add(revision, source, contexts[source], findings, windows):
                given.add(source.digest)
        return given

    def _contexts(self, source: CorpusInput, parsed: bool) -> str:
        settings = self.settings
        contexts = settings.contexts or ("dependency" if parsed and not settings.of_windows() else "window")
        if contexts == "dependency" and not parsed:
            raise _unparsed(source.name)
        if settings.of_windows() and contexts != "window":
            raise UsageError("--window, --direction, --min-count and --skip-function-words need --contexts window.")
        if settings.counts == "types" and contexts != "dependency":
            raise UsageError("--counts types needs dependencies: give CoNLL-U, or --spacy MODEL.")
        return contexts

    def _parsed_findings(self, source: CorpusInput, reader: ParseReader) -> Iterator[Findings]:
        def read(block: Block) -> Findings:
            if not block.parsed and not self.parser:
                raise _unparsed(block.file)
            return reader.read(read_parse(block)) if block.parsed else Findings(None, None)

        yield from self.resources.map(read, source.blocks())
        if self.parser and (size := sum(len(block.content) for block in source.blocks() if not block.parsed)):
            texts = (block.content for block in source.blocks() if not block.parsed)
            parses: Iterator[Parse] = self.parser.parses(texts, size, self.resources.threads, self.resources.memory)
            yield from map(reader.read, parses)

    def _options(self, source: CorpusInput, contexts: str) -> dict[str, Any]:
        patterns = {"patterns": self.settings.patterns, "sentences": self.settings.sentences}
        options = {"contexts": contexts, **patterns, "spacy": self.parser and self.parser.name}
        options["language_name"] = self.language.name
        of_contexts = {"window": asdict(self.windows), "dependency": {"counts": self.settings.counts or "types"}}
        reading = reading_options(self.terms, self.language, self.lower, self.fold)
        return options | of_contexts.get(contexts, {}) | reading | source.options

    def _add(
        self,
        revision: Revision,
        source: CorpusInput,
        contexts: str,
        findings: Iterable[Findings],
        windows: Iterable[TupleBatch],
    ) -> bool:
        def is_known() -> bool:
            known = source.is_read and revision.has(
                Source("", source.digest, self._options(source, contexts), 0, "", {})
            )
            if known:
                log.info(f"The store already has {source.name}: nothing to add.")
            return known

        if is_known():
            return True
        transaction, session = revision.transaction, revision.session
        with Ledger(transaction, OCCURRENCES) as occurrences, Ledger(transaction, STATEMENTS) as statements:
            for found in findings:
                occurrences.add(found.occurrences)
                statements.add(found.statements)
        if is_known():  # CoNLL-U has only now been read
            return True
        files: dict[str, File] = {}
        by_type = self.settings.counts != "tokens"
        batches = [windows, dependency_tuples(session, occurrences, by_type), isa_tuples(session, statements)]
        tuples = revision.sort(batch for some in batches for batch in some)
        if not len(tuples):
            log.warning(f"{source.name} gives no tuples.")
            return False
        if occurrences.rows and by_type:
            files["forms"] = write_forms(transaction, occurrences)
        if statements.rows:
            files["sentences"] = write_sentences(transaction, session, statements, self.settings.sentences)
            log.info(f"Found {counted(statements.rows, 'is-a statement')} in {source.name}.")
        weights = PATTERNS_ONLY if contexts == "none" else "counted"
        options = self._options(source, contexts)
        revision.add(Source(source.name, source.digest, options, len(tuples), weights, files), tuples)
        return True


def _unparsed(name: str) -> InputError:
    cure = "Parse it with --spacy MODEL, or use --contexts window"
    return InputError(name, "it is plain text, and dependencies need a parse", cure)
