"""All that hybrid knows about a store's words. It depends on the store alone, so it is made when that is written."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.spelling import Spelling
from dsmstore.formats.arrays import Array
from dsmstore.models.lookup import NOUN
from dsmstore.models.sparse import Matrix, matrix, padded, with_columns, with_values


@dataclass(frozen=True)
class Words:
    """Arrays with an entry for each word."""

    space_id: Array  # its id in the space, or -1
    vector_id: Array  # its id in the embedding, or -1
    isa_id: Array  # its id in the is-a tables, or -1
    pos: Array  # its part of speech. A word without a suffix counts as a noun
    canonical: Array  # the word that stands for all its forms: `apple` for `Apple` and `apples`
    ending: Array  # see `ending_codes`
    is_function_word: Array
    # These two are from the space, less the median of all words. They are NaN for a word that has no contexts.
    frequency: Array  # its logarithm
    entropy: Array
    # These are from the is-a pairs.
    hyponyms: Array  # the summed strength of the statements in which it is the hypernym
    hyponyms_by_head: Array  # the same, with those of the phrases that it heads
    generality: Array  # the logarithm of that, less that of the store's most general word
    defined_hyponyms: Array  # how many words are defined as a kind of it
    sole_hyponyms: Array  # how many are said to be little else
    general_hyponyms: Array  # how many have hyponyms themselves
    compounds: Array  # how many phrases it heads
    hypernyms: Array  # the summed strength of the statements in which it is the hyponym


@dataclass(frozen=True)
class Index:
    """The first `stored` words are the store's. A question may add more, which have only their spelling.

    Nothing about a word depends on which others were added, so a score never depends on what else is asked.
    """

    table: pa.Table  # word, pos and key of the stored words, sorted by word
    keys: pa.Array  # each word in lower case, without its suffix
    words: Words
    graph: Graph
    spelling: Spelling

    @property
    def stored(self) -> int:
        return len(self.table)

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def stated_words(self) -> Array:
        """The words that have a stated hypernym."""
        return np.flatnonzero(self.words.hypernyms)

    def to_canonical(self, cells: Matrix) -> Matrix:
        """Add the columns of a word's forms, such as `Apple` and `apples`, into the column of `apple`."""
        moved = with_columns(cells, self.words.canonical[cells.indices], self.size).copy()
        moved.sum_duplicates()
        return moved

    def pair_matrix(self, hyponyms: Array, hypernyms: Array, values: Array | None = None) -> Matrix:
        """Turn pairs of word ids into a matrix, with hyponyms as rows and hypernyms as columns.

        A word's forms, such as `Apple` and `apples`, count as one. A pair with the id -1 is left out.
        """
        kept, canonical = np.minimum(hyponyms, hypernyms) >= 0, self.words.canonical
        rows, columns = canonical[hyponyms[kept]], canonical[hypernyms[kept]]
        return matrix(rows, columns, (self.size, self.size), None if values is None else values[kept])

    def only_stored(self, cells: Matrix) -> Matrix:
        return with_values(cells, cells.data * (cells.indices < self.stored))

    def extended(self, keys: pa.Array) -> "Index":
        """Return an index that also has some nouns which the store lacks."""
        if not len(keys):
            return self
        keys, size = keys.cast(self.keys.type), self.stored + len(keys)
        new = dict.fromkeys(vars(self.words), np.float32(0)) | {
            **dict.fromkeys(("space_id", "vector_id", "isa_id"), -1),
            **dict.fromkeys(("frequency", "entropy"), np.nan),
            "pos": NOUN,
            "canonical": np.arange(self.stored, size),
            "ending": self.spelling.endings(keys),
            "generality": -np.log1p(self.words.hyponyms_by_head.max(initial=0)),
        }
        words = {
            name: np.append(old, np.full(len(keys), new[name], old.dtype)) for name, old in vars(self.words).items()
        }
        graph = Graph(*(padded(cells, (size, size)) for cells in self.graph))._replace(
            heads=padded(vstack([self.graph.heads, self.to_canonical(self.spelling.heads(keys))]), (size, size)),
            inner=padded(vstack([self.graph.inner, self.spelling.inner_words(keys)]), (size, size)),
        )
        spelling = Spelling(self.spelling.sorted_keys, self.spelling.by_key, self.spelling.language, keys)
        return replace(
            self, keys=pa.concat_arrays([self.keys, keys]), words=Words(**words), graph=graph, spelling=spelling
        )
