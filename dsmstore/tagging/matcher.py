"""The one matcher behind `tag`, the view `tags`, the macro `tag()` and Spark."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, from_offsets, in_one_piece, to_arrow, to_offsets, to_table, to_texts
from dsmstore.formats.distinct import Distinct
from dsmstore.language.definition import FUNCTION_WORDS, Language, matching
from dsmstore.language.keys import folded_words
from dsmstore.language.lemmas import lemmas_of
from dsmstore.language.names import PLURAL_ACRONYM
from dsmstore.language.spellings import without_hyphens
from dsmstore.language.tokens import normalised, split_tokens
from dsmstore.tagging import kernels

KERNELS = kernels.__name__
MOST_FORMS = 500_000  # after this many distinct tokens the cache is emptied, so that memory does not grow
BYTES_PER_FORM = 64  # a text has about one distinct token for this many bytes
SHOUTED_SHARE = 0.3  # if this many labels are long words in capitals, then capitals do not mark acronyms


class Split(NamedTuple):
    """A batch of texts, split into tokens. Text i starts at byte `offsets[i]` and at token `starts[i]`."""

    text: Array
    offsets: Array
    ids: Array  # each token's row in `forms`
    at: Array  # each token's first byte
    ends: Array
    starts: Array
    forms: Array  # see FORM_COLUMNS


class Tokeniser:
    """Splits texts, and remembers the hashes of each distinct token, since folding one is slow."""

    def __init__(self, language: Language) -> None:
        self._language, self._lock = language, threading.Lock()
        self._cache: tuple[Distinct, Array] | None = None  # the tokens so far, and a row of FORM_COLUMNS for each

    def __reduce__(self) -> tuple[type, tuple[Language]]:
        return Tokeniser, (self._language,)

    def split(self, texts: pa.Array) -> Split:
        nothing, line_end = to_texts(["", "\n"])
        lines = pc.binary_join_element_wise(texts.cast(pa.large_string()), nothing, line_end, null_handling="replace")
        text, offsets = to_offsets(lines)
        content = text[: offsets[-1]].tobytes()
        tokens = split_tokens(content, Distinct(expected=1 << (len(content) // BYTES_PER_FORM).bit_length()))
        at, ends, ids = tokens.at.copy(), tokens.ends.copy(), np.from_dlpack(tokens.forms.indices)
        starts = at.searchsorted(offsets.astype(at.dtype))
        return Split(text, offsets, ids, at, ends, starts, self._cached_hashes(tokens.forms.dictionary))

    def _cached_hashes(self, forms: pa.Array) -> Array:
        with self._lock:
            seen, rows = self._cache or (Distinct(), np.empty((0, len(kernels.FORM_COLUMNS)), np.int64))
            self._cache = None  # until it is complete again, so that Ctrl-C cannot leave a token without its hashes
            known, numbers = len(seen), seen.number(*to_offsets(forms))
            if len(seen) > len(rows):
                rows = np.pad(rows, ((0, len(seen)), (0, 0)))
            if len(seen) > known:
                rows[known : len(seen)] = self._hashes(seen.texts[known:])
            self._cache = (seen, rows) if len(seen) <= MOST_FORMS else None
            return rows.take(numbers, axis=0)

    def _hashes(self, forms: pa.Array) -> Array:
        written = normalised(forms, lower=False)
        hyphenated = np.flatnonzero(matching(written, ".-."))
        closed = without_hyphens(written.take(to_arrow(hyphenated))) if len(hyphenated) else written[:0]
        folded, powers = hashed(folded_words(pa.concat_arrays([written, closed]), self._language))
        exact = pc.replace_substring_regex(written, PLURAL_ACRONYM, r"\1")
        columns = folded, powers, folded, powers, hashed(pc.utf8_lower(exact))[0], hashed(exact)[0]
        rows = np.stack([column[: len(forms)] for column in columns], axis=1)
        rows[hyphenated, kernels.CLOSED] = folded[len(forms) :]
        rows[hyphenated, kernels.CLOSED_POWER] = powers[len(forms) :]
        return rows


class Matcher:
    """Finds labels in texts. A text's tags never depend on the other texts. Threads may share it, and it pickles."""

    def __init__(
        self,
        concepts: list[str],
        labels: Sequence[tuple[str, int]],
        variants: Sequence[tuple[str, int]],
        describe: Callable[[int], str],
        language: Language,
    ) -> None:
        """Each label or variant comes with its concept's position. A variant that is also a label is left out.

        `describe` gives a text about a concept. Its words are the clues by which the context chooses that concept.
        """
        self.concepts, self._tokeniser = to_texts(concepts).cast(pa.string()), Tokeniser(language)
        texts = to_texts([label for label, _ in (*labels, *variants)])
        split = self._tokeniser.split(texts)
        self._table, senses = _hash_table(len(split.ids)), np.zeros((len(texts), len(kernels.SENSE_COLUMNS)), np.int64)
        kernel(KERNELS, "add_labels")(split.ids, split.starts, split.forms, self._table, senses)
        senses[:, kernels.CONCEPT] = [concept for _, concept in (*labels, *variants)]
        senses[:, kernels.NEEDS_CASE] = _need_their_case(texts, language)
        senses[:, kernels.NOT_AT_START] = matching(texts, r"^\p{Lu}\p{Ll}*$") & _are_function_words(texts, language)
        slots, is_kept = senses[:, kernels.SLOT], matching(texts, r"[\pL\pN]").copy()
        is_kept[len(labels) :] &= ~np.isin(slots[len(labels) :], slots[: len(labels)])
        senses = senses[is_kept]
        self._senses = senses = senses[np.lexsort((senses[:, kernels.CONCEPT], senses[:, kernels.SLOT]))]
        slots, firsts, sizes = np.unique(senses[:, kernels.SLOT], return_index=True, return_counts=True)
        self._table[slots, kernels.FIRST_SENSE], self._most_senses = firsts, sizes.max(initial=1)

        owners = senses[:, kernels.CONCEPT]
        ambiguous = np.unique(owners[np.repeat(owners[firsts] != owners[firsts + sizes - 1], sizes)])
        split = self._tokeniser.split(to_texts(list(map(describe, ambiguous.tolist()))))
        words, owners = split.forms[split.ids, kernels.FOLDED], np.repeat(ambiguous, np.diff(split.starts))
        empty = self._tokeniser.split(to_texts([*map(language.words.__getitem__, FUNCTION_WORDS), ".,;:&()'s/-\""]))
        is_clue = ~np.isin(words, empty.forms[empty.ids, kernels.FOLDED])
        self._clues = _hash_table(int(is_clue.sum()))
        kernel(KERNELS, "add_clues")(owners[is_clue], words[is_clue], self._clues)

    def find(self, texts: pa.Array | pa.ChunkedArray) -> tuple[Array, Array]:
        """Return the tags in order, as an array of TAG_ROWS, and the UTF-8 to which their byte offsets refer."""
        split, room = self._tokeniser.split(in_one_piece(texts)), -1
        found, scores = len(split.ids) // 2, np.empty(self._most_senses, np.int64)
        while found > room:
            tags, room = np.empty((len(kernels.TAG_ROWS), found), np.int32), found
            found = kernel(KERNELS, "find_tags")(*split, self._table, self._senses, self._clues, scores, tags)
        return tags[:, :found], split.text

    def tag(self, texts: pa.Table) -> pa.Table:
        """Tag the column `text`. Return a row for each tag, which also has the other columns of its text.

        A column `offset` is added to `start` and `end` instead.
        """
        tags, text = self.find(texts["text"])
        rows = texts.drop_columns("text").take(to_arrow(tags[kernels.TEXT]))
        offset = np.from_dlpack(in_one_piece(rows["offset"])) if "offset" in rows.column_names else np.int64(0)
        sizes = tags[kernels.END_BYTE] - tags[kernels.START_BYTE]
        bounds = np.append(0, np.cumsum(sizes)).astype(np.int32)
        places = np.repeat(tags[kernels.START_BYTE] - bounds[:-1], sizes) + np.arange(bounds[-1], dtype=np.int32)
        return to_table(
            document=rows["document"],
            concept=self.concepts.take(to_arrow(tags[kernels.TAGGED])),
            start=tags[kernels.START] + offset,
            end=tags[kernels.END] + offset,
            text=from_offsets(bounds, text.take(places)),
            uncertain=tags[kernels.UNCERTAIN] > 0,
            **{name: rows[name] for name in rows.column_names if name not in ("document", "offset")},
        )

    def concepts_in(self, texts: pa.Array | pa.ChunkedArray, distinct: bool) -> pa.Array:
        """Return a list of concepts for each text, in the order in which it mentions them. NULL gives an empty list."""
        rows, concepts = self.find(texts)[0][: kernels.TAGGED + 1]
        if distinct:
            firsts = np.sort(np.unique(rows.astype(np.int64) << 32 | concepts, return_index=True)[1])
            rows, concepts = rows[firsts], concepts[firsts]
        offsets = rows.searchsorted(np.arange(len(texts) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(to_arrow(offsets), self.concepts.take(to_arrow(concepts)))


def hashed(texts: pa.Array) -> Array:
    """Return two rows: each text's polynomial hash, and the multiplier that appends the text to another hash."""
    kernel(KERNELS, "hash_words")(*to_offsets(texts), *(result := np.empty((2, len(texts)), np.int64)))
    return result


def _hash_table(keys: int) -> Array:
    return np.tile(np.array([0, -1]), (2 << (keys + 1).bit_length(), 1))


def _are_function_words(labels: pa.Array, language: Language) -> Array:
    return language.listed(pc.utf8_lower(labels), *FUNCTION_WORDS)


def _need_their_case(labels: pa.Array, language: Language) -> Array:
    """Which labels would be another word in lower case, as `CAT`, `IT` and `As` would. `HAWT` would not."""
    is_acronym = matching(labels, r"^\p{Lu}{1,5}s?$")
    needs = _are_function_words(labels, language).copy()
    if is_acronym.any() and matching(labels, r"^\P{Ll}*\p{Lu}{6}\P{Ll}*$").mean() < SHOUTED_SHARE:
        some = pc.utf8_lower(labels.filter(to_arrow(is_acronym)))
        needs[is_acronym] |= matching(lemmas_of(some, language), r"^\p{Ll}") | matching(some, "^.$")
    return needs
