"""Finding listed phrases among token ids, with an Aho-Corasick automaton."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import BytesAhoCorasick, Implementation

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import Language, matching
from dsmstore.language.names import listed_singulars
from dsmstore.language.tokens import GLUED, NEW_LINE, SCANNING, are_words, normalised, split_tokens
from dsmstore.storage.sorting.order import order_by

SPAN = np.dtype([("start", np.int32), ("stop", np.int32), ("phrase", np.int32), ("longest", np.uint8)], align=True)


class Phrases(NamedTuple):
    """Phrases, split into tokens in the same way as a corpus. Phrase i is `tokens[starts[i]:starts[i + 1]]`."""

    tokens: pa.DictionaryArray
    starts: Array
    gaps: Array

    @classmethod
    def split(cls, texts: pa.Array) -> "Phrases":
        """Split texts that each have at least one token and no line end."""
        forms, gaps, *_ = split_tokens("\n".join(texts.to_pylist()).encode())
        return cls(forms, np.append(np.flatnonzero(gaps == NEW_LINE), len(gaps)), gaps)

    def edge_symbols(self) -> Array:
        """Two rows of flags: which phrases start with an attached symbol (`.NET`), and which end with one (`Na+`)."""
        is_symbol = ~are_words(self.tokens.dictionary)[to_numpy(self.tokens.indices)]
        first, last, touches = self.starts[:-1], self.starts[1:] - 1, np.append(self.gaps == GLUED, False)
        return np.stack([is_symbol[first] & touches[first + 1], is_symbol[last] & touches[last]])


def load_terms(lists: Iterable[list[str]], language: Language, lower: bool = True) -> pa.Array:
    """Merge term lists into one array of distinct terms, spelled as the store spells them, shortest first."""
    loaded = [_without_plurals(_spelled(to_texts(terms)), language) for terms in lists]
    loaded = [pc.utf8_lower(terms) if lower else terms for terms in loaded]
    terms = pc.unique(pa.concat_arrays([to_texts([]), *loaded]))
    terms = terms.take(pc.sort_indices(terms))
    return terms.take(to_arrow(order_by(to_numpy(pc.utf8_length(terms)))))


def _spelled(terms: pa.Array) -> pa.Array:
    terms = pc.utf8_trim_whitespace(pc.replace_substring_regex(normalised(terms, lower=False), r"[\pZ\p{Cc}_]+", " "))
    return terms.filter(to_arrow(are_words(terms)))


def _without_plurals(terms: pa.Array, language: Language) -> pa.Array:
    """Drop each plural whose singular is in the same list, so that the two count as one word. Names are kept."""
    is_word = ~matching(terms, " ")
    words = pc.unique(terms.filter(to_arrow(is_word)))
    is_plural = listed_singulars(words, language) != np.arange(len(words))
    return pa.concat_arrays([words.filter(to_arrow(~is_plural)), terms.filter(to_arrow(~is_word))])


def digest_of(terms: pa.Array) -> str | None:
    return hashlib.sha256("\n".join(terms.to_pylist()).encode()).hexdigest()[:16] if len(terms) else None


class Matcher:
    """Searches for phrases of two or more token ids. A phrase with a negative id is never found."""

    def __init__(self, ids: Array, starts: Array) -> None:
        sizes = np.diff(starts)
        unknown = np.diff(np.append(0, np.cumsum(ids < 0))[starts])
        usable = np.flatnonzero((sizes > 1) & (unknown == 0))
        buffers = [None, pa.py_buffer(starts.astype(np.int64) * 4), pa.py_buffer(ids.astype(np.int32))]
        keys = pa.Array.from_buffers(pa.large_binary(), len(sizes), buffers).take(to_arrow(usable)).dictionary_encode()
        self._phrases = usable[np.unique(to_numpy(keys.indices), return_index=True)[1]]
        patterns: Sequence[bytes] = keys.dictionary.to_pylist()
        self._automaton = BytesAhoCorasick(patterns, implementation=Implementation.ContiguousNFA) if patterns else None
        # For speed, the automaton only sees neighbouring tokens that this hash table says may be in a phrase.
        inner = np.repeat(np.isin(np.arange(len(sizes)), usable), sizes)
        inner[starts[1:] - 1] = False
        self._pairs = np.zeros(1 << max(12, (16 * int(inner.sum())).bit_length()), bool)
        self._pairs[self._slots(ids)[inner[:-1]]] = True

    def find(self, ids: Array, begins: Array) -> Array:
        """Every occurrence within a sentence, as SPANs in order. `begins` marks each sentence's first token."""
        if self._automaton is None or not len(ids):
            return np.zeros(0, SPAN)
        paired = self._pairs.take(self._slots(ids)) & ~begins[1:]
        wanted = np.zeros(len(ids), bool)
        wanted[1:] |= paired
        wanted[:-1] |= paired
        places = np.flatnonzero(wanted)
        found = self._automaton.find_matches_as_indexes(ids[places].astype(np.int32).tobytes(), overlapping=True)
        phrase, start, stop = np.fromiter(itertools.chain.from_iterable(found), np.int64).reshape(-1, 3).T
        # The automaton reads bytes, four to a token, with the unwanted tokens cut out. So keep only the matches that
        # start at a token and span no cut.
        first, last = start >> 2, (stop >> 2) - 1
        stretch = np.cumsum(np.append(True, ~paired)[places])
        whole = (start & 3 == 0) & (stretch[first] == stretch[last])
        spans = np.zeros(int(whole.sum()), SPAN)
        spans["start"], spans["stop"] = places[first[whole]], places[last[whole]] + 1
        spans["phrase"] = self._phrases[phrase[whole]]
        return in_order(spans)

    def _slots(self, ids: Array) -> Array:
        """Hash each pair of neighbouring tokens to a position in `_pairs`."""
        codes = ids.astype(np.uint32)
        mixed = (codes[:-1] * np.uint32(0x9E3779B1) + codes[1:]) * np.uint32(0x85EBCA6B)
        return mixed >> np.uint32(33 - len(self._pairs).bit_length())


