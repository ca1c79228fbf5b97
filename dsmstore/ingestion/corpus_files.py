"""The files of one `extract` or `build`: the options of each, reading them, and which could not be read."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dsmstore.errors import EmptyInputError, InputError, UsageError
from dsmstore.extraction.parses.conllu import has_heads
from dsmstore.extraction.parses.parser import Parser
from dsmstore.formats.documents.blocks import LEAST_BYTES
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.formats.documents.folders import CorpusArgument
from dsmstore.formats.files.streams import extension
from dsmstore.ingestion.corpus_reader import CorpusReader
from dsmstore.ingestion.inventory import MOST_APART, Entry, common_name, with_entries
from dsmstore.ingestion.kept_text import KeptText, SourceText
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.selection import Selection
from dsmstore.ingestion.text_options import ExtractOptions, TextOptions, with_options
from dsmstore.resources import Resources
from dsmstore.storage.manifest import Source

NO_TEXT_CURE = "Check that it was written in full, and is not a scan"
SPACY_PACKAGE = re.compile(r"[a-z]{2,3}_\w+(?=-)")  # the start of a recorded model, such as en_core_web_sm-3.8.0


class NewSource(NamedTuple):
    source: Source
    text: SourceText
    inputs: list[CorpusInput]  # those that gave any text


class StartAgainError(Exception):
    """A file turned out to be unreadable after the revision was changed for it. The caller starts again without it."""


class CorpusFiles:
    """Reads one command's files: call `inspect` to work out their options, then `groups` and `read` to make sources."""

    def __init__(self, settings: ExtractOptions, resources: Resources) -> None:
        self._settings, self._resources = settings, resources
        parser = Parser(str(settings.spacy)) if settings.spacy else None
        self._parsers = {parser.name: parser} if parser else {}
        self.chosen = settings.chosen() | ({"spacy": parser.name} if parser else {})
        self.options: dict[CorpusInput, TextOptions] = {}
        self._parsed: set[CorpusInput] = set()
        self.failures: dict[CorpusInput, InputError] = {}

    def inspect(self, revision: Revision, selection: Selection) -> None:
        """Work out each file's options. Only the first file with each extension is opened to see if it is CoNLL-U."""
        inputs = [one for _, given in selection.arguments for one in given]
        needs_digests = len(inputs) > 1 or bool(revision.sources)
        for name, given in selection.arguments:
            alike: dict[tuple[str, str], list[CorpusInput]] = {}
            for one in given:
                with self._recording_failure(one):
                    one.set_aside(revision.transaction.scratch)
                    if needs_digests:
                        _ = one.digest  # reads the file, so that one which cannot be opened fails here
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
                self.options |= dict.fromkeys(some, options)

    @contextmanager
    def _recording_failure(self, one: CorpusInput) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failures[one] = error

    def groups(self, selection: Selection, new: Sequence[CorpusInput]) -> list[CorpusArgument]:
        """Return the new sources: one for each kind of file in each argument, unless there are many arguments."""
        left = set(new)
        groups = [
            CorpusArgument(name, some)
            for name, inputs in selection.arguments
            for some in self._by_options([one for one in inputs if one in left])
        ]
        if len(groups) <= MOST_APART:
            return groups
        return [CorpusArgument(common_name([one.name for one in some]), some) for some in self._by_options(new)]

    def _by_options(self, inputs: Sequence[CorpusInput]) -> list[list[CorpusInput]]:
        kinds: dict[tuple[TextOptions, bool], list[CorpusInput]] = {}
        for one in inputs:
            kinds.setdefault((self.options[one], one in self._parsed), []).append(one)
        return list(kinds.values())

    def read(self, revision: Revision, texts: KeptText, group: CorpusArgument) -> NewSource | None:
        """Tokenise a group of files into `texts`, and return them as a source. Return None if they hold no text."""
        transaction, options = revision.transaction, self.options[group.inputs[0]]
        reader, text = CorpusReader(*group, self._resources), texts.in_language(options)
        try:
            part, files = reader.keep(text, transaction) if options.keep_text else (reader.tokenise(text), {})
            is_parsed = part.sentences and group.inputs[0] in self._parsed
            parse = reader.keep_parse(transaction, self._parser(options)) if is_parsed else None
        except InputError as error:  # a fault in CoNLL-U shows only when it is tokenised
            if not (culprits := [one for one in group.inputs if one.name == error.file]):
                raise
            self.failures |= reader.failures | dict.fromkeys(culprits, error)
            raise StartAgainError from None
        self.failures |= reader.failures
        if any(group.inputs[number] in reader.failures for number in reader.with_text):
            raise StartAgainError  # some of its text has been written
        for number in set(range(len(group.inputs))) - reader.with_text:
            one = group.inputs[number]
            self.failures.setdefault(one, EmptyInputError(one.name, "it holds no text", NO_TEXT_CURE))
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

    def unreadable(self) -> dict[CorpusInput, InputError]:
        return {one: error for one, error in self.failures.items() if not isinstance(error, EmptyInputError)}


def _has_trees(inputs: Sequence[CorpusInput]) -> bool:
    """Say whether CoNLL-U files have dependency trees, and not only the part-of-speech tags that patterns need."""
    blocks = (block for one in inputs for block in one.blocks(LEAST_BYTES))
    return any(has_heads(block.content) for block in itertools.islice(blocks, 1))
