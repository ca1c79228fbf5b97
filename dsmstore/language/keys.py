"""The identity of a term. A key depends only on the term's spelling and its language, never on other terms.

    label            spelling key     term key
    Rotor-blades     Rotor-blades     rotor blade
    glass  of wine   glass of wine    wine glass
    Turkey           Turkey           turkey

Labels with the same term key are taken for one term, until a person tells them apart by their spelling keys.
Keys are for comparing. They need not be words, so do not show them.
"""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, places_in, to_arrow, to_texts
from dsmstore.language.definition import Language
from dsmstore.language.identification import in_own_language
from dsmstore.language.names import PLURAL_ACRONYM, look_like_names
from dsmstore.language.plurals import each_word, singulars_of
from dsmstore.language.spellings import respelled, without_hyphens
from dsmstore.language.tokens import normalised

# A space, an underscore, or a hyphen inside a word. The one at the end of `Cl-` is part of the term.
SEPARATOR = r"[\s_]+|([^\s(-])[-–]([^\s)-])"


def spelling_keys(labels: pa.Array) -> pa.Array:
    """Return the strict key of each label. It ignores only Unicode forms, kinds of apostrophe, and spacing."""
    written = normalised(labels.cast(pa.large_string()), lower=False)
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(written, r"[\pZ\p{Cc}]+", " "))


def term_keys(labels: pa.Array, language: Language) -> pa.Array:
    """Return the loose key of each label. It ignores case, hyphens, plurals and British spelling; `X of Y` is `Y X`."""
    return in_own_language(lambda some, own: _without_of(_folded(some, own), own), spelling_keys(labels), language)


def keys_by_label(labels: Iterable[str], language: Language) -> dict[str, str]:
    """Map each label to the key that its variants share, such as `Wind-Turbines` and `wind turbine`.

    Ask for many labels at once, since a call takes a few milliseconds.
    """
    distinct = list(dict.fromkeys(labels))
    return dict(zip(distinct, term_keys(to_texts(distinct), language).to_pylist(), strict=True))


def folded_words(texts: pa.Array, language: Language) -> pa.Array:
    """Even out case, plurals and spelling, but keep the words' order, so that one text can be found in another."""
    return in_own_language(_folded, spelling_keys(texts), language)


def same_terms(labels: pa.Array, language: Language) -> Array:
    """Group a list of labels: for each one, return the position of the first label that is the same term.

    Labels are grouped by their term keys, with two differences. A name or an acronym (`Mars`, `CAT`) stays apart from
    the ordinary word (`mar`, `cat`). And `gearbox` joins `gear box` if the list also has `gear-box`.
    """
    written = pc.replace_substring_regex(spelling_keys(labels), PLURAL_ACRONYM, r"\1")
    is_name = to_arrow(look_like_names(written, language))
    keys, closed = (pc.if_else(is_name, written, term_keys(t, language)) for t in (written, without_hyphens(written)))
    groups, closed_groups = places_in(keys, keys), places_in(closed, keys)
    linked = (closed_groups >= 0) & (closed_groups != groups)
    merged = np.arange(len(labels))
    np.minimum.at(merged, np.maximum(groups, closed_groups)[linked], np.minimum(groups, closed_groups)[linked])
    return np.asarray(merged[merged][groups])


def _folded(texts: pa.Array, language: Language) -> pa.Array:
    for _ in range(2):  # the matches in `a-b-c` overlap
        texts = pc.replace_substring_regex(texts, SEPARATOR, r"\1 \2")

    def fold(words: pa.Array) -> pa.Array:
        lowered = pc.utf8_lower(pc.replace_substring_regex(words, PLURAL_ACRONYM, r"\1"))
        return respelled(singulars_of(lowered, language, guess=True), language)

    return each_word(lambda words: language.remembering("key", fold, words), pc.utf8_trim_whitespace(texts))


def _without_of(keys: pa.Array, language: Language) -> pa.Array:
    """Turn `cancer of the prostate` into `prostate cancer`, in a language whose heads come last."""
    of, articles = ("|".join(map(re.escape, language.words[name].split())) for name in ("of", "definite"))
    if language.head == "first" or not of:
        return keys
    return pc.replace_substring_regex(keys, f"^([^ ]+) (?:{of}) (?:(?:{articles}) )?(.+)$", r"\2 \1")
