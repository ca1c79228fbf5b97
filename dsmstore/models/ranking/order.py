"""The order of answers: highest score first, and then by id, which for a store's words is alphabetical.

Scores are compared in single precision, since the last digits of a sum depend on the order in which it was added.
sql/steps/ranking.sql says the same for other engines.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.storage.sorting.order import group_starts, order_by, spread

Derived = TypeVar("Derived")

LARGEST = 3e38  # within a FLOAT
FEW_ROWS = 500  # up to this many, np.lexsort is quicker than `order_by`


class Ranking(NamedTuple):
    """Scored answers: `others[i]` is an answer for `terms[i]`."""

    terms: Array
    others: Array
    scores: Array

    @classmethod
    def join(cls, parts: Iterable["Ranking"]) -> "Ranking":
        found = list(parts) or [cls(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))]
        return found[0] if len(found) == 1 else cls(*map(np.concatenate, zip(*found, strict=True)))

    def take(self, places: Array) -> "Ranking":
        return Ranking(self.terms[places], self.others[places], self.scores[places])

    def ranks(self) -> Array:
        """The rank of each answer among the answers to the same term, from 0."""
        order, places = self._order(), np.empty(len(self.terms), np.int64)
        places[order] = places_in_groups(self.terms[order])
        return places

    def best(self, k: int) -> "Ranking":
        """The top k of each term, in order of term and rank."""
        order = self._order()
        return self.take(order[places_in_groups(self.terms[order]) < k])

    def _order(self) -> Array:
        keys = self.terms, descending_key(self.scores), self.others
        return np.lexsort(keys[::-1]) if len(self.terms) <= FEW_ROWS else order_by(*keys)


class Candidates:
    """The sorted ids of the words that a search may answer with. `derived` caches what is computed from them.

    `lasting` says that later questions will use the same candidates, so that it pays to build an index of them.
    """

    def __init__(self, ids: Array, lasting: bool = False) -> None:
        self.ids, self.lasting = ids, lasting
        self._derived: dict[Hashable, Any] = {}

    def derived(self, name: Hashable, make: Callable[[], Derived]) -> Derived:
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]  # type: ignore[no-any-return]


def descending_key(scores: Array) -> Array:
    """Integer sort keys that put the highest score first."""
    rounded = scores if scores.dtype == np.float32 else np.minimum(np.maximum(scores, -LARGEST), LARGEST)
    bits = (rounded.astype(np.float32, copy=False) + np.float32(0)).view(np.int32)  # adding turns -0 into 0
    return np.where(bits < 0, bits & 0x7FFFFFFF, ~bits)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of ids, in the order of the pairs."""
    return np.asarray(first.astype(np.int64) << 32 | second)


def places_in_groups(groups: Array) -> Array:
    """Number the items of each run of equal, sorted values: [5, 5, 7] gives [0, 1, 0]."""
    if len(groups) <= FEW_ROWS:
        return np.arange(len(groups)) - groups.searchsorted(groups)
    starts = group_starts(groups)
    return np.arange(len(groups)) - spread(starts, starts, len(groups))
