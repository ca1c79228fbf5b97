"""Spellings that are one term: by number, by hyphens, and as British and American."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import Language, matching
from dsmstore.language.lemmas import lemmas_of
from dsmstore.language.names import PLURAL_ACRONYM
from dsmstore.language.plurals import fold_plurals, possible_singulars, singulars_of
from dsmstore.language.tokens import are_capitalised, normalised
from dsmstore.models.lookup import places_in

# With a hyphen these are other words: to `re-cover` is not to `recover`, but `re-entry` is `reentry`.
MEANINGFUL_HYPHEN = r"^(re-[^e]|un-ion|co-op$)"


def respelled(texts: pa.Array, language: Language, backwards: bool = False) -> pa.Array:
    """Lower-case texts in the second of the language's spellings, which for English is American; or in the first.

    The rules also change some words that have one spelling, so a result is a key, and need not be a word.
    """
    rules = [
        (f"({before}){other if backwards else one}({after})", one if backwards else other)
        for before, one, other, after in language.terms["spellings"]
    ]
    if not rules:
        return texts
    changing = to_arrow(matching(texts, "|".join(pattern for pattern, _ in rules)))
    some = texts.filter(changing)
    for pattern, letters in rules:
        some = pc.replace_substring_regex(some, pattern, rf"\1{letters}\2")
    return pc.replace_with_mask(texts, changing, some)


def same_terms(labels: pa.Array, language: Language) -> Array:
    """For each label, the place of the first that is a variant of it, which may be its own.

    Besides the variants that a text pools, `cancer of the prostate` is `prostate cancer`. A name or an acronym is no
    plural: `Windows` and `AIDS` stay apart from `window` and `aid`.
    """
    written = normalised(labels.cast(pa.large_string()), lower=False)
    spelled = respelled(pc.utf8_lower(written), language)
    spaced = pc.utf8_trim_whitespace(pc.replace_substring_regex(spelled, r"(\pL|\d)[-–](\pL)|[\s_]+", r"\1 \2"))
    is_name = _are_names(written, language)
    keys = pc.if_else(to_arrow(is_name), written, spaced)
    rewritten = [keys, _singulars(keys, is_name, language), _closed(spelled, keys), _turned(keys, language)]
    rewritten.append(_singulars(rewritten[-1], is_name, language, keys))
    firsts = list(range(len(labels)))

    def first(place: int) -> int:
        while firsts[place] != place:
            place = firsts[place]
        return place

    for texts in rewritten:
        others = places_in(texts, keys)
        for place in np.flatnonzero((others >= 0) & (others != np.arange(len(labels)))).tolist():
            earlier, later = sorted((first(place), first(int(others[place]))))
            firsts[later] = earlier
    return np.array([first(place) for place in range(len(labels))], np.int64)


def _are_names(written: pa.Array, language: Language) -> Array:
    """Acronyms, and names that look plural. Where most labels have capitals, those say nothing."""
    is_upper, is_capitalised = to_numpy(pc.utf8_is_upper(written)), are_capitalised(written)
    is_word = ~matching(written, r"[\s_-]")
    is_acronym = is_upper & (2 * is_upper.sum() <= len(written))
    is_headword = to_numpy(pc.equal(lemmas_of(written, language), written))
    stands_out = is_headword | (2 * is_capitalised.sum() <= len(written))
    looks_plural = np.zeros(len(written), bool)
    for places, _ in possible_singulars(written, language):
        looks_plural[places] = not language.capitalises_nouns
    is_plural_acronym = matching(written, PLURAL_ACRONYM)
    return np.asarray(is_word & (is_acronym | is_plural_acronym | is_capitalised & looks_plural & stands_out))


def _singulars(texts: pa.Array, is_name: Array, language: Language, known: pa.Array | None = None) -> pa.Array:
    """Each text's singular, where that is among the known ones."""
    distinct = pc.unique(pa.concat_arrays([texts, texts if known is None else known]))
    folded = fold_plurals(distinct, language)
    singulars = distinct.take(to_arrow(folded[places_in(texts, distinct)]))
    if language.head == "first":  # the plural is not at the end alone, as in `réseaux électriques`
        words = pc.split_pattern(texts, " ")
        each = pa.ListArray.from_arrays(words.offsets, singulars_of(words.values, language))
        singulars = pc.if_else(to_arrow(matching(texts, " ")), pc.binary_join(each, to_texts([" "])[0]), singulars)
    return pc.if_else(to_arrow(is_name & ~matching(texts, PLURAL_ACRONYM)), texts, singulars)


def _closed(spelled: pa.Array, keys: pa.Array) -> pa.Array:
    """`gear-box` as `gearbox`."""
    closes = matching(spelled, r"\pL-\pL") & ~matching(spelled, MEANINGFUL_HYPHEN)
    return pc.if_else(to_arrow(closes), pc.replace_substring(spelled, "-", ""), keys)


def _turned(keys: pa.Array, language: Language) -> pa.Array:
    """`cancer of the prostate` as `prostate cancer`."""
    of, articles = ("|".join(map(re.escape, language.words[name].split())) for name in ("of", "definite"))
    if language.head == "first" or not of:
        return keys
    return pc.replace_substring_regex(keys, f"^([^ ]+) (?:{of}) (?:(?:{articles}) )?(.+)$", r"\2 \1")
