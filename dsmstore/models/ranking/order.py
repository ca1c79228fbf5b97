"""The one order of answers: by falling score, rounded to FLOAT, and then by word. Ids are in the words' order.

The last digits of a sum depend on the order of its terms, and rounding keeps them from deciding a rank.
sql/steps/ranking.sql says the same for other engines.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.storage.sorting.order import group_starts, order_by, spread

Derived = TypeVar("Derived")

LARGEST = 3e38  # within a FLOAT
FEW_ROWS = 500  # up to here, NumPy's own sort by several keys ends before ours has started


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
        """Each answer's place among its term's, from 0."""
        order, places = self._order(), np.empty(len(self.terms), np.int64)
        places[order] = places_in_groups(self.terms[order])
        return places

    def best(self, k: int) -> "Ranking":
        """The top k of each term, in order of term and rank."""
        order = self._order()
        return self.take(order[places_in_groups(self.terms[order]) < k])

    def _order(self) -> Array:
        keys = self.terms, falling(self.scores), self.others
        return np.lexsort(keys[::-1]) if len(self.terms) <= FEW_ROWS else order_by(*keys)


class Candidates:
    """The rising ids of the words that a search may answer with, and whatever has been worked out from them.

    Those of a whole vocabulary are `lasting`: they serve later questions too, so indexing them pays.
    """

    def __init__(self, ids: Array, lasting: bool = False) -> None:
        self.ids, self.lasting = ids, lasting
        self._derived: dict[Hashable, Any] = {}

    def derived(self, name: Hashable, make: Callable[[], Derived]) -> Derived:
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]  # type: ignore[no-any-return]


def falling(scores: Array) -> Array:
    """Whole numbers that rise as the rounded scores fall."""
    rounded = scores if scores.dtype == np.float32 else np.minimum(np.maximum(scores, -LARGEST), LARGEST)
    bits = (rounded.astype(np.float32, copy=False) + np.float32(0)).view(np.int32)  # adding turns -0 into 0
    return np.where(bits < 0, bits & 0x7FFFFFFF, ~bits)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of ids, in the order of the pairs."""
    return np.asarray(first.astype(np.int64) << 32 | second)


def places_in_groups(groups: Array) -> Array:
    """For rising numbers, how many equal ones come before each."""
    if len(groups) <= FEW_ROWS:
        return np.arange(len(groups)) - groups.searchsorted(groups)
    starts = group_starts(groups)
    return np.arange(len(groups)) - spread(starts, starts, len(groups))
