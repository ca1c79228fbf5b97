"""Which words are like a term: by their vectors, by their contexts in the space, and by their endings."""

from functools import cached_property

import numpy as np

from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.spelling import shared_ending
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array, in_one_piece, places_in, to_arrow
from dsmstore.models.embeddings.search import nearest
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.ranking.order import Candidates, Ranking
from dsmstore.models.spaces.measures import built_in_measure
from dsmstore.models.sparse import Matrix, matrix, padded, row_sizes, with_columns, with_values
from dsmstore.storage.tables import read_table

SAME_ENDING = 16  # how many words are tried on each side of a term, in the order of endings
LEAST_ENDING = 3  # bytes


class WordVectors:
    """One embedding, for the words of an index. `ids` has each stored word's id in the embedding, or -1."""

    def __init__(self, embedding: OpenEmbedding, ids: Array) -> None:
        self._embedding, self._ids = embedding, np.append(ids, -1)

    def of(self, index: Index, words: Array, encode: bool = False) -> Array:
        """A row of length 1 for each word. A word without a vector gets the average of the words inside it, or zeros.

        With `encode`, such a word is given to the encoder that made the embedding, if there is one.
        """
        lacks = self._ids.take(words, mode="clip") < 0
        parts = index.graph.inner[words] + index.graph.heads[words]
        own = matrix(np.arange(len(words)), words, parts.shape)
        vectors = self.centroids(own + parts.multiply(lacks[:, None]).tocsr())
        if encode and lacks.any() and (encoder := self._embedding.encoder):
            vectors[lacks] = encoder.encode(index.keys.take(to_arrow(words[lacks])).to_pylist())
        return vectors

    def centroids(self, groups: Matrix) -> Array:
        """For each row of a matrix over words, the direction of their weighted average."""
        stored = self._embedding.vectors
        groups = with_values(groups, groups.data * (self._ids.take(groups.indices, mode="clip") >= 0))
        vectors, rows = stored.rows(ids := self._ids[groups.indices])
        groups.data /= np.maximum(stored.norms[ids], 1e-30)
        return unit_rows(with_columns(groups, rows, len(vectors)) @ vectors)

    def nearest(self, vectors: Array, among: Candidates, k: int) -> Ranking:
        """For each row that is not zero, the k words with the highest cosine."""
        words, ids = among.derived(self, lambda: _in_source(self._ids, among))
        rows, resources = np.flatnonzero(vectors.any(axis=1)), self._embedding.session.resources
        found = Ranking.join(nearest(vectors[rows], ids.ids, self._embedding.vectors.read, k, (1, 1), resources))
        return Ranking(rows[found.terms], words[found.others], found.scores).take(found.scores > 0)


class Similarity:
    """It is made from the index of the stored words, and also serves the indexes that extend it."""

    def __init__(self, reader: Reader, index: Index) -> None:
        self.reader, self.index = reader, index
        # The words that have hypernyms, and so can vote for those of their neighbours.
        self.voters = Candidates(np.flatnonzero(row_sizes(index.graph.parents)).astype(np.int32), reader.lasting)
        self.embeddings: dict[str, WordVectors] = {}
        if (index.words.vector_id >= 0).any():
            self.embeddings["trained"] = WordVectors(reader.embedding, index.words.vector_id)
        if (encoded := reader.embedding.encoded) is not None:
            keys = in_one_piece(read_table(encoded.path, ["key"])["key"])
            self.embeddings["encoded"] = WordVectors(encoded, places_in(index.keys, keys))

    def by_contexts(self, space_ids: Array, among: Candidates, k: int, measure: str, hyponyms: bool = False) -> Ranking:
        """For each position in `space_ids` that is not -1, the k best words by a measure."""
        rows = np.flatnonzero(space_ids >= 0)
        words, offered = among.derived("space", lambda: _in_source(np.append(self.index.words.space_id, -1), among))
        if not len(rows) or not len(offered.ids):
            return Ranking.join([])
        distinct, places = np.unique(space_ids[rows], return_inverse=True)
        search = self.reader.space.scorer.search(distinct, offered, k, built_in_measure(measure), hyponyms)
        found = Ranking.join(search).best(k)
        cells = matrix(distinct.searchsorted(found.terms), found.others, (len(distinct), len(words)), found.scores)
        cells = cells[places].tocoo()
        return Ranking(rows[cells.row], words[cells.col], cells.data).take(cells.data > 0)

    def measures(self, hyponyms: Array, hypernyms: Array, names: list[str]) -> Array:
        """A row for each measure and a column for each pair of ids in the space. It is NaN where an id is -1."""
        known, scores = (hyponyms >= 0) & (hypernyms >= 0), np.full((len(names), len(hyponyms)), np.nan)
        if known.any():
            measures = list(map(built_in_measure, names))
            scores[:, known] = self.reader.space.scorer.score(hyponyms[known], hypernyms[known], measures)
        return scores

    def by_ending(self, codes: Array) -> Ranking:
        """For each ending code, the words with a stated hypernym that end most alike. A score counts shared bytes."""
        words, endings = self._endings
        middle = (endings.searchsorted(codes) + endings.searchsorted(codes, "right")) // 2
        places = middle[:, None] + np.arange(-SAME_ENDING, SAME_ENDING)
        rows, _ = inside = np.nonzero((places >= 0) & (places < len(words)))
        shared = shared_ending(codes[rows], endings[places[inside]])
        return Ranking(rows, words[places[inside]], shared).take(shared >= LEAST_ENDING)

    def stated_hyponyms(self, index: Index) -> Matrix:
        """Hypernyms by hyponyms: how strongly the text states each pair, or a phrase that the hypernym heads."""
        return padded(self._stated_hyponyms, (index.size, index.size))

    @cached_property
    def _stated_hyponyms(self) -> Matrix:
        graph = self.index.graph
        return (graph.strengths + graph.strengths @ graph.heads).T.tocsr()

    @cached_property
    def _endings(self) -> tuple[Array, Array]:
        words = self.index.stated_words
        words = words[self.index.words.ending[words].argsort(stable=True)]
        return words, self.index.words.ending[words]


def unit_rows(vectors: Array) -> Array:
    """Scale each row to the length 1. A row of zeros stays as it is."""
    return np.asarray(vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-30)[:, None])


def _in_source(ids: Array, among: Candidates) -> tuple[Array, Candidates]:
    """Translate some words into the ids of a space or an embedding. Returns the word for each id, and the ids."""
    own, words = ids.take(among.ids, mode="clip"), np.full(ids.max() + 1, -1, np.int32)
    words[own[own >= 0]] = among.ids[own >= 0]
    return words, Candidates(np.flatnonzero(words >= 0).astype(np.int32), among.lasting)
