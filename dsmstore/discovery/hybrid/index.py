"""All that hybrid knows of a store's words. It depends on the store alone, so it is made when that is written."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.graph import Graph
from dsmstore.discovery.hybrid.sparse import Matrix, matrix, padded, row_ids, row_sizes, top_k, with_columns
from dsmstore.discovery.hybrid.spelling import Forms, Pieces, Spelling
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.lookup import NOUN, places_in

GENERAL_WORDS = 200
HEAD_STRENGTH = 0.7  # about that of one statement


class Definitions(NamedTuple):
    """Words by canonical words."""

    mentions: Matrix  # how early the row's definition has the column, from 0 to 1
    genus: Matrix  # the chance that it is what the row is defined to be


@dataclass(frozen=True)
class Words:
    """An entry for each word."""

    space_id: Array  # its id in each source, or -1
    vector_id: Array
    isa_id: Array
    pos: Array  # a word without a suffix counts as a noun
    preference: Array  # of the words with one key or id, the lowest stands for all: a noun, in lower case
    singular: Array
    canonical: Array  # the word that holds its patterns: `Apple` and `apples` have those of `apple`
    has_pairs: Array
    is_phrase: Array
    # In the space, less the median. So a word with no features counts as the usual one.
    frequency: Array  # its logarithm
    entropy: Array
    feature_entropy: Array
    # In the graph.
    hyponyms: Array  # the strength of the statements that it is a hypernym
    hyponyms_by_head: Array  # the same, with those of the phrases that it heads
    defined_hyponyms: Array  # how many words are defined as one
    settled_hyponyms: Array  # how many are said to be little else
    general_hyponyms: Array  # how many have hyponyms themselves
    headed: Array  # how many words it heads
    modified: Array  # how many it is inside of, as their head or not
    hypernyms: Array  # the strength of the statements that it is a hyponym

    def extended(self, is_phrase: Array) -> "Words":
        """With words that have no evidence."""
        ids = len(self.pos) + np.arange(len(is_phrase))
        given = dict.fromkeys(("space_id", "vector_id", "isa_id"), -1)
        values = given | {"pos": NOUN, "singular": ids, "canonical": ids, "is_phrase": is_phrase}
        return Words(
            **{
                name: np.append(old, np.full(len(ids), values.get(name, 0), old.dtype))
                for name, old in vars(self).items()
            }
        )


@dataclass(frozen=True)
class Index:
    """The first `stored` words are the store's, and the rest have only been asked about.

    Nothing that is worked out for a stored word depends on the rest, so a score never depends on the batch.
    """

    table: pa.Table  # word, pos and key of the stored words, sorted
    texts: pa.Array
    keys: pa.Array
    words: Words
    spelling: Spelling
    heads: Matrix  # words by their heads. Unlike the graph's, it has the words that are not stored.
    inner: Matrix  # words by the stored words inside them
    parts: Matrix  # words by vectors: a word's own, or else those of the words inside it
    graph: Graph
    forms: Forms  # of the words that have a stated hypernym
    definitions: Definitions | None = None  # those that came with the question

    @property
    def stored(self) -> int:
        return len(self.table)

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def voters(self) -> int:
        """How many words have a stated hypernym."""
        return int(np.count_nonzero(self.words.hypernyms))

    @cached_property
    def greatest(self) -> dict[str, float]:
        return {name: getattr(self.words, name).max(initial=0) for name in ("hyponyms_by_head", "headed")}

    @cached_property
    def general_words(self) -> Matrix:
        """One row, of the words that have the most hyponyms."""
        ids = np.flatnonzero(self.words.hyponyms)
        return top_k(matrix(0 * ids, ids, (1, self.size), np.log1p(self.words.hyponyms[ids])), GENERAL_WORDS)

    @cached_property
    def direct_hyponyms(self) -> Matrix:
        """Hypernyms by hyponyms: how strongly patterns and heads put one under the other."""
        return (self.graph.strengths + self.graph.strengths @ self.graph.heads + HEAD_STRENGTH * self.heads).T.tocsr()

    @cached_property
    def step_down(self) -> Matrix:
        return self.graph.step.T.tocsr()

    def to_canonical(self, cells: Matrix) -> Matrix:
        """The same cells, with each column moved to its canonical word."""
        moved = with_columns(cells, self.words.canonical[cells.indices], self.size).copy()
        moved.sum_duplicates()
        return moved

    def reach_patterns(self, terms: Array) -> Array:
        """Whether is-a pairs can say anything of each term. Those of nouns say nothing of a verb."""
        return np.asarray(((self.words.pos[terms] == NOUN) | self.words.has_pairs[terms]) & bool(self.voters))

    def has_vector(self, terms: Array) -> Array:
        """Its own, or one that is made from the words inside it."""
        return np.asarray(self.parts.indptr[terms + 1] > self.parts.indptr[terms])

    def are_established(self, ids: Array) -> Array:
        """Whether each is a single word, or has contexts or hyponyms of its own. In a store of patterns, all are."""
        words = self.words
        has_contexts = (words.space_id[ids] >= 0) | (words.vector_id[ids] >= 0) | (not self._has_contexts)
        return np.asarray(has_contexts | ~words.is_phrase[ids] | (words.hyponyms[ids] > 2 * HEAD_STRENGTH))

    @cached_property
    def _has_contexts(self) -> bool:
        return bool(self.parts.nnz or self.words.space_id.max(initial=-1) >= 0)

    def tails(self, terms: Array) -> Matrix:
        """Terms by the words that end them."""
        rows, found, sureness = self.spelling.tails(self.keys.take(to_arrow(terms)))
        return matrix(rows, self.words.singular[found], (len(terms), self.size), sureness)

    def are_blank(self, terms: Array) -> Array:
        """Whether nothing is known of each: no word is inside it, and no word of a pattern ends as it does."""
        forms, _ = self.forms.in_terms(pc.utf8_slice_codeunits(self.keys.take(to_arrow(terms)), -4))
        names = self.forms.names.take(to_arrow(forms.indices))
        endings = row_ids(forms)[to_numpy(pc.match_substring_regex(names, "^-.{4}$"))]
        is_blank = row_sizes(self.heads[terms] + self.inner[terms]) + np.bincount(endings, minlength=len(terms)) == 0
        is_blank[is_blank] = row_sizes(self.tails(terms[is_blank])) == 0
        return np.asarray(is_blank)

    def extended(self, keys: pa.Array) -> "Index":
        """An index of stored words, with more that have only their spelling."""
        keys, size = keys.cast(self.keys.type), self.stored + len(keys)
        words, square = self.words.extended(to_numpy(pc.match_substring(keys, " "))), (size, size)
        own, (headed, heading) = self.spelling.pieces(keys), self.spelling.headed_by(keys)
        places = places_in(own.texts, keys)
        among_new = np.where(places < 0, -1, self.stored + places)
        new = own._replace(owners=own.owners + self.stored, words=np.where(own.words < 0, among_new, own.words))
        heads, inner = heads_and_inner(new, words.singular, self.stored)
        heads += matrix(headed, self.stored + heading, square).sign()
        parts = vector_parts(inner + heads, words.vector_id, self.parts.shape[1])
        return replace(
            self,
            texts=pa.concat_arrays([self.texts, keys]),
            keys=pa.concat_arrays([self.keys, keys]),
            words=words,
            heads=padded(self.heads, square) + heads,
            inner=padded(self.inner, square) + inner,
            parts=padded(self.parts, parts.shape) + parts,
            graph=Graph(*(padded(cells, square) for cells in self.graph)),
            forms=self.forms._replace(members=padded(self.forms.members, (len(self.forms.names), size))),
        )


def heads_and_inner(pieces: Pieces, singular: Array, stored: int) -> tuple[Matrix, Matrix]:
    owners, words, shape = pieces.owners, pieces.words, (len(singular), len(singular))
    fit = (words >= 0) & (words != singular[owners]) & (words != owners)
    heads, inner = fit & pieces.is_head, fit & ~pieces.is_head & (words < stored)
    return matrix(owners[heads], words[heads], shape).sign(), matrix(owners[inner], words[inner], shape)


def vector_parts(pieces: Matrix, vector_id: Array, vectors: int) -> Matrix:
    """The words that have no vector, by the vectors of their pieces. Heads are among those twice."""
    rows, ids = row_ids(pieces), vector_id[pieces.indices]
    kept = (vector_id[rows] < 0) & (ids >= 0)
    return matrix(rows[kept], ids[kept], (len(vector_id), vectors), pieces.data[kept])


def representatives(preference: Array, ids: Array, among: Array) -> Array:
    """For each id of one source, which of some words stands for it in an answer, or -1."""
    among = among[ids[among] >= 0]
    order = among[np.argsort(preference[among], stable=True)][::-1]
    chosen = np.full(ids.max(initial=-1) + 1, -1, np.int32)
    chosen[ids[order]] = order
    return chosen
