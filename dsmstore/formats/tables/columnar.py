"""Tables that are already in columns: Parquet, Arrow, data frames, and what a database gives."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from dsmstore.errors import InputError
from dsmstore.formats.arrays import to_numpy
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.formats.files.streams import reading
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.snapshots import Snapshot
from dsmstore.formats.tables.table import SAMPLE_ROWS, Table, holds_arrays, sample_of
from dsmstore.formats.tables.versioned import refuse_versioned
from dsmstore.reporting import task
from dsmstore.resources import Resources

ARROW_MAGIC = b"ARROW1"
BYTES_PER_ROW = 32


class ArrowTable(Table):
    """A Parquet or Arrow file, a snapshot, or anything in memory that Arrow can read."""

    def __init__(self, source: Any, format: str | None, resources: Resources) -> None:
        self._path = source if isinstance(source, Path) else None
        self._files = source.files if isinstance(source, Snapshot) else []
        name = source.name if isinstance(source, Snapshot) else str(source) if format else "the table"
        super().__init__(name, resources)
        rows = self._block_bytes // BYTES_PER_ROW
        self._hash = hashlib.sha256()
        with reading(self.name):
            if self._path:
                with self._path.open("rb") as file:
                    self._hash = hashlib.file_digest(file, "sha256")
            if isinstance(source, Snapshot):
                self._rows, tables = None, source.tables
            elif format == "parquet":
                import pyarrow.parquet as pq

                refuse_versioned(source)
                parquet = pq.ParquetFile(for_arrow(source), pre_buffer=False)
                batches = ([batch] for batch in parquet.iter_batches(rows, use_threads=False))
                tables = (pa.Table.from_batches(some, parquet.schema_arrow) for some in itertools.chain([[]], batches))
                self._rows = parquet.metadata.num_rows
            else:
                table = _read_arrow(source) if format else frame_as_arrow(source, "the table")
                self._rows, tables = len(table), iter([table])
            blocks = _in_blocks(tables, rows)
            first = next(blocks)
            self.sample = sample_of(_plain(first.slice(0, SAMPLE_ROWS)))
        self._batches: Iterator[pa.Table] = filter(len, itertools.chain([first], blocks))
        self.header, self.width = first.column_names, first.num_columns

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def _pieces(self) -> Iterator[pa.Table]:
        with reading(self.name), task(f"Reading {Path(self.name).name}", self._rows) as advance:
            for table in map(_plain, self._batches):
                if not self._path:
                    self._hash_rows(table)
                advance(len(table))
                yield table

    def _hash_rows(self, table: pa.Table) -> None:
        """Hash the values, since equal tables can differ in their chunks, types and padding."""
        import pyarrow.csv

        flat = [column for column in table.columns if not holds_arrays(column)]
        text, sink = pa.table(list(map(as_text, flat)), list(map(str, range(len(flat))))), pa.BufferOutputStream()
        pyarrow.csv.write_csv(text, sink, pyarrow.csv.WriteOptions(include_header=False))
        self._hash.update(sink.getvalue())
        for part in (part for column in filter(holds_arrays, table.columns) for part in column.chunks):
            numbers = part.flatten()
            self._hash.update(to_numpy(numbers.drop_null() if numbers.null_count else numbers).data)

    def _chunk(self, piece: pa.Table) -> Chunk:
        return Chunk(piece, len(piece))

    def _where(self, line: int) -> tuple[str, int]:
        return next(((file, line - before) for before, file in self._files[::-1] if before < line), (self.name, line))


def _in_blocks(tables: Iterator[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Large tables cut, and small ones joined, to about `rows` each. There is always one block, if only empty."""
    held: list[pa.Table] = []
    size = 0
    for table in tables:
        for part in (table.slice(start, rows) for start in range(0, max(1, len(table)), rows)):
            if size and (size + len(part) > rows or part.schema != held[0].schema):
                yield pa.concat_tables(held)
                size = 0
            held = held if size else []
            held.append(part)
            size += len(part)
    yield pa.concat_tables(held)


def _read_arrow(path: Location) -> pa.Table:
    """Arrow has a file format and a stream format, and both go by the name .arrow."""
    file = pa.memory_map(str(path)) if isinstance(path, Path) else for_arrow(path)
    is_file = file.read(len(ARROW_MAGIC)) == ARROW_MAGIC
    file.seek(0)
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file).read_all()


def frame_as_arrow(source: Any, name: str) -> pa.Table:
    """A frame, or a dict of columns. Arrow would take a lone text there for a column of its letters."""
    for column, values in source.items() if isinstance(source, Mapping) else ():
        if isinstance(values, str | bytes):
            raise InputError(name, f"has one text as its column {column!r}", "Give a list, with a value for each row")
    try:
        if type(source).__module__.startswith("pandas"):
            return pa.Table.from_pandas(source, preserve_index=False)
        return pa.table(dict(source) if isinstance(source, Mapping) else source)
    except (TypeError, ValueError, pa.ArrowException) as error:
        cure = "Give a path, or a polars, pandas or Arrow table with one type in each column"
        raise InputError(name, f"cannot be read ({error})", cure) from None


def _plain(table: pa.Table) -> pa.Table:
    """Text of every Arrow flavour as plain strings, which all of Arrow's functions take."""
    flavours = (pa.types.is_string_view, pa.types.is_large_string, pa.types.is_null)
    columns = []
    table.validate(full=True)  # Arrow's readers trust a file's offsets and text, and its functions trust them in turn
    for column in table.columns:
        if isinstance(column.type, pa.OpaqueType):  # PostgreSQL's numeric, enum and citext
            column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
        if pa.types.is_dictionary(column.type):
            column = column.cast(pa.dictionary(pa.int32(), pa.string())).cast(pa.string())
        columns.append(column.cast(pa.string()) if any(test(column.type) for test in flavours) else column)
    return pa.Table.from_arrays(columns, table.column_names)
