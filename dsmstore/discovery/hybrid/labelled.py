"""Examples and decisions, once their words have ids."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.models.lookup import Lookup

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.index import Index
    from dsmstore.discovery.hybrid.sparse import Matrix


class Capitals(NamedTuple):
    """For each word, whether it was typed with one, as names are. What is learned depends on the examples alone."""

    in_examples: Array
    anywhere: Array

    @classmethod
    def of(cls, examples: Lookup, asked: Lookup, size: int) -> "Capitals":
        def have_capitals(typed: Lookup) -> Array:
            ids = typed.ids[to_numpy(pc.match_substring_regex(typed.terms, r"^\p{Lu}"))]
            return np.bincount(ids[ids >= 0], minlength=size) > 0

        return cls(taught := have_capitals(examples), taught | have_capitals(asked))


class Labelled(NamedTuple):
    """Pairs of ids that are known to be true or false."""

    hyponyms: Array
    hypernyms: Array
    is_true: Array

    def take(self, places: Array) -> "Labelled":
        return Labelled(*(column[places] for column in self))

    def signs(self, index: "Index") -> "Matrix":
        """Canonical hyponyms by hypernyms: 1 or -1. A pair that is called both true and false is false."""
        from dsmstore.discovery.hybrid.sparse import matrix

        canonical, labels = index.words.canonical, np.where(self.is_true, 1, -len(self.is_true))
        return matrix(canonical[self.hyponyms], canonical[self.hypernyms], (index.size, index.size), labels).sign()
