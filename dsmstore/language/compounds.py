"""The heads of compounds that are written as one word: a `Windturbine` is a `Turbine`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import FUNCTION_WORDS, Language, matching
from dsmstore.language.lemmas import LONGEST_HEAD, are_known, has_dictionary

SHORTEST_PART, SHORTEST_INNER_HEAD = 3, 4
VOWEL = "[^b-df-hj-np-tv-xz]"


def compound_heads(words: pa.Array, language: Language) -> tuple[Array, pa.Array]:
    """The heads of lower-case compounds, as two columns: the word's position, and the head. Longer heads come first.

    A head is a noun that ends the word, after another word and perhaps a linking letter. `offshorewindpark` has
    `windpark` and `park`. `schwein` has no `wein`, since `sch` is not a word.
    """
    if not language.closes_compounds:
        return np.zeros(0, np.int64), to_texts([])
    parts, rest = _Parts(words, language), words.cast(pa.large_string())
    shortest = np.full(len(rest), SHORTEST_PART)  # a head must be longer than a suffix that ends the word
    for suffix in language.words["suffixes"].split():
        shortest = np.maximum(shortest, to_numpy(pc.ends_with(rest, suffix)) * (len(suffix) + 1))
    lengths, places, heads = _lengths(rest).copy(), [np.zeros(0, np.int64)], [to_texts([])]
    for size in range(min(lengths.max(initial=0) - SHORTEST_PART, LONGEST_HEAD), SHORTEST_PART - 1, -1):
        asked = np.flatnonzero((size >= shortest) & (lengths - size >= SHORTEST_PART))
        asked = asked[parts.are_nouns(pc.utf8_slice_codeunits(rest.take(to_arrow(asked)), -size))]
        asked = asked[parts.are_modifiers(pc.utf8_slice_codeunits(rest.take(to_arrow(asked)), 0, -size))]
        places.append(asked)
        heads.append(pc.utf8_slice_codeunits(rest.take(to_arrow(asked)), -size))
        lengths[asked] = size  # the next head is looked for in this one
        rest = pc.replace_with_mask(rest, to_arrow(np.bincount(asked, minlength=len(rest)) > 0), heads[-1])
    order = np.argsort(owners := np.concatenate(places), kind="stable")
    return owners[order], pa.concat_arrays(heads).take(to_arrow(order))


class _Parts:
    """Tests whether strings can be parts of a compound word. With no dictionary, the given words are used as one."""

    def __init__(self, words: pa.Array, language: Language) -> None:
        self._language, self._links = language, language.words["linking"].split()
        self._own = None if has_dictionary(language) else words.cast(pa.large_string())

    def are_nouns(self, parts: pa.Array) -> Array:
        is_known = self._are_known(pc.utf8_capitalize(parts) if self._language.capitalises_nouns else parts)
        return np.asarray(is_known & ~self._language.listed(parts, *FUNCTION_WORDS, "suffixes"))

    def are_modifiers(self, parts: pa.Array) -> Array:
        """Which texts can come before a head: a word, the stem of one (`schul`, `wasch`), or another compound."""
        found, nothing = np.zeros(len(parts), bool), to_texts([""])[0]
        owners, stems = [np.arange(len(parts))], [parts]
        for link in self._links if len(parts) else ():
            whole = pc.binary_join_element_wise(parts, to_texts([link])[0], nothing)
            found |= self._are_words(whole) & (_lengths(parts) > SHORTEST_PART)
            owners.append(np.flatnonzero(to_numpy(pc.ends_with(parts, link))))
            stems.append(pc.utf8_slice_codeunits(parts.take(to_arrow(owners[-1])), 0, -len(link)))
        owner, stem = np.concatenate(owners), pa.concat_arrays(stems)
        found[owner[self._are_words(stem)]] = True
        room = _lengths(stem) - SHORTEST_PART
        for size in range(SHORTEST_INNER_HEAD, min(room.max(initial=0) + 1, LONGEST_HEAD)):
            asked = np.flatnonzero(~found[owner] & (size <= room))
            found[owner[asked[self.are_nouns(pc.utf8_slice_codeunits(stem.take(to_arrow(asked)), -size))]]] = True
        return found

    def _are_words(self, parts: pa.Array) -> Array:
        is_pronounceable = (_lengths(parts) >= SHORTEST_PART) & matching(parts, VOWEL)  # an abbreviation has no vowel
        return np.asarray(is_pronounceable & (self._are_known(parts) | self._are_known(pc.utf8_capitalize(parts))))

    def _are_known(self, parts: pa.Array) -> Array:
        return are_known(parts, self._language) if self._own is None else to_numpy(pc.is_in(parts, self._own))


def _lengths(texts: pa.Array) -> Array:
    return to_numpy(pc.utf8_length(texts))
