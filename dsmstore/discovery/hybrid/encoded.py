"""How alike words are to a pretrained encoder, for a store on which `vectors encode` has run."""

import numpy as np
import pyarrow as pa

from dsmstore.discovery.hybrid.index import Index, representatives
from dsmstore.discovery.hybrid.similarity import NEIGHBOURS, unit
from dsmstore.discovery.hybrid.sparse import Matrix, matrix, top_k, with_columns, with_values
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.models.embeddings.search import nearest
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.lookup import places_in
from dsmstore.models.ranking.order import Ranking
from dsmstore.storage.tables import read_table

MOST_MEMBERS = 100  # of a centroid


def open_encoded(reader: Reader, index: Index) -> "Encoded | None":
    embedding = reader.embedding.encoded
    return None if embedding is None else Encoded(embedding, index)


class Encoded:
    """For the stored words of an index. Its methods take any index that extends that one."""

    def __init__(self, embedding: OpenEmbedding, index: Index) -> None:
        self._resources, self._embedding = embedding.session.resources, embedding
        self.lacked_encoder = False  # whether a word has gone without its vector
        self._keys = read_table(self._embedding.path, ["key"])["key"].combine_chunks().cast(pa.large_string())
        self.ids = places_in(index.keys[: index.stored], self._keys)  # of each stored word's vector, or -1
        self._words = representatives(index.words.preference, self.ids, np.arange(index.stored))
        self._searched = np.flatnonzero(self._words >= 0)

    def vectors(self, index: Index, words: Array, are_terms: bool = False) -> Array:
        """Words by dimensions, of length 1 or 0. The encoder is run on terms and new words that have no vector."""
        keys, ids = index.keys.take(to_arrow(words)), self._ids_of(words)
        if (is_new := words >= index.stored).any():
            ids[is_new] = places_in(keys.filter(to_arrow(is_new)), self._keys)
        held, rows = self._embedding.vectors.rows(ids[ids >= 0])
        vectors = np.zeros((len(words), held.shape[1]), np.float32)
        vectors[ids >= 0] = held[rows]
        if (wanted := (ids < 0) & (is_new | are_terms)).any():
            if encoder := self._embedding.encoder:
                vectors[wanted] = encoder.encode(keys.filter(to_arrow(wanted)).to_pylist())
            else:
                self.lacked_encoder = True
        return vectors

    def centroids(self, groups: Matrix) -> Array:
        """The direction of each row's weighted words."""
        groups = top_k(with_values(groups, groups.data * (self._ids_of(groups.indices) >= 0)), MOST_MEMBERS)
        held, rows = self._embedding.vectors.rows(self.ids[groups.indices])
        return unit(with_columns(groups, rows, len(held)) @ held)

    def neighbours(self, index: Index, terms: Array, vectors: Array) -> Matrix:
        """Terms by words, given the terms' vectors."""
        read, canonical = self._embedding.vectors.read, index.words.canonical
        rows, ids, scores = Ranking.join(
            nearest(vectors, self._searched, read, NEIGHBOURS + 1, (1, 1), self._resources)
        )
        kept = (scores > 0) & (canonical[self._words[ids]] != canonical[terms[rows]])
        return matrix(rows[kept], self._words[ids[kept]], (len(terms), index.size), scores[kept])

    def _ids_of(self, words: Array) -> Array:
        return np.where(words < len(self.ids), self.ids.take(words, mode="clip"), -1)
