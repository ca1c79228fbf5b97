"""Writes and reads an embedding's Parquet file. It is sorted by word, and a word's id is its row number."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose
from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.formats.outputs.vectors import first_rows, to_lists
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import write_table
from dsmstore.storage.tables import read_table
from dsmstore.storage.transaction import Transaction

GROUP_FLOATS = 1 << 19
MOST_GROUP_ROWS = 4096


class Vectors(NamedTuple):
    """Words with their vectors, in the order of import or, if they were trained, commonest first."""

    words: pa.Array
    matrix: Array
    frequencies: pa.Array | None = None


def norms(matrix: Array) -> Array:
    """The length of each row, in double precision."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)))


def _vocabulary(session: Session, words: pa.Array) -> str:
    """Return SQL that presents distinct words as the `vocabulary` of the step `lookup`. Ids are their positions."""
    session.attach("given_words", to_table(term=words, word_id=np.arange(len(words), dtype=np.int32)))
    keys = compose("FROM lookup_keys", asked="FROM given_words")
    return f"SELECT word_id, word, pos, key FROM ({keys}) JOIN given_words ON term = word"


def look_up(session: Session, terms: pa.Array, words: pa.Array) -> Array:
    """The position in `words` of the word that each term means, or -1."""
    session = session.fork()
    session.attach("given_terms", to_table(term=terms, position=np.arange(len(terms))))
    select = "SELECT coalesce(word_id, -1) FROM given_terms LEFT JOIN lookup USING (term) ORDER BY position"
    query = compose(select, asked="FROM given_terms", vocabulary=_vocabulary(session, words))
    return to_numpy(session.arrow(query).column(0))


def write_vectors(transaction: Transaction, session: Session, vectors: Vectors) -> File:
    """Write an embedding's file. If a word occurs twice, its first vector is kept."""
    session, kept = session.fork(), first_rows(vectors.words)
    if repeats := len(vectors.words) - len(kept):
        log.warning(f"Left out {counted(repeats, 'vector')} whose word came before.")
    vocabulary = _vocabulary(session, vectors.words.take(to_arrow(kept)))
    listing = session.arrow(f"SELECT word, pos, key, word_id AS position FROM ({vocabulary}) ORDER BY word")
    rows = kept.take(to_numpy(listing["position"]))
    frequencies = pa.nulls(len(vectors.words), pa.int64()) if vectors.frequencies is None else vectors.frequencies
    step = max(1, min(MOST_GROUP_ROWS, GROUP_FLOATS // vectors.matrix.shape[1]))

    def group(start: int) -> pa.Table:
        some = rows[start : start + step]
        matrix = np.asarray(vectors.matrix[some], np.float32)
        columns = {
            "word_id": to_arrow(np.arange(start, start + len(some), dtype=np.int32)),
            "norm": to_arrow(norms(matrix)),
            "frequency": frequencies.take(to_arrow(some)),
            "vector": to_lists(matrix),
        }
        table = listing.slice(start, step)
        return pa.Table.from_arrays([*table.columns, *columns.values()], [*table.column_names, *columns])

    schema = group(0).schema
    encodings = dict.fromkeys(("word", "key", "position", "word_id", "norm", "vector.list.element"), "PLAIN")
    groups = session.resources.map(group, range(0, len(rows), step))
    return write_table(transaction, "vectors", schema, groups, encodings, len(rows))


class VectorReader:
    """Reads vectors by word id. They are cached if the whole embedding fits in a quarter of the memory limit."""

    def __init__(self, path: Location, name: str, dimensions: int, resources: Resources) -> None:
        self._path, self._name, self.dimensions = path, name, dimensions
        self._resources, self._files = resources, threading.local()
        self._metadata = self._guarded(lambda: pq.read_metadata(for_arrow(self._path)))
        sizes = [self._metadata.row_group(group).num_rows for group in range(self._metadata.num_row_groups)]
        self._starts, self._is_held = np.cumsum([0, *sizes]), np.zeros(len(sizes), bool)
        self._keeps = 16 * self._starts[-1] * self.dimensions <= self._resources.memory
        self._held = np.empty((self._starts[-1] * self._keeps, self.dimensions), np.float32)
        self.norms = to_numpy(self._guarded(lambda: read_table(self._path, ["norm"]))["norm"])

    def rows(self, ids: Array) -> tuple[Array, Array]:
        """Return a matrix that includes the vectors of these ids, and the row of each id in that matrix."""
        if not self._keeps:
            distinct, places = np.unique(ids, return_inverse=True)
            return self._gather(distinct, np.arange(len(distinct))), places
        if not self._is_held.all():
            wanted = np.bincount(self._starts.searchsorted(ids, "right") - 1, minlength=len(self._is_held)) > 0
            list(self._resources.map(self._hold, np.flatnonzero(wanted & ~self._is_held).tolist()))
        return self._held, ids

    def read(self, ids: Array) -> tuple[Array, Array]:
        """Return the vectors of some distinct, sorted ids, and their lengths."""
        matrix, rows = self.rows(ids)
        is_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        return matrix[rows[0] : rows[-1] + 1] if is_run else matrix[rows], self.norms.take(ids)

    def whole(self) -> Vectors:
        """Return all the vectors, in the order in which they were trained or imported."""
        listing = read_table(self._path, ["word", "word_id", "frequency", "position"]).sort_by("position")
        words, ids, frequencies, _ = (column.combine_chunks() for column in listing.columns)
        self._resources.require(4 * len(ids) * self.dimensions, f"The embedding {self._name}")
        return Vectors(words, self._gather(np.arange(len(ids)), np.argsort(to_numpy(ids))), frequencies)

    def _hold(self, group: int) -> None:
        self._held[self._starts[group] : self._starts[group + 1]] = self._guarded(lambda: self._decode(group))
        self._is_held[group] = True

    def _gather(self, ids: Array, rows: Array) -> Array:
        """Read the vectors of sorted ids into a new matrix. That of `ids[i]` goes in row `rows[i]`."""
        matrix, edges = np.empty((len(ids), self.dimensions), np.float32), ids.searchsorted(self._starts)

        def copy(group: int) -> None:
            its = slice(edges[group], edges[group + 1])
            matrix[rows[its]] = self._guarded(lambda: self._decode(group))[ids[its] - self._starts[group]]

        list(self._resources.map(copy, np.flatnonzero(np.diff(edges)).tolist()))
        return matrix

    def _decode(self, group: int) -> Array:
        if not hasattr(self._files, "parquet"):
            self._files.parquet = pq.ParquetFile(for_arrow(self._path), metadata=self._metadata, pre_buffer=False)
        lists = self._files.parquet.read_row_group(group, ["vector"], use_threads=False).column(0).chunk(0)
        return to_numpy(lists.values).reshape(len(lists), self.dimensions)

    def _guarded(self, read: Callable[[], Any]) -> Any:
        try:
            return read()
        except (OSError, ValueError, pa.ArrowException) as error:
            raise DamagedStoreError(f"{self._path} cannot be read ({error}). Run: dsmstore check") from None
