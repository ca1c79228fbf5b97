"""Split text into tokens, and tokens into sentences.

A token is a word, or any other single visible character. A word is a run of letters, digits and underscores, which
also goes on across:

- a hyphen, dot or middle dot: `x-ray`, `U.S`, `3.5`, `étudiant·e·s`
- a comma between digits: `1,000`
- a slash after one or two letters, or three consonants: `PL/pgSQL`, `km/h`, `TCP/IP`, but not `actin/myosin`
- the mark before a German inclusive ending: `Lehrer*innen`, `Lehrer:in`, `Lehrer/-innen`

An apostrophe splits a word: `dog's` is `dog` and `'s`, and `l'or` is `l'` and `or`. No rule depends on case, so a
stored lower-case term splits as it did in the text.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy
from dsmstore.formats.distinct import Distinct
from dsmstore.formats.documents.letters import IDLE_SPACES
from dsmstore.language import scanning
from dsmstore.language.definition import FUNCTION_WORDS, Language, among, matching
from dsmstore.language.lemmas import lemmas_of

SCANNING = scanning.__name__
GLUED, SPACED, NEW_LINE = scanning.GLUED, scanning.SPACED, scanning.NEW_LINE
# A character's kind is the last of these that it matches, or else a MARK, which stands alone.
KINDS = {
    scanning.SPACE: r"[\pZ\p{Cc}\p{Cf}]",
    scanning.LINE_END: r"[\n\r\x{85}\x{2028}\x{2029}]",
    scanning.LETTER: r"[\pL\pN\pM_⁺⁻\x{ad}\x{200c}\x{200d}]",
}
LISTED_KINDS = {
    scanning.DIGIT: "0123456789",
    scanning.JOINER: "-.‐‑·",
    scanning.DIVIDER: "/*:",
    scanning.COMMA: ",",
    scanning.APOSTROPHE: "'’",
    scanning.MARK: "\ufe0e\ufe0f\u20e3",  # these end an emoji, and are not accents of the word after it
}
STOPS, WIDE_STOPS, CLOSERS = ". ! ? …", "。 ！ ？ ।", "\" ' ” ’ » ) ]"
MOST_CITATIONS, LONGEST_CITATION = 8, 12  # after one stop; in tokens
LAST_CHARACTER = 0x20000  # this is a rare ideograph, and every later character is treated like it


class Tokens(NamedTuple):
    forms: pa.DictionaryArray  # as written
    gaps: Array  # what comes before each: GLUED, SPACED or NEW_LINE
    at: Array  # the place of its first byte
    ends: Array  # and of the byte after its last


def split_tokens(text: bytes, forms: Distinct | None = None) -> Tokens:
    """Split a text, which has to be valid UTF-8. Give `forms` to number the tokens of several texts alike."""
    source = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    bounds, gaps = np.empty((len(source), 2), np.int32), np.empty(len(source), np.uint8)
    forms = Distinct() if forms is None else forms
    count = kernel(SCANNING, "split_tokens")(source, _kinds(), bounds, gaps)
    numbers = to_arrow(forms.number(source, bounds[:count].reshape(-1), step=2))
    return Tokens(pa.DictionaryArray.from_arrays(numbers, forms.texts, safe=False), gaps[:count], *bounds[:count].T)


def normalised(forms: pa.Array, lower: bool = True) -> pa.Array:
    """Even out Unicode forms, apostrophes and hyphens, drop invisible characters, and by default lower the case."""
    unusual = pc.invert(pc.string_is_ascii(forms))
    some = pc.utf8_normalize(forms.filter(unusual), "NFC")
    for pattern, plain in (("’", "'"), ("[‐‑]", "-"), (r"\x{ad}", ""), (IDLE_SPACES, r"\1")):
        some = pc.replace_substring_regex(some, pattern, plain) if len(some) else some
    forms = pc.replace_with_mask(forms, unusual, some)
    return pc.utf8_lower(forms) if lower else forms


def are_words(forms: pa.Array) -> Array:
    return matching(forms, r"[\pL\pN]")


def are_capitalised(forms: pa.Array) -> Array:
    return to_numpy(pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1)))


def joined(forms: pa.Array, gaps: Array, starts: Array) -> pa.Array:
    """Join runs of tokens into texts. Text i is made of the tokens from `starts[i]` up to `starts[i + 1]`."""
    spaces = np.minimum(gaps, 1).astype(np.int32)
    spaces[starts[:-1]] = 0
    ends = np.append(0, np.cumsum(spaces)).astype(np.int64)
    before, nothing = from_offsets(ends, b" " * int(ends[-1])), from_offsets(np.zeros(2, np.int64), b"")[0]
    spaced = pc.binary_join_element_wise(before, forms.cast(pa.large_string()), nothing)
    return pc.binary_join(pa.LargeListArray.from_arrays(to_arrow(starts.astype(np.int64)), spaced), nothing)


def sentence_starts(tokens: Tokens, language: Language) -> Array:
    """Whether each token begins a sentence.

    A sentence ends with its line, or at a stop that is followed by a space and does not mark an abbreviation.
    """
    forms, ids, gaps = tokens.forms.dictionary, to_numpy(tokens.forms.indices), tokens.gaps
    begins, last, is_closer = gaps == NEW_LINE, len(ids) - 1, among(forms, CLOSERS)
    is_wide, is_capital = among(forms, WIDE_STOPS), are_capitalised(forms)
    stops = np.flatnonzero((among(forms, STOPS) | is_wide).take(ids[:-1]))
    stops = stops[~begins[stops + 1]]
    after = stops + 1
    for _ in range(2):
        after += (after < last) & is_closer.take(ids[after]) & (gaps[after] == GLUED)
    after = _past_citations(forms, ids, gaps, after)
    ends = (gaps[after] != GLUED) | is_wide.take(ids[stops])
    ends &= (after == stops + 1) | (is_capital | is_closer).take(ids[after])  # not in '"Help!" is a song'
    dots = np.flatnonzero(ends & among(forms, ".").take(ids[stops]) & (gaps[stops] == GLUED))
    ends[dots] = ~_abbreviate(
        forms, ids[np.maximum(stops[dots] - 2, 0)], ids[stops[dots] - 1], ids[after[dots]], language
    )
    begins[after[ends]] = True
    return np.asarray(begins)


def _past_citations(forms: pa.Array, ids: Array, gaps: Array, places: Array) -> Array:
    """Move each position past any marks such as `[1][2]` or `[citation needed]` that touch the token before."""
    is_open, is_close, places = among(forms, "["), among(forms, "]"), places.copy()
    moving = np.arange(len(places))
    for _ in range(MOST_CITATIONS):
        moving = moving[is_open[ids[places[moving]]] & (gaps[places[moving]] == GLUED)]
        ahead = np.minimum(places[moving, None] + np.arange(LONGEST_CITATION), len(ids) - 1)
        closes = is_close[ids[ahead]] & (ahead < len(ids) - 1)
        places[moving] += np.where(closes.any(axis=1), closes.argmax(axis=1) + 1, 0)
    return places


def _abbreviate(forms: pa.Array, earlier: Array, before: Array, after: Array, language: Language) -> Array:
    """Whether each dot marks an abbreviation inside a sentence, given the two tokens before it and the one after."""
    distinct, of_dot = np.unique(before, return_inverse=True)
    words = normalised(forms.take(to_arrow(distinct)))
    is_short = language.listed(words, "abbreviations") | matching(words, r"^(\pL|(\pL\pL?\.)+\pL)$")
    result = (is_short | matching(words, r"^\d\d?$") & language.dots_ordinals)[of_dot]
    previous, word, following = (forms.take(to_arrow(ids[result])) for ids in (earlier, before, after))

    def is_opener(texts: pa.Array) -> Array:
        return np.asarray(are_capitalised(texts) & language.listed(normalised(texts), *FUNCTION_WORDS))

    # The dot of an initial (`John F. Kennedy`) ends no sentence. A letter is no initial after a word such as `vitamin`,
    # or if the next word is an ordinary one.
    may_be_initial = matching(word, r"^\p{Lu}$") & are_capitalised(following) & ~matching(following, r"^\p{Lu}$")
    in_name = are_capitalised(previous) & ~is_opener(previous) | among(previous, ".")  # Michael J. Fox
    is_label, asked = language.listed(normalised(previous), "lettered").copy(), may_be_initial & ~in_name
    some = following.filter(to_arrow(asked))
    is_common = matching(lemmas_of(pc.utf8_lower(some), language), r"^\p{Ll}")
    is_label[asked] |= is_common & ~matching(lemmas_of(some, language), r"^\p{Lu}")
    is_answer = language.listed(normalised(word), "negations") & are_capitalised(following)  # "No. It is", not "No. 5"
    result[result] = ~is_opener(following) & ~(may_be_initial & is_label) & ~is_answer
    return np.asarray(result)


@cache
def _kinds() -> Array:
    """A table of the kind of every Unicode character, for the kernel."""
    codes = np.arange(LAST_CHARACTER + 1, dtype="<u4")
    codes[0xD800:0xE000] = 0  # surrogates are not characters
    sizes = 1 + np.searchsorted([0x80, 0x800, 0x10000], codes, "right")
    characters = from_offsets(np.append(0, np.cumsum(sizes)), codes.tobytes().decode("utf-32-le").encode())
    kinds = np.full(len(codes), scanning.MARK, np.uint8)
    for kind, pattern in KINDS.items():
        kinds[matching(characters, pattern)] = kind
    for kind, members in LISTED_KINDS.items():
        kinds[list(map(ord, members))] = kind
    return kinds
