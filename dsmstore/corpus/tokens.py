r"""Text to tokens, and tokens to sentences.

With W for a letter, digit, combining mark or `_`, a token is a word or any one other visible character:

    (?:(?<=W)'(?=W))? W+ (?:[-.]W+ | (?<=\d),(?=\d)W+)* (?:'(?=W)(?!(?i:[stdm]|ll|re|ve)(?!W)))?  |  \S

So `x-ray`, `U.S`, `3.5` and `1,000` are one token each, `dog's` is `dog` and `'s`, and `l'or` is `l'` and `or`.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus import scanning
from dsmstore.corpus.language import FUNCTION_WORDS, Language, among, matching
from dsmstore.corpus.lemmas import lemmas_of
from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy

SCANNING = scanning.__name__
GLUED, SPACED, NEW_LINE = scanning.GLUED, scanning.SPACED, scanning.NEW_LINE
# A character's kind is the last of these that it matches, or else a MARK, which stands alone.
KINDS = {
    scanning.SPACE: r"[\pZ\p{Cc}\p{Cf}]",
    scanning.LINE_END: r"[\n\r\x{85}\x{2028}\x{2029}]",
    scanning.LETTER: r"[\pL\pN\pM_\x{ad}\x{200c}\x{200d}]",
}
LISTED_KINDS = {scanning.DIGIT: "0123456789", scanning.JOINER: "-.‐‑", scanning.COMMA: ",", scanning.APOSTROPHE: "'’"}
LAST_CHARACTER = 0x20000  # those beyond are rare ideographs, as this one is


class Tokens(NamedTuple):
    forms: pa.DictionaryArray  # as written
    gaps: Array  # what comes before each: GLUED, SPACED or NEW_LINE
    at: Array  # the place of its first byte


def split_tokens(text: bytes) -> Tokens:
    """`text` is valid UTF-8."""
    source = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    (content, gaps), (offsets, at) = np.empty((2, len(source)), np.uint8), np.empty((2, len(source) + 1), np.int32)
    count = kernel(SCANNING, "split_tokens")(source, _kinds(), content, offsets, gaps, at)
    return Tokens(from_offsets(offsets[: count + 1], content).dictionary_encode(), gaps[:count].copy(), at[:count])


def normalised(forms: pa.Array, lower: bool = True) -> pa.Array:
    """NFC, with one kind of apostrophe and hyphen, and no soft hyphens."""
    unusual = pc.invert(pc.string_is_ascii(forms))
    some = pc.utf8_normalize(forms.filter(unusual), "NFC")
    for pattern, plain in (("’", "'"), ("[‐‑]", "-"), (r"\x{ad}", "")):
        some = pc.replace_substring_regex(some, pattern, plain)
    forms = pc.replace_with_mask(forms, unusual, some)
    return pc.utf8_lower(forms) if lower else forms


def are_words(forms: pa.Array) -> Array:
    return matching(forms, r"[\pL\pN]")


def are_capitalised(forms: pa.Array) -> Array:
    return to_numpy(pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1)))


def joined(forms: pa.Array, gaps: Array, starts: Array) -> pa.Array:
    """The text of each stretch of tokens. `starts` ends with the number of tokens."""
    spaces = np.minimum(gaps, 1).astype(np.int32)
    spaces[starts[:-1]] = 0
    ends = np.append(0, np.cumsum(spaces)).astype(np.int64)
    before, nothing = from_offsets(ends, b" " * int(ends[-1])), from_offsets(np.zeros(2, np.int64), b"")[0]
    spaced = pc.binary_join_element_wise(before, forms.cast(pa.large_string()), nothing)
    return pc.binary_join(pa.LargeListArray.from_arrays(to_arrow(starts.astype(np.int64)), spaced), nothing)


class SentenceSplitter:
    """A sentence ends with its line, or at a stop that is followed by a space and does not mark an abbreviation."""

    def __init__(self, forms: pa.Array, lowered: pa.Array, language: Language) -> None:
        self._stop, self._wide_stop = among(forms, ". ! ? …"), among(forms, "。 ！ ？ ।")
        self._dot, self._closer = among(forms, "."), among(forms, "\" ' ” ’ » ) ]")
        self._short = language.listed(lowered, "abbreviations") | matching(forms, r"^(\pL|(\pL\pL?\.)+\pL)$")
        self._short |= matching(forms, r"^\d\d?$") & language.dots_ordinals
        self._capital, self._letter = are_capitalised(forms), matching(forms, r"^\p{Lu}$")
        self._lettered = language.listed(lowered, "lettered")
        self._forms, self._language = forms, language
        self._opener = self._capital & language.listed(lowered, *FUNCTION_WORDS)

    def starts(self, forms: Array, gaps: Array) -> Array:
        """Whether each token begins a sentence."""
        last = len(forms) - 1
        begins = gaps == NEW_LINE
        stops = np.flatnonzero((self._stop | self._wide_stop).take(forms[:-1]))
        after = stops + 1
        for _ in range(2):
            after += (after < last) & self._closer.take(forms[after]) & (gaps[after] == GLUED)
        following = forms[after]
        abbreviated = self._dot.take(forms[stops]) & (gaps[stops] == GLUED) & self._short.take(forms[stops - 1])
        letters = np.flatnonzero(abbreviated & self._letter.take(forms[stops - 1]) & self._capital.take(following))
        abbreviated[letters] = self._are_initials(forms[np.maximum(stops[letters] - 2, 0)], following[letters])
        ends = (gaps[after] != GLUED) | self._wide_stop.take(forms[stops])
        ends &= ~abbreviated | self._opener.take(following)
        ends &= (after == stops + 1) | self._capital.take(following) | self._closer.take(following)  # "Help!" is a song
        begins[after[ends]] = True
        return np.asarray(begins)

    def _are_initials(self, before: Array, after: Array) -> Array:
        """`John F. Kennedy` has one. The letter of `vitamin D.` is none, nor is one before a word that is no name."""
        words = self._forms.take(to_arrow(after))
        is_name = matching(lemmas_of(words, self._language), r"^\p{Lu}") | self._letter[after]
        is_common = matching(lemmas_of(pc.utf8_lower(words), self._language), r"^\p{Ll}") & ~is_name
        in_name = self._capital[before] & ~self._opener[before] | self._dot[before]  # Michael J. Fox
        return np.asarray(self._letter[after] | ~self._lettered[before] & (~is_common | in_name))


@cache
def _kinds() -> Array:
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
