"""What spelling says about a term: its heads, the words inside it, and its ending."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, places_in, search_sorted, to_arrow, to_numpy
from dsmstore.language.definition import FUNCTION_WORDS, Language
from dsmstore.language.heads import head_words, heads_of, words_of
from dsmstore.language.plurals import singular_terms
from dsmstore.models.sparse import Matrix, matrix

ENDING_BYTES = 8
TAIL_LETTERS = range(4, 21)


class Spelling:
    """Finds words in pieces of text. Each matrix that it returns has a row for each key, and a column for each word.

    `by_key` has the ids of the stored words in order of key. `new_keys` are those of the words that follow them.
    """

    def __init__(self, sorted_keys: pa.Array, by_key: Array, language: Language, new_keys: pa.Array | None = None):
        self.sorted_keys, self.by_key, self.language = sorted_keys, by_key, language
        self._new_keys = sorted_keys[:0] if new_keys is None else new_keys
        self._size = len(by_key) + len(self._new_keys)

    def find(self, keys: pa.Array) -> Array:
        """The id of the word that has each key, or -1."""
        stored, new = search_sorted(self.sorted_keys, keys), places_in(keys, self._new_keys)
        ids = np.where(new < 0, -1, len(self.by_key) + new)
        ids[stored >= 0] = self.by_key[stored[stored >= 0]]
        return ids

    def find_or_singular(self, texts: pa.Array) -> Array:
        """Like `find`, but a text that is no stored word stands for its singular, if that is one."""
        distinct = texts.dictionary_encode()
        ids = self.find(distinct.dictionary)
        if len(missing := np.flatnonzero((ids < 0) | (ids >= len(self.by_key)))):
            singulars = self.find(singular_terms(distinct.dictionary.take(to_arrow(missing)), self.language))
            is_stored = (singulars >= 0) & (singulars < len(self.by_key))
            ids[missing[is_stored]] = singulars[is_stored]
        return np.asarray(ids[to_numpy(distinct.indices)])

    def has_variant(self, keys: pa.Array) -> Array:
        """Whether a word has each key, or differs from it only by hyphens, spaces or a final `s`."""
        changes = [("-", " "), (" ", "-"), ("[ -]", ""), ("s$", "")]
        variants = [keys, *(pc.replace_substring_regex(keys, *change) for change in changes)]
        return np.asarray(self.find(pa.concat_arrays(variants)).reshape(len(variants), -1).max(axis=0) >= 0)

    def heads(self, keys: pa.Array) -> Matrix:
        """`acute heart failure` has the heads `heart failure` and `failure`."""
        return self._content_words(len(keys), *heads_of(keys, self.language))

    def inner_words(self, keys: pa.Array) -> Matrix:
        phrases = np.flatnonzero(to_numpy(pc.match_substring_regex(keys, "[ -]")))
        rows, words = words_of(keys.take(to_arrow(phrases)))
        return self._content_words(len(keys), phrases[rows], words)

    def tails(self, keys: pa.Array) -> Matrix:
        """The stored words that end each key's last word, as `hormone` ends `neurohormone`. A cell is their length."""
        last = pc.replace_substring_regex(keys, "^.*[ -]", "")
        lengths = to_numpy(pc.utf8_length(last))
        sizes = [size for size in TAIL_LETTERS if size + 2 <= lengths.max(initial=0)]
        found = self.find(pa.concat_arrays([last[:0], *(pc.utf8_slice_codeunits(last, -size) for size in sizes)]))
        rows, letters = np.tile(np.arange(len(keys)), len(sizes)), np.repeat(sizes, len(keys))
        kept = (found >= 0) & (found < len(self.by_key)) & (lengths[rows] >= letters + 2)
        return matrix(rows[kept], found[kept], (len(keys), self._size), letters[kept])

    def endings(self, keys: pa.Array) -> Array:
        """See `ending_codes`. Where heads come first, the end of a phrase says nothing, so its head's is taken."""
        return ending_codes(head_words(keys, self.language) if self.language.head == "first" else keys)

    def _content_words(self, count: int, rows: Array, texts: pa.Array) -> Matrix:
        ids = self.find_or_singular(texts)
        kept = (ids >= 0) & ~self.language.listed(texts, *FUNCTION_WORDS)
        return matrix(rows[kept], ids[kept], (count, self._size)).sign()


def ending_codes(keys: pa.Array) -> Array:
    """The last bytes of each key as one number. Words that end alike are next to each other in the order of these."""
    last = pc.binary_slice(pc.utf8_lpad(keys, ENDING_BYTES).cast(pa.large_binary()), -ENDING_BYTES)
    return np.frombuffer(last.buffers()[2] or b"", "<u8", len(keys))


def shared_ending(codes: Array, others: Array) -> Array:
    """How many of their last bytes each two words have in common."""
    return np.asarray(
        ENDING_BYTES - (256 ** np.arange(ENDING_BYTES, dtype=np.uint64)).searchsorted(codes ^ others, "right")
    )
