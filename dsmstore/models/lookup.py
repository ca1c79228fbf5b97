"""Find the stored word that a typed term means: `Lions` may find `lion-n`. The rule is in sql/steps/lookup.sql."""

import copy
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, scripts
from dsmstore.formats.arrays import (
    Array,
    in_one_piece,
    places_in,
    search_sorted,
    to_arrow,
    to_numpy,
    to_table,
    to_texts,
)
from dsmstore.models.ranking.order import Candidates

ANY_POS, NOUN = -1, 0
SUFFIXES = ["n", "v", "j", "r"]  # a part of speech is a place in this list
COLUMNS = ["word", "pos", "key"]
# An SQL query takes as long for one term as for thousands. So the results of lookups of a few terms are cached.
FEW_TERMS, REMEMBERED = 4, 1024
NO_WORDS = to_table(**dict.fromkeys(COLUMNS, to_texts([])))


class Lookup(NamedTuple):
    """The result of a lookup. `ids` has each term's word id, or -1 if it was not found.

    `inexact` explains the terms that are not spelled exactly as stored, or is None if there are none. Its columns are
    term, word_id, choices (if it is ambiguous), is_guess and stem (if it may be a noun).
    """

    terms: pa.Array
    ids: Array
    inexact: pa.Table | None = None

    def detail(self, column: str) -> pa.Array:
        """A column of `inexact`, with a row for each term."""
        if self.inexact is None:
            return pa.nulls(len(self.ids), pa.large_string())
        return self.inexact[column].take(pc.index_in(self.terms, self.inexact["term"])).combine_chunks()


class Vocabulary:
    """The words of a space, an embedding or the is-a pairs. Only the `usable` ones can be found.

    `table` has the columns word, pos and key, sorted by word, and a word's id is its row. `guesses` returns the SQL
    that proposes singulars and variants. `lasting` means that many questions will follow, so indexes pay off.
    """

    def __init__(
        self,
        session: Session,
        table: pa.Table,
        guesses: Callable[[], str],
        lasting: bool,
        usable: Array | None = None,
        untagged: int = ANY_POS,
    ) -> None:
        self._session, self._table, self._guesses, self._lasting = session, table, guesses, lasting
        self.words = self._stored = in_one_piece(table["word"]).cast(pa.large_string())
        self.stored, self._untagged = len(table), untagged
        self.bytes_per_word = self.words.nbytes // max(1, len(table))
        self._usable = np.ones(len(table), bool) if usable is None else usable
        self.is_tagged = table["pos"].null_count < len(table)
        self.pos: Array = np.full(len(table), ANY_POS, np.int8)
        if self.is_tagged:
            self.pos = places_in(table["pos"].combine_chunks(), to_texts(SUFFIXES)).astype(np.int8)
        self._candidates: dict[int, Candidates] = {}
        self._cached_resolve = lru_cache(REMEMBERED)(lambda terms: self._resolve(to_texts(list(terms))))
        self.closest = lru_cache(REMEMBERED)(self._closest)

    def find(self, terms: pa.Array) -> Lookup:
        """Look up terms. An exact spelling always wins, so a binary search answers most, and SQL answers the rest."""
        ids = search_sorted(self._stored, terms)
        missed = (ids < 0) | ~self._usable[ids] if self.stored else ids < 0
        if not missed.any():
            return Lookup(terms, ids)
        if self._lasting and self.is_tagged:
            stems, stem_ids = self._stems
            ids = np.where(missed, stem_ids[search_sorted(stems, terms)], ids)
            if not (missed := ids < 0).any():
                return Lookup(terms, ids)
        rest = terms.filter(to_arrow(missed))
        inexact = self._resolve(rest) if len(rest) > FEW_TERMS else self._cached_resolve(frozenset(rest.to_pylist()))
        ids[missed] = to_numpy(inexact["word_id"])[places_in(rest, inexact["term"].combine_chunks())]
        return Lookup(terms, ids, inexact)

    def _closest(self, term: str) -> str | None:
        """Suggest a stored word for a misspelt term."""
        found = self._session.query(scripts("steps")["closest_word"].body, {"term": term}, vocabulary=self.table)
        return next(iter(found["word"].to_pylist()), None)

    def spell(self, ids: Array) -> pa.Array:
        return self.words.take(to_arrow(ids))

    def candidates(self, pos: int = ANY_POS) -> Candidates:
        """Every word of a part of speech that can be an answer."""
        if pos not in self._candidates:
            fits = pos == ANY_POS or np.where(self.pos == ANY_POS, self._untagged, self.pos) == pos
            self._candidates[pos] = Candidates(np.flatnonzero(self._usable & fits).astype(np.int32), self._lasting)
        return self._candidates[pos]

    def extended(self, words: pa.Array) -> Self:
        """Return a copy with ids for more words, after the stored ones. They are not among the candidates."""
        extended = copy.copy(self)
        extended.words = pa.concat_arrays([self.words, words.cast(pa.large_string())])
        extended.pos = np.append(self.pos, np.full(len(words), ANY_POS, np.int8))
        extended.find, extended.candidates = self.find, self.candidates  # type: ignore[method-assign]
        return extended

    @cached_property
    def table(self) -> pa.Table:
        """The usable words with their ids, as the SQL steps expect them."""
        ids = to_arrow(np.arange(self.stored, dtype=np.int32))
        numbered = self._table.select(COLUMNS).add_column(0, "word_id", ids)
        return numbered if self._usable.all() else numbered.filter(to_arrow(self._usable))

    @cached_property
    def _stems(self) -> tuple[pa.Array, Array]:
        """The word id for each word without its suffix (`lion` for `lion-n`). The last id, -1, means not found."""
        found = self._resolve(self.table["key"].combine_chunks()).sort_by("term")
        return found["term"].combine_chunks(), np.append(to_numpy(found["word_id"]), np.int32(-1))

    def _resolve(self, terms: pa.Array) -> pa.Table:
        query = compose("FROM resolution", asked="", vocabulary="", guesses=self._guesses())
        found = self._session.query(query, asked=to_table(term=terms), vocabulary=self.table)
        return found.set_column(0, "term", found["term"].cast(pa.large_string()))