def in_order(spans: Array) -> Array:
    """Sort spans by start, longer ones first, and mark as `longest` those that win where spans overlap."""
    spans = spans[order_by(spans["start"], -spans["stop"])]
    longest = np.empty(len(spans), np.uint8)
    kernel(SCANNING, "mark_longest")(spans["start"].copy(), spans["stop"].copy(), longest)
    spans["longest"] = longest
    return spans


class Units(NamedTuple):
    """A passage divided into units that do not overlap: multi-word terms, and the single tokens outside them."""

    first: Array  # whether each token begins a unit
    terms: Array  # the SPANs that are units
    is_inner: Array  # which SPANs are nested in those
    inner_terms: Array  # those nested SPANs
    inner_term_owners: Array  # for each, the position in `terms` of the term around it
    inner_tokens: Array  # the places of the tokens in `terms`
    inner_token_owners: Array  # likewise

    @classmethod
    def of(cls, spans: Array, tokens: int) -> "Units":
        is_unit = spans["longest"] > 0
        terms, owners = spans[is_unit], np.cumsum(is_unit) - 1
        around = terms[owners]
        nested = (spans["stop"] <= around["stop"]) & (spans["stop"] - spans["start"] < around["stop"] - around["start"])
        inside, token_owners = ranges(terms["start"], terms["stop"])
        first = np.ones(tokens, bool)
        first[inside] = False
        first[terms["start"]] = True
        return cls(first, terms, nested, spans[nested], owners[nested], inside, token_owners)


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Concatenate `range(start, stop)` for each pair. Also return which pair each number came from."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owners)) + (starts - (np.cumsum(sizes) - sizes))[owners], owners
