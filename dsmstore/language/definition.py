"""Load a language from its TOML file of word lists, plural endings and is-a patterns."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError, unknown_choice
from dsmstore.formats.arrays import Array, to_numpy, to_texts

FOLDER = Path(__file__).with_name("languages")
NAMES = {"english": "en", "french": "fr", "german": "de", "italian": "it", "spanish": "es"}
TAG = re.compile(r"([A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*)?")  # a language tag (BCP 47), or nothing
# What a built-in file may leave out.
USUAL: dict[str, Any] = {"capitalises_nouns": False, "closes_compounds": False, "dots_ordinals": False}
USUAL_WORDS = dict.fromkeys(("linking", "suffixes", "eponyms", "relational", "topics"), "")
USUAL_ENDINGS = dict.fromkeys(("inflection", "role", "unmarked"), "")
FEW_WORDS = 500  # see `Language.remembering`
FUNCTION_WORDS = (
    *("articles", "determiners", "of", "prepositions", "conjunctions", "alternatives", "subordinators"),
    *("pronouns", "auxiliaries", "negations", "conditions", "modals", "adverbs"),
)


@dataclass(frozen=True)
class Language:
    name: str
    tag: str  # such as "en" or "pt-BR", or empty. It tags labels, and chooses the dictionary of lemmas.
    head: str  # whether a noun comes "first" or "last" in its phrase
    capitalises_nouns: bool  # if so, a capital marks a noun, and not a name
    closes_compounds: bool  # if so, `Windturbine` is one word, whose head is `Turbine`
    dots_ordinals: bool  # if so, the dot of `am 6. Juni` ends no sentence
    patterns: list[Any]  # each is a text, or a confidence and a text
    definitions: list[Any]  # more patterns, which can state a definition
    plurals: dict[str, Any]
    endings: dict[str, str]
    words: dict[str, str]
    terms: dict[str, Any]  # the `links` inside a term, and `spellings`: before, one way, the other way, after
    source: str | None = None  # the text of a user's file, which a store keeps
    others: tuple["Language", ...] = ()  # in a store of several languages, all but the main one

    @cached_property
    def _remembered(self) -> dict[tuple[str, str], str]:
        return {}

    def remembering(self, name: str, change: Callable[[pa.Array], pa.Array], words: pa.Array) -> pa.Array:
        """Return `change(words)`. For a few words, cache the results: compiling the rules is then most of the work."""
        if len(words) > FEW_WORDS:
            return change(words)
        asked = words.to_pylist()
        if new := [word for word in asked if (name, word) not in self._remembered]:
            self._remembered.update(zip([(name, word) for word in new], change(to_texts(new)).to_pylist(), strict=True))
        return to_texts([self._remembered[name, word] for word in asked]).cast(words.type)

    @property
    def plural_endings(self) -> list[list[str]]:
        """Pairs of a regular expression for the end of a plural, and what replaces it in the singular."""
        return [*self.plurals["endings"], *self.plurals["rare_endings"]]

    def listed(self, words: pa.Array, *lists: str) -> Array:
        """Which of these lower-case words are in any of the named lists."""
        return among(words, " ".join(self.words[name] for name in lists))

    def ends_as(self, words: pa.Array, kind: str) -> Array:
        """Which lower-case words have the ending of this kind of word, such as `adverb`."""
        return matching(words, f"(?:{self.endings[kind]})$") if self.endings[kind] else np.zeros(len(words), bool)


def among(words: pa.Array, listing: str) -> Array:
    """Which words are in a list that is written with spaces, such as `"and or"`."""
    return to_numpy(pc.is_in(words, to_texts(listing.split()).cast(words.type)))


def matching(texts: pa.Array, pattern: str) -> Array:
    """Which texts contain a match of a regular expression."""
    return to_numpy(pc.match_substring_regex(texts, pattern))


def load_language(given: str | PathLike[str], source: str | None = None) -> Language:
    """Load a built-in language by its code, or a user's file by its path.

    `source` is the text of a user's file, as a store keeps it. If it is given, the file itself is not read.
    """
    name = str(given)
    if not name.lower().endswith(".toml"):
        return Language(NAMES.get(name.lower(), name.lower()), **_built_in(name))
    cure = "Follow the example in docs/reference/languages.md"
    try:
        source = Path(name).read_text(encoding="utf-8-sig") if source is None else source
        own = tomllib.loads(source)
    except (OSError, ValueError) as error:
        raise InputError(name, f"cannot be read as TOML ({error})", cure) from None
    base = own.pop("extends", None)
    try:
        language = Language(name, **_extended(_built_in(str(base)) if base else _blank(), own), source=source)
        for key, table, size in (
            ("endings", language.plurals, 2),
            ("rare_endings", language.plurals, 2),
            ("spellings", language.terms, 4),
        ):
            if not all(isinstance(rule, list) and len(rule) == size for rule in table[key]):
                raise ValueError(f"each of the {key} is a list of {size} strings")
        for pattern, singular in language.plural_endings:
            pc.replace_substring_regex(to_texts(["a"]), pattern, singular)
        for before, one, other, after in language.terms["spellings"]:
            matching(to_texts(["a"]), f"({before}){one}{other}({after})")
        for kind in language.endings:
            language.ends_as(to_texts(["a"]), kind)
        if language.head not in ("first", "last"):
            raise ValueError('head is "first" or "last"')
        if not all(map(_is_pattern, language.patterns + language.definitions)):
            raise ValueError('a pattern is a string, or [0.9, "a string"] with a confidence between 0 and 1')
        if not TAG.fullmatch(language.tag):
            raise ValueError(f'the tag {language.tag!r} is not one such as "pt" or "pt-BR"')
    except (ValueError, TypeError) as error:
        raise InputError(name, str(error), cure) from None
    return language


def _is_pattern(given: Any) -> bool:
    match given:
        case [float(confidence), str()]:
            return 0 < confidence < 1
    return isinstance(given, str)


def _built_in(name: str) -> dict[str, Any]:
    files = {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
    code = NAMES.get(name.lower(), name.lower())
    if code not in files:
        raise unknown_choice("language", name, [*files, "or the path of a .toml file"])
    rules = USUAL | tomllib.loads(files[code].read_text(encoding="utf-8"))
    return rules | {
        "words": USUAL_WORDS | rules["words"],
        "endings": USUAL_ENDINGS | rules["endings"],
        "plurals": {"rare_endings": []} | rules["plurals"],
    }


def _blank() -> dict[str, Any]:
    """The settings of a new language: every key is there, and every list is empty."""
    model = _built_in("en")
    plurals = model["plurals"] | {"endings": [], "rare_endings": [], "exceptions": "", "unmarked": ""}
    endings, words = dict.fromkeys(model["endings"], ""), dict.fromkeys(model["words"], "")
    terms = {"links": "", "spellings": [], "aliases": []}
    tables = {"plurals": plurals, "endings": endings, "words": words, "terms": terms}
    return model | {"tag": "", "patterns": [], "definitions": []} | tables


def _extended(base: dict[str, Any], own: dict[str, Any], table: str = "") -> dict[str, Any]:
    """Merge a user's settings into a language's. Lists are added to, and any other value is replaced."""
    merged = dict(base)
    for key, value in own.items():
        if key not in base:
            raise ValueError(f"there is no key {key!r}; the keys here are {', '.join(base)}")
        if not isinstance(value, (int, float) if isinstance(base[key], float) else type(base[key])):
            raise TypeError(f"{key} must be a {type(base[key]).__name__}")
        if isinstance(value, dict):
            merged[key] = _extended(base[key], value, key)
        elif isinstance(value, list):
            merged[key] = base[key] + value
        else:
            is_listing = isinstance(value, str) and table in ("words", "plurals", "terms")
            merged[key] = _changed_list(base[key], str(value)) if is_listing else value
    return merged


def _changed_list(listing: str, changes: str) -> str:
    """Add words to a list. A word with a minus in front, such as `-factor`, is taken out instead."""
    removed = {word[1:] for word in changes.split() if word.startswith("-")}
    return " ".join(word for word in f"{listing} {changes}".split() if word.removeprefix("-") not in removed)
