"""The options that turn a source's text into tuples. The store records them, to use them again."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.errors import InputError, StoreError, UsageError, check_range, unknown_choice
from dsmstore.extraction.contexts.windows import Windows
from dsmstore.formats.documents.corpora import Reading
from dsmstore.formats.files.streams import TextStream
from dsmstore.language.definition import Language, load_language
from dsmstore.storage.manifest import PATTERNS_ONLY, Source
from dsmstore.storage.records import load

CONTEXTS = ("window", "dependency", "none")
COUNTS = ("types", "tokens")
SENTENCES = 3
COLUMN_OPTIONS = ("text_columns", "id_column")
READING_OPTIONS = {"input_format", "encoding", *COLUMN_OPTIONS}  # these cannot change text that has been read
INHERITED = (  # each group is inherited together, or not at all
    ("language_name", "language_source"),
    ("size", "direction", "min_count", "skip_function_words"),
    ("sentences",),
    ("keep_text",),
)

Options = dict[str, Any]  # some fields of `TextOptions`, as the manifest records them


@dataclass(frozen=True)
class TextOptions:
    contexts: str
    patterns: bool = True
    sentences: int = SENTENCES
    spacy: str | None = None  # the model's name and version
    language_name: str = "en"
    language_source: str | None = None  # the text of a user's file
    size: int = Windows.size
    direction: str = Windows.direction
    min_count: int = Windows.min_count
    skip_function_words: bool = False
    counts: str = "types"
    lower_case: bool = True  # this and `fold_plurals` are the same for all of a store's sources
    fold_plurals: bool = True
    keep_text: bool = True
    input_format: str | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    encoding: str = "utf-8"

    @staticmethod
    def of(source: Source) -> "TextOptions":
        return TextOptions.from_recorded(source.options)

    @staticmethod
    def from_recorded(options: Options) -> "TextOptions":
        return _loaded(json.dumps(options))

    @property
    def windows(self) -> Windows:
        return Windows(self.size, self.direction, self.min_count, self.skip_function_words)

    @property
    def weights(self) -> str:
        return PATTERNS_ONLY if self.contexts == "none" else "counted"

    def language(self) -> Language:
        """A user's own language comes from its text in the manifest, and never from a file that the store names."""
        is_file = self.language_name.lower().endswith(".toml")
        return load_language(self.language_name, (self.language_source or "") if is_file else None)


@dataclass(frozen=True)
class ExtractOptions:
    """The options of `extract` and `build`. None means that an option was left out, and so is as before."""

    terms: Any = None
    find_terms: bool = False
    contexts: str | None = None
    window: int | None = None
    direction: str | None = None
    min_count: int | None = None
    skip_function_words: bool | None = None
    counts: str | None = None
    patterns: bool | None = None
    sentences: int | None = None
    spacy: str | PathLike[str] | None = None
    language: str | PathLike[str] | None = None
    weighting: str | None = None
    keep_case: bool | None = None
    keep_plurals: bool | None = None
    keep_text: bool | None = None
    input_format: str | None = None
    table: str | None = None
    id_column: str | None = None
    text_column: str | Sequence[str] | None = None
    encoding: str | None = None
    replace: bool = False
    append: bool = False
    sync: bool = False

    def __post_init__(self) -> None:
        for kind, given, choices in (("kind of context", self.contexts, CONTEXTS), ("count", self.counts, COUNTS)):
            if given is not None and given not in choices:
                raise unknown_choice(kind, given, choices)
        check_range("--sentences", SENTENCES if self.sentences is None else self.sentences, 1, 10**9)
        Windows(**self._window_options())
        if self._window_options() and self.contexts not in (None, "window"):
            raise UsageError("--window, --direction, --min-count and --skip-function-words need --contexts window.")

    def chosen(self) -> Options:
        """Return the options that the user gave, under their names in `TextOptions`."""
        language = None if self.language is None else load_language(self.language)
        given = {
            "contexts": self.contexts or ("window" if any(self._window_options().values()) else None),
            "counts": self.counts,
            "patterns": self.patterns,
            "sentences": self.sentences and int(self.sentences),
            "keep_text": self.keep_text,
            "input_format": self.input_format and self.input_format.lower(),
            "text_columns": column_names(self.text_column) or None,
            "id_column": self.id_column,
            "encoding": self.encoding and TextStream(Path(), self.encoding).encoding,
        }
        named = {"language_name": language.name, "language_source": language.source} if language else {}
        return {name: value for name, value in given.items() if value is not None} | named | self._window_options()

    def resolved(self, recorded: Options, name: str, is_parsed: bool) -> TextOptions:
        """Complete the options for a file with the defaults, and refuse those that cannot go together."""
        options = TextOptions.from_recorded({"contexts": "dependency" if is_parsed else "window"} | recorded)
        if options.contexts == "dependency" and not is_parsed:
            raise unparsed(name)
        if self.counts == "types" and options.contexts != "dependency":
            raise UsageError("--counts types needs dependencies: give CoNLL-U, or --spacy MODEL.")
        if options.contexts == "none" and not options.patterns:
            raise UsageError("--contexts none with --no-patterns leaves nothing to extract. Drop one of them.")
        return options if options.contexts == "dependency" else replace(options, counts="types")

    def _window_options(self) -> Options:
        numbers = {"size": self.window, "min_count": self.min_count}
        given: Options = {name: int(value) for name, value in numbers.items() if value is not None}
        given |= {"direction": self.direction, "skip_function_words": self.skip_function_words}
        return {name: value for name, value in given.items() if value is not None}


def shared_options(sources: Sequence[Source], finds_terms: bool) -> Options:
    """Return the options on which all the store's text agrees. A new folder or file starts from these."""
    recorded = [asdict(TextOptions.of(source)) for source in sources if source.is_corpus]
    shared: Options = {}
    for names in INHERITED:
        if len({tuple(options[name] for name in names) for options in recorded}) == 1:
            shared |= {name: recorded[0][name] for name in names}
    return shared | ({"keep_text": True} if finds_terms else {})


def column_names(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def reading_of(recorded: Options) -> Reading:
    options = TextOptions.from_recorded(recorded)
    encoding = None if options.encoding == "utf-8" else options.encoding
    tag = _language_tag(options.language_name, options.language_source)
    return Reading(options.input_format, options.text_columns, encoding, tag, options.id_column)


@lru_cache
def _loaded(recorded: str) -> TextOptions:
    """Load a recorded language. It is cached, since it is called for each file, and most have the same options."""
    names = {field.name for field in fields(TextOptions)}
    known = {name: value for name, value in json.loads(recorded).items() if name in names}
    try:
        loaded: TextOptions = load(TextOptions, {"contexts": "window"} | known)
    except TypeError as error:
        raise StoreError(f"The options that the store recorded for a source are damaged: {error}.") from None
    return loaded


@lru_cache
def _language_tag(name: str, source: str | None) -> str:
    return TextOptions("window", language_name=name, language_source=source).language().tag


def with_options(source: Source, options: TextOptions) -> Source:
    return replace(
        source, options=asdict(options) | {"text_columns": list(options.text_columns)}, weights=options.weights
    )


def unparsed(name: str) -> InputError:
    cure = "Parse it with --spacy MODEL, or use --contexts window"
    return InputError(name, "it is plain text, and dependencies need a parse", cure)
