"""What spelling says about words: their singulars, heads, inner words, endings and forms."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.pieces import pieces_of
from dsmstore.discovery.hybrid.sparse import Matrix, matrix
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import FUNCTION_WORDS, Language, matching
from dsmstore.language.plurals import possible_singulars
from dsmstore.models.lookup import places_in, search_sorted

TAIL_LETTERS = range(4, 21)
ENDING_LETTERS = (3, 4, 5, 6, 8, 11)
FEW_BYTES = 500  # of keys: searching the stored words for them is quicker than taking all of them apart


class Pieces(NamedTuple):
    """The heads and the single words of some terms: whose each is, its text, and the stored word that it is, or -1."""

    owners: Array
    texts: pa.Array
    is_head: Array
    words: Array


class Spelling:
    """Finds the stored words in pieces of text. `by_key` is the words in order of key, the preferred one first."""

    def __init__(self, keys: pa.Array, by_key: Array, is_noun: Array, language: Language) -> None:
        self._keys, self.by_key, self._is_noun, self._language = keys, by_key, is_noun, language
        self._sorted_keys = keys if (by_key[1:] > by_key[:-1]).all() else keys.take(to_arrow(by_key))

    def find(self, texts: pa.Array) -> Array:
        places = search_sorted(self._sorted_keys, texts)
        return np.where(places < 0, -1, self.by_key[places]) if len(self.by_key) else places

    def singulars(self, texts: pa.Array, otherwise: Array) -> Array:
        """The stored noun that each text is the plural of."""
        result = otherwise.copy()
        for places, singulars in list(possible_singulars(texts, self._language))[::-1]:
            found = self.find(singulars)
            fit = np.flatnonzero(found >= 0)
            fit = fit[self._is_noun[found[fit]]]
            result[places[fit]] = found[fit]
        return result

    def pieces(self, keys: pa.Array) -> Pieces:
        """Function words are left out."""
        owners, texts, is_head = pieces_of(keys, self._language)
        encoded = texts.dictionary_encode()
        distinct, places = encoded.dictionary, to_numpy(encoded.indices)
        words = self.singulars(distinct, self.find(distinct))[places]
        kept = ~self._language.listed(distinct, *FUNCTION_WORDS)[places]
        return Pieces(owners[kept], texts.filter(to_arrow(kept)), is_head[kept], words[kept])

    def headed_by(self, keys: pa.Array) -> tuple[Array, Array]:
        """The stored words whose heads are among some keys that are not stored, and the place of each head there."""
        if keys.nbytes > FEW_BYTES:
            owners, heads = self._all_absent_heads
        else:
            some = np.flatnonzero(matching(self._keys, "|".join(map(re.escape, keys.to_pylist()))))
            places, heads = self._absent_heads(self._keys.take(to_arrow(some)))
            owners = some[places]
        found = places_in(heads, keys)
        return owners[found >= 0], found[found >= 0]

    @cached_property
    def _all_absent_heads(self) -> tuple[Array, pa.Array]:
        return self._absent_heads(self._keys)

    def _absent_heads(self, keys: pa.Array) -> tuple[Array, pa.Array]:
        pieces = self.pieces(keys)
        absent = pieces.is_head & (pieces.words < 0)
        return pieces.owners[absent], pieces.texts.filter(to_arrow(absent))

    def tails(self, keys: pa.Array) -> tuple[Array, Array, Array]:
        """The stored words that end each key's last word, as `hormone` ends `neurohormone`. Longer is surer."""
        last = pc.replace_substring_regex(keys, "^.*[ -]", "")
        lengths = to_numpy(pc.utf8_length(last))
        sizes = [size for size in TAIL_LETTERS if size + 2 <= lengths.max(initial=0)]
        found = self.find(pa.concat_arrays([last[:0], *(pc.utf8_slice_codeunits(last, -size) for size in sizes)]))
        rows, letters = np.tile(np.arange(len(keys)), len(sizes)), np.repeat(sizes, len(keys))
        kept = (found >= 0) & (lengths[rows] >= letters + 2)
        return rows[kept], found[kept], np.minimum(1, (letters[kept] - 3) / 4)


class Forms(NamedTuple):
    """What some words have in common with others by spelling alone: endings, such as `-itis`, and inner words."""

    names: pa.Array  # sorted
    members: Matrix  # forms by words: how often the word has the form

    @classmethod
    def of(cls, keys: pa.Array, columns: Array, width: int) -> "Forms":
        """`columns` says where each key goes in `members`."""
        places, texts = forms_of(keys)
        encoded = texts.dictionary_encode()
        pa.default_memory_pool().release_unused()
        order = to_numpy(pc.sort_indices(encoded.dictionary))
        rows = np.argsort(order)[to_numpy(encoded.indices)]
        return cls(encoded.dictionary.take(to_arrow(order)), matrix(rows, columns[places], (len(order), width)))

    def in_terms(self, keys: pa.Array) -> tuple[Matrix, Array]:
        """Terms by forms, and for each term the number of its forms that no member has."""
        places, texts = forms_of(keys)
        ids = search_sorted(self.names, texts)
        cells = matrix(places[ids >= 0], ids[ids >= 0], (len(keys), len(self.names)))
        return cells, np.bincount(places[ids < 0], minlength=len(keys))


def forms_of(keys: pa.Array) -> tuple[Array, pa.Array]:
    """Each form of each key, with the key's place."""
    keys, (dash, nothing) = keys.cast(pa.large_string()), to_texts(["-", ""])
    words, lengths = pc.split_pattern(keys, " "), to_numpy(pc.utf8_length(keys))
    places = [np.flatnonzero(lengths >= letters) for letters in ENDING_LETTERS]
    endings = [
        pc.utf8_slice_codeunits(keys.take(to_arrow(some)), -letters)
        for some, letters in zip(places, ENDING_LETTERS, strict=True)
    ]
    texts = [pc.binary_join_element_wise(dash, pa.concat_arrays(endings), nothing), words.flatten()]
    return np.concatenate([*places, to_numpy(pc.list_parent_indices(words))]), pa.concat_arrays(texts)
