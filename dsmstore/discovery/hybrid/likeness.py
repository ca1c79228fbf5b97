"""How alike words are: by their vectors, and by their features in the space."""

import numpy as np
import pyarrow as pa

from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.matrices import Matrix, matrix, rows_of, used_columns
from dsmstore.discovery.hybrid.words import Words
from dsmstore.embeddings.search import Averages, nearest
from dsmstore.embeddings.table import VectorReader
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.spaces.measures import load_measure
from dsmstore.spaces.scoring import score_ids, search_ids

MEASURES = ("cosine", "invcl", "lin")
TOP_FEATURES = 200
DOT_ROWS = 1 << 11


def unit(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    result: Array = vectors / np.maximum(lengths, np.float32(1e-30))
    return result


def dots(left: Array, rows: Array, right: Array, columns: Array) -> Array:
    """`left[rows[i]] · right[columns[i]]`, in pieces that stay in the cache."""
    result = np.zeros(len(rows), np.float32)
    for some in (slice(start, start + DOT_ROWS) for start in range(0, len(rows), DOT_ROWS)):
        result[some] = np.einsum("ij,ij->i", left[rows[some]], right[columns[some]])
    return result


class Vectors:
    """A word that has no vector takes the mean of the words inside it, where its heads count once more."""

    def __init__(self, reader: Reader, words: Words) -> None:
        self._words, self._resources, ids = words, reader.session.resources, words.vector_id
        self._owners, own = words.owners(ids), np.flatnonzero(ids >= 0)
        self._reader = VectorReader(reader.embedding) if len(own) else None
        shape, pieces = (words.size, len(self._owners)), words.inner + words.heads
        rows, columns = rows_of(pieces), pieces.indices
        kept = (ids[rows] < 0) & (ids[columns] >= 0)
        self.parts = matrix(own, ids[own], shape) + matrix(rows[kept], ids[columns[kept]], shape, pieces.data[kept])
        self.covers: Array = np.diff(self.parts.indptr) > 0

    def of(self, words: Array) -> Array:
        """Vectors of length 1, or 0."""
        return self._sums(self.parts[words])

    def means(self, groups: Matrix) -> Array:
        """The direction of each row's weighted words, of those that have vectors of their own."""
        ids = self._words.vector_id[groups.indices]
        shape = groups.shape[0], len(self._owners)
        return self._sums(matrix(rows_of(groups)[ids >= 0], ids[ids >= 0], shape, groups.data[ids >= 0]), True)

    def nearest(self, terms: Array, among: Array, k: int) -> Matrix:
        """The cosine of each term with its k nearest words, of those that have vectors of their own."""
        shape, ids = (len(terms), self._words.size), self._words.vector_id
        among, rows = among[ids[among] >= 0], np.flatnonzero(self.covers[terms])
        if self._reader is None or not len(among) or not len(rows):
            return matrix(rows[:0], rows[:0], shape)
        parts, first, owners = self.parts[terms[rows]], len(self._owners), self._owners.copy()
        stand_ins = among[~np.isin(owners[ids[among]], among)]  # they share a vector with a word that is not offered
        owners[ids[stand_ins]] = stand_ins
        times = parts.data.astype(np.int64)
        starts = np.append(0, np.cumsum(times))[parts.indptr].astype(np.int32)
        lists = pa.ListArray.from_arrays(to_arrow(starts), to_arrow(np.repeat(parts.indices, times)))
        vectors, asked = Averages(self._reader, first, lists), first + np.arange(len(rows))
        found = pa.concat_tables(
            t for t, _ in nearest(vectors, asked, np.unique(ids[among]), k, (1, 1), self._resources)
        )
        term, other, product = (to_numpy(found[name]) for name in ("term_id", "other_id", "product"))
        kept, lengths = product > 0, to_numpy(found["term_norm"]) * to_numpy(found["other_norm"])
        return matrix(rows[term[kept] - first], owners[other[kept]], shape, product[kept] / lengths[kept])

    def _sums(self, cells: Matrix, scaled: bool = False) -> Array:
        if self._reader is None:
            return np.zeros((cells.shape[0], 1), np.float32)
        cells, ids = used_columns(cells)
        vectors = self._reader.take(ids, self._resources.map)
        return unit(cells @ (unit(vectors) if scaled else vectors))


class Contexts:
    """The space, through the same searches and measures as `discover` and `score` use."""

    def __init__(self, reader: Reader, words: Words) -> None:
        self._space, self._words, self._session = reader.space, words, reader.session.fork()
        self._owners, self.covers = words.owners(words.space_id), words.space_id >= 0
        # How far each word is from the usual one, which is also what a word with no features counts as.
        totals = {"frequency": "ln(frequency)", "entropy": "entropy", "feature_entropy": "feature_entropy"}
        columns = ", ".join(f"coalesce({total}, 0) AS {name}" for name, total in totals.items())
        table = self._session.arrow(f"SELECT word_id, {columns} FROM dsm.words WHERE features > 0 ORDER BY word_id")
        self.totals = {name: np.zeros(words.size) for name in totals}
        for name, values in self.totals.items():
            if self.covers.any():
                stored = to_numpy(table[name])
                values[self.covers] = stored[np.searchsorted(to_numpy(table["word_id"]), words.space_id[self.covers])]
                values[self.covers] -= np.median(stored)

    def nearest(self, terms: Array, among: Array, k: int, measure: str = "lin", hyponyms: bool = False) -> Matrix:
        """The measure for each term and its k best words."""
        ids, session = self._words.space_id, self._session
        rows, among = np.flatnonzero(self.covers[terms]), among[self.covers[among]]
        if not len(rows) or not len(among):
            return matrix(rows[:0], rows[:0], (len(terms), self._words.size))
        session.attach("term_ids", to_table(place=rows, word_id=ids[terms[rows]]))
        session.attach("other_ids", to_table(word=among, word_id=ids[among], owns=self._owners[ids[among]] == among))
        session.keep("wanted", "SELECT DISTINCT word_id, NULL::VARCHAR AS pos FROM term_ids")
        owner = "arg_min(word, (NOT owns, word)) AS word"
        session.keep("candidates", f"SELECT word_id, NULL::VARCHAR AS pos, {owner} FROM other_ids GROUP BY word_id")
        search_ids(self._space, session, load_measure(session, measure), k, hyponyms)
        found = session.arrow("""
            SELECT place, word, score FROM found
            JOIN term_ids ON term_ids.word_id = term_id JOIN candidates ON candidates.word_id = other_id
        """)
        places, words, scores = map(to_numpy, found.columns)
        return matrix(places, words, (len(terms), self._words.size), scores)

    def top_features(self, terms: Array) -> tuple[Array, Array, Array]:
        """The place of a term, a feature's id, and its weight."""
        self._session.attach("term_ids", to_table(place=np.arange(len(terms)), word_id=self._words.space_id[terms]))
        cells = f"FROM dsm.weights JOIN term_ids USING (word_id) WHERE rank <= {TOP_FEATURES} ORDER BY place, rank"
        table = self._session.arrow(f"SELECT place, feature_id, weight::DOUBLE {cells}")
        return to_numpy(table.column(0)), to_numpy(table.column(1)), to_numpy(table.column(2))

    def measures(self, hyponyms: Array, hypernyms: Array) -> dict[str, Array]:
        """0 where a word has no features."""
        ids, session = self._words.space_id, self._session
        places = np.flatnonzero(self.covers[hyponyms] & self.covers[hypernyms])
        result = {name: np.zeros(len(hyponyms)) for name in MEASURES}
        if len(places):
            pairs = to_table(place=places, hyponym_id=ids[hyponyms[places]], hypernym_id=ids[hypernyms[places]])
            session.attach("places", pairs)
            session.keep("pair_ids", "SELECT DISTINCT hyponym_id, hypernym_id FROM places")
            score_ids(self._space, session, [load_measure(session, name) for name in MEASURES])
            columns = ", ".join(f"coalesce({name}, 0) AS {name}" for name in MEASURES)
            scores = session.arrow(f"SELECT place, {columns} FROM places JOIN scores USING (hyponym_id, hypernym_id)")
            for name in MEASURES:
                result[name][to_numpy(scores["place"])] = to_numpy(scores[name])
        return result
