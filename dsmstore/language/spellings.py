"""Spelling variants of one word: British and American, or with and without a hyphen."""

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import to_arrow
from dsmstore.language.definition import Language, matching

# With a hyphen these are other words: to `re-cover` is not to `recover`, but `re-entry` is `reentry`.
MEANINGFUL_HYPHEN = r"^(re-[^e]|un-ion|co-op$)"


def respelled(texts: pa.Array, language: Language, backwards: bool = False) -> pa.Array:
    """Apply the language's `spellings` rules to lower-case texts: `colour` becomes `color`, or `backwards`, `colour`.

    The rules also change some words that have only one spelling, so use the result to compare texts, not to show them.
    """
    rules = [
        (f"({before}){other if backwards else one}({after})", one if backwards else other)
        for before, one, other, after in language.terms["spellings"]
    ]
    if not rules:
        return texts
    changing = to_arrow(matching(texts, "|".join(pattern for pattern, _ in rules)))
    some = texts.filter(changing)
    for pattern, letters in rules if len(some) else ():
        some = pc.replace_substring_regex(some, pattern, rf"\1{letters}\2")
    return pc.replace_with_mask(texts, changing, some)


def without_hyphens(texts: pa.Array) -> pa.Array:
    """Close up hyphenated words: `gear-box` becomes `gearbox`. A hyphen that changes the meaning stays."""
    closed = pc.replace_substring_regex(texts, r"(\pL)-(\pL)", r"\1\2")
    return pc.if_else(to_arrow(matching(texts, MEANINGFUL_HYPHEN)), texts, closed)
