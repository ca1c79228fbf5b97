"""How alike words are: by their vectors, and by their features in the space."""

import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from dsmstore.discovery.hybrid.index import Index, representatives
from dsmstore.discovery.hybrid.sparse import Matrix, matrix, row_ids, with_columns, with_values
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.search import nearest
from dsmstore.models.lookup import ANY_POS
from dsmstore.models.ranking.order import Candidates, Ranking, pair_keys
from dsmstore.models.spaces.measures import built_in_measure

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.encoded import Encoded

NEIGHBOURS = 80
TOP_FEATURES = 200
BYTES_PER_WORD = 1150  # of the index, and of the searches and rows that a question about many terms keeps


def unit(vectors: Array) -> Array:
    """Scale the rows to the length 1, in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    vectors /= np.maximum(lengths, np.float32(1e-30))
    return vectors


class Similarity:
    """For the words of an index, through the same searches and measures as `discover` and `score` use."""

    def __init__(self, reader: Reader, index: Index, encoded: "Encoded | None" = None) -> None:
        self.encoded = encoded
        self.reader, self.index, self.resources = reader, index, reader.session.resources
        self._stored = Candidates(np.arange(index.stored, dtype=np.int32), reader.lasting)

    def over(self, index: Index) -> Self:
        """For an index with more words. What has been worked out for the stored ones is shared."""
        extended = copy.copy(self)
        extended.index = index
        return extended

    def without_definitions(self) -> Self:
        """For learning, since a lesson is kept for questions that bring other definitions."""
        return self.over(replace(self.index, definitions=None))

    def require(self, more_bytes: int, job: str) -> None:
        """Refuse a job on many terms, which takes this much besides, if it does not fit."""
        self.resources.require(BYTES_PER_WORD * self.index.stored + more_bytes, job)

    def vectors(self, words: Array) -> Array:
        """Words by dimensions, of length 1 or 0."""
        return self._directions(self.index.parts[words], of_units=False)

    def centroids(self, groups: Matrix) -> Array:
        """The direction of each row's weighted words, of those that have vectors of their own."""
        ids = self.index.words.vector_id[groups.indices]
        cells = with_columns(groups, np.maximum(ids, 0), max(1, self.index.parts.shape[1]))
        return self._directions(with_values(cells, cells.data * (ids >= 0)), of_units=True)

    def neighbours(self, terms: Array) -> Matrix:
        """Terms by words: by vectors where a term has one. Features add nothing to those, and are slower to search."""
        index, words, found = self.index, self.index.words, [self._by_vectors(terms, self._stored, NEIGHBOURS + 1)]
        # Without patterns, a neighbour by features has next to nothing to vote for.
        rest = ~index.has_vector(terms) & index.reach_patterns(terms)
        for pos in np.unique(words.pos[terms[rest]]).tolist():
            asked = np.where(rest & (words.pos[terms] == pos), words.space_id[terms], -1)
            found.append(self._by_features(asked, self._stored, NEIGHBOURS, "lin", pos=pos))
        rows, others, scores = Ranking.join(found)
        kept = words.canonical[others] != words.canonical[terms[rows]]
        return matrix(rows[kept], others[kept], (len(terms), index.size), scores[kept])

    def closest(self, terms: Array, among: Candidates, k: int, hyponyms: bool = False) -> Matrix:
        """Terms by words, for those that have too few votes: the nearest by vectors, or else the best by invCL."""
        asked = np.where(self.index.has_vector(terms), -1, self.index.words.space_id[terms])
        found = self._by_vectors(terms, among, k + 1), self._by_features(asked, among, k, "invcl", hyponyms)
        rows, others, scores = Ranking.join(found)
        return matrix(rows, others, (len(terms), self.index.size), scores)

    def measures(self, hyponyms: Array, hypernyms: Array, names: list[str]) -> Array:
        """Measures by pairs, with 0 where a word has no features."""
        narrow, broad = self.index.words.space_id[hyponyms], self.index.words.space_id[hypernyms]
        known, scores = (narrow >= 0) & (broad >= 0), np.zeros((len(names), len(narrow)))
        if known.any():
            measures = list(map(built_in_measure, names))
            pairs, places = np.unique(pair_keys(narrow[known], broad[known]), return_inverse=True)
            scores[:, known] = np.take(self.reader.space.scorer.score(*np.divmod(pairs, 1 << 32), measures), places, 1)
        return np.nan_to_num(scores)

    def top_features(self, terms: Array) -> tuple[Array, Array, Array]:
        """The place of a term, a feature's id, and its weight."""
        from dsmstore.extraction.phrases import ranges

        ids = self.index.words.space_id[terms]
        places, (distinct, rows) = np.flatnonzero(ids >= 0), np.unique(ids[ids >= 0], return_inverse=True)
        held = self.reader.space.rows.read(distinct)
        starts, stops = held.spans[rows].T
        cells, owners = ranges(starts, np.minimum(stops, starts + TOP_FEATURES))
        return places[owners], held.features[cells], held.weights[cells].astype(float)

    def _directions(self, cells: Matrix, of_units: bool) -> Array:
        """`cells` is rows by vectors."""
        if not self.index.parts.shape[1]:
            return np.zeros((cells.shape[0], 1), np.float32)
        stored = self.reader.embedding.vectors
        if of_units:
            cells = with_values(cells, cells.data / np.maximum(stored.norms[cells.indices], 1e-30))
        vectors, rows = stored.rows(cells.indices)
        return unit(with_columns(cells, rows, len(vectors)) @ vectors)

    def _by_vectors(self, terms: Array, among: Candidates, k: int) -> Ranking:
        """The cosine of each term's row with its k nearest words, of those that have vectors of their own."""
        rows = np.flatnonzero(self.index.has_vector(terms))
        if not len(rows):
            return Ranking.join([])
        words, ids = self._in_source(among, "vector_id")
        read = self.reader.embedding.vectors.read
        found = Ranking.join(nearest(self.vectors(terms[rows]), ids.ids, read, k, (1, 1), self.resources))
        return Ranking(rows[found.terms], words[found.others], found.scores).take(found.scores > 0)

    def _by_features(
        self, ids: Array, among: Candidates, k: int, measure: str, hyponyms: bool = False, pos: int = ANY_POS
    ) -> Ranking:
        """A measure for each row and its k best words. `ids` has each row's id in the space, or -1."""
        rows = np.flatnonzero(ids >= 0)
        if not len(rows) or not len((offered := self._in_source(among, "space_id", pos))[1].ids):
            return Ranking.join([])
        distinct, places = np.unique(ids[rows], return_inverse=True)
        search = self.reader.space.scorer.search(distinct, offered[1], k, built_in_measure(measure), hyponyms)
        found = Ranking.join(search).best(k)
        cells = matrix(distinct.searchsorted(found.terms), found.others, (len(distinct), len(offered[0])), found.scores)
        cells = cells[places]
        return Ranking(rows[row_ids(cells)], offered[0][cells.indices], cells.data)

    def _in_source(self, among: Candidates, source: str, pos: int = ANY_POS) -> tuple[Array, Candidates]:
        """The word that stands for each id of a source, and the ids that have one."""

        def make() -> tuple[Array, Candidates]:
            words = self.index.words
            some = among.ids if pos == ANY_POS else among.ids[words.pos[among.ids] == pos]
            chosen = representatives(words.preference, getattr(words, source), some)
            return chosen, Candidates(np.flatnonzero(chosen >= 0).astype(np.int32), among.lasting)

        return among.derived((source, pos), make)
