"""What is known of a language: a TOML file of word lists, plural endings and is-a patterns."""

import hashlib
import json
import tomllib
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError, unknown_choice
from dsmstore.formats.arrays import Array, to_numpy, to_texts

FOLDER = Path(__file__).with_name("languages")
NAMES = {"english": "en", "italian": "it"}
FUNCTION_WORDS = (
    *("articles", "determiners", "of", "prepositions", "conjunctions", "alternatives", "subordinators"),
    *("pronouns", "auxiliaries", "negations", "conditions", "modals", "adverbs"),
)


@dataclass(frozen=True)
class Language:
    name: str
    head: str  # whether a noun comes "first" or "last" in its phrase
    patterns: list[str]
    plurals: dict[str, Any]
    endings: dict[str, str]
    words: dict[str, str]

    @property
    def digest(self) -> str:
        rules = [self.head, self.patterns, self.plurals, self.endings, self.words]
        return hashlib.sha256(json.dumps(rules, sort_keys=True).encode()).hexdigest()[:16]

    def lenient(self) -> "Language":
        """The same, but a singular takes its plural however rare it is."""
        return replace(self, plurals=self.plurals | {"least_share": 0})

    def listed(self, words: pa.Array, *lists: str) -> Array:
        """Which of these lower-case words are in any of the named lists."""
        return among(words, " ".join(self.words[name] for name in lists))

    def ends_as(self, words: pa.Array, kind: str) -> Array:
        return matching(words, f"(?:{self.endings[kind]})$")


def among(words: pa.Array, listing: str) -> Array:
    return to_numpy(pc.is_in(words, to_texts(listing.split()).cast(words.type)))


def matching(texts: pa.Array, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def load_language(given: str | PathLike[str]) -> Language:
    """A built-in language by its code, or a user's file, which adds to the language that it `extends`."""
    name = str(given)
    if not name.lower().endswith(".toml"):
        return Language(NAMES.get(name.lower(), name.lower()), **_built_in(name))
    cure = "Follow the example in docs/extract.md"
    try:
        own = tomllib.loads(Path(name).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(name, f"cannot be read as TOML ({error})", cure) from None
    base = own.pop("extends", None)
    try:
        language = Language(name, **_extended(_built_in(str(base)) if base else _blank(), own))
        for pattern, singular in language.plurals["endings"]:
            pc.replace_substring_regex(to_texts(["a"]), pattern, singular)
        for kind in language.endings:
            language.ends_as(to_texts(["a"]), kind)
        if language.head not in ("first", "last") or not all(isinstance(one, str) for one in language.patterns):
            raise ValueError('head is "first" or "last", and each pattern is a string')
    except (ValueError, TypeError) as error:
        raise InputError(name, str(error), cure) from None
    return language


def _built_in(name: str) -> dict[str, Any]:
    files = {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
    code = NAMES.get(name.lower(), name.lower())
    if code not in files:
        raise unknown_choice("language", name, [*files, "or the path of a .toml file"])
    return tomllib.loads(files[code].read_text(encoding="utf-8"))


def _blank() -> dict[str, Any]:
    """A language of which nothing is known."""
    model = _built_in("en")
    plurals = model["plurals"] | {"endings": [], "exceptions": "", "unmarked": ""}
    endings, words = dict.fromkeys(model["endings"], "^ "), dict.fromkeys(model["words"], "")
    return model | {"patterns": [], "plurals": plurals, "endings": endings, "words": words}


def _extended(base: dict[str, Any], own: dict[str, Any], table: str = "") -> dict[str, Any]:
    """Lists and word lists grow. Anything else is replaced."""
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
            merged[key] = f"{base[key]} {value}" if isinstance(value, str) and table in ("words", "plurals") else value
    return merged
