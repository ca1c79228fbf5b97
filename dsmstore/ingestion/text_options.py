"""How a source's text becomes tuples. A store records this for each source, to do it again."""

from dataclasses import asdict, dataclass, fields, replace
from os import PathLike
from typing import Any, Self

from dsmstore.errors import InputError, StoreError, UsageError, check_range, unknown_choice
from dsmstore.extraction.contexts.windows import Windows
from dsmstore.language.definition import Language, load_language
from dsmstore.storage.manifest import PATTERNS_ONLY, Source
from dsmstore.storage.records import load

CONTEXTS = ("window", "dependency", "none")
COUNTS = ("types", "tokens")
SENTENCES = 3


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
    lower_case: bool = True  # these two are the same for all of a store's sources
    fold_plurals: bool = True
    input_format: str | None = None  # these three are as they were asked for
    text_columns: tuple[str, ...] = ()
    encoding: str = "utf-8"

    @classmethod
    def of(cls, source: Source) -> Self:
        known = {field.name: source.options[field.name] for field in fields(cls) if field.name in source.options}
        try:
            options: Self = load(cls, known)
        except TypeError as error:
            raise StoreError(f"The options of {source.name} cannot be read: {error}. Remove it.") from None
        return options

    @property
    def windows(self) -> Windows:
        return Windows(self.size, self.direction, self.min_count, self.skip_function_words)

    @property
    def weights(self) -> str:
        return PATTERNS_ONLY if self.contexts == "none" else "counted"

    def language(self) -> Language:
        """A store never names a file to read: a user's language is in the manifest."""
        is_file = self.language_name.lower().endswith(".toml")
        return load_language(self.language_name, (self.language_source or "") if is_file else None)


@dataclass(frozen=True)
class Settings:
    """The options of `extract`, which `Store.extract` describes."""

    terms: Any = None
    find_terms: bool = False
    contexts: str | None = None
    window: int | None = None
    direction: str | None = None
    min_count: int | None = None
    skip_function_words: bool = False
    counts: str | None = None
    patterns: bool = True
    sentences: int = SENTENCES
    spacy: str | PathLike[str] | None = None
    language: str | PathLike[str] | None = None
    weighting: str | None = None
    keep_case: bool = False
    keep_plurals: bool = False
    keep_text: bool = True
    input_format: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    replace: bool = False
    append: bool = False

    def __post_init__(self) -> None:
        for kind, given, choices in (("kind of context", self.contexts, CONTEXTS), ("count", self.counts, COUNTS)):
            if given is not None and given not in choices:
                raise unknown_choice(kind, given, choices)
        check_range("--sentences", self.sentences, 1, 10**9)
        Windows(**self._of_windows())

    def applied(self, old: TextOptions | None, name: str, is_parsed: bool) -> TextOptions:
        """The options that were given, over a source's `old` ones or else the defaults."""
        of_windows = self._of_windows()
        options = old or TextOptions("dependency" if is_parsed else "window")
        contexts = self.contexts or ("window" if of_windows else options.contexts)
        options = replace(options, contexts=contexts, counts=self.counts or options.counts, **of_windows)
        options = replace(options, patterns=self.patterns and options.patterns)
        if self.sentences != SENTENCES:
            options = replace(options, sentences=int(self.sentences))
        if self.language is not None:
            language = load_language(self.language)
            options = replace(options, language_name=language.name, language_source=language.source)
        if contexts == "dependency" and not is_parsed:
            raise unparsed(name)
        if of_windows and contexts != "window":
            raise UsageError("--window, --direction, --min-count and --skip-function-words need --contexts window.")
        if self.counts == "types" and contexts != "dependency":
            raise UsageError("--counts types needs dependencies: give CoNLL-U, or --spacy MODEL.")
        if contexts == "none" and not options.patterns:
            raise UsageError("--contexts none with --no-patterns leaves nothing to extract. Drop one of them.")
        return options if contexts == "dependency" else replace(options, counts="types")

    def _of_windows(self) -> dict[str, Any]:
        numbers = {"size": self.window, "min_count": self.min_count}
        given: dict[str, Any] = {name: int(value) for name, value in numbers.items() if value is not None}
        given |= {"direction": self.direction, "skip_function_words": self.skip_function_words or None}
        return {name: value for name, value in given.items() if value is not None}


def with_options(source: Source, options: TextOptions) -> Source:
    return replace(
        source, options=asdict(options) | {"text_columns": list(options.text_columns)}, weights=options.weights
    )


def unparsed(name: str) -> InputError:
    cure = "Parse it with --spacy MODEL, or use --contexts window"
    return InputError(name, "it is plain text, and dependencies need a parse", cure)
