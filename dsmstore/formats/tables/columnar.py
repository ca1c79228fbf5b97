"""Reads tables that need no parsing: Parquet, Arrow, data frames and the results of database queries."""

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
LEAST_ROW_BYTES = 32


class ArrowTable(Table):
    """A Parquet or Arrow file, a snapshot, or anything in memory that Arrow can read."""

    def __init__(self, source: Any, format: str | None, resources: Resources) -> None:
        self._path = source if isinstance(source, Path) else None
        self._files = source.files if isinstance(source, Snapshot) else []
        name = source.name if isinstance(source, Snapshot) else str(source) if format else "the table"
        super().__init__(name, resources)
        self._hash = hashlib.sha256()
        with reading(self.name):
            if self._path:
                with self._path.open("rb") as file:
                    self._hash = hashlib.file_digest(file, "sha256")
            if isinstance(source, Snapshot):
                self._rows, tables = None, source.tables
            elif format == "parquet":
                from dsmstore.formats.tables.datasets import read_parquet

                refuse_versioned(source)
                self._rows, tables = read_parquet(for_arrow(source))
            else:
                table = _read_arrow(source) if format else frame_as_arrow(source, "the table")
                self._rows, tables = len(table), iter([table])
            blocks = _in_blocks(tables, self._block_bytes)
            first = next(blocks)
            self.sample = sample_of(_plain(first.slice(0, SAMPLE_ROWS)))
        self._batches: Iterator[pa.Table] = filter(len, itertools.chain([first], blocks))
        self.header, self.width = first.column_names, first.num_columns

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def _pieces(self) -> Iterator[pa.Table]:
        def prepare(table: pa.Table) -> tuple[pa.Table, list[Any]]:
            table = _plain(table)
            return table, [] if self._path else _content(table)

        with reading(self.name), task(f"Reading {Path(self.name).name}", self._rows) as advance:
            for table, content in self._resources.map(prepare, self._batches):
                for buffer in content:
                    self._hash.update(buffer)
                advance(len(table))
                yield table

    def _chunk(self, piece: pa.Table) -> Chunk:
        return Chunk(piece, len(piece))

    def _where(self, line: int) -> tuple[str, int]:
        return next(((file, line - before) for before, file in self._files[::-1] if before < line), (self.name, line))


def _content(table: pa.Table) -> list[Any]:
    """Return bytes to hash a table by. They depend only on its values, and not on how Arrow lays them out."""
    import pyarrow.csv

    flat = [column for column in table.columns if not holds_arrays(column)]
    flat = [column.cast(pa.string()) if pa.types.is_floating(column.type) else column for column in flat]
    text, sink = pa.table(list(map(as_text, flat)), list(map(str, range(len(flat))))), pa.BufferOutputStream()
    pyarrow.csv.write_csv(text, sink, pyarrow.csv.WriteOptions(include_header=False))
    arrays = [part.flatten() for column in filter(holds_arrays, table.columns) for part in column.chunks]
    return [sink.getvalue(), *(to_numpy(one.drop_null() if one.null_count else one).data for one in arrays)]


def _in_blocks(tables: Iterator[pa.Table], size: int) -> Iterator[pa.Table]:
    """Split and join tables into blocks of about `size` bytes. At least one block is yielded, which may be empty."""
    held: list[pa.Table] = []
    filled = 0
    for table in tables:
        row_bytes = max(LEAST_ROW_BYTES, table.nbytes // max(1, len(table)))
        rows = max(SAMPLE_ROWS, size // row_bytes)
        for part in (table.slice(start, rows) for start in range(0, max(1, len(table)), rows)):
            if filled and (filled + len(part) * row_bytes > size or part.schema != held[0].schema):
                yield pa.concat_tables(held)
                filled = 0
            held = held if filled else []
            held.append(part)
            filled += len(part) * row_bytes
    yield pa.concat_tables(held)


def _read_arrow(path: Location) -> pa.Table:
    """Read a .arrow file, which may be in Arrow's file format or in its stream format."""
    file = pa.memory_map(str(path)) if isinstance(path, Path) else for_arrow(path)
    is_file = file.read(len(ARROW_MAGIC)) == ARROW_MAGIC
    file.seek(0)
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file).read_all()


def frame_as_arrow(source: Any, name: str) -> pa.Table:
    """Convert a frame, or a dict of columns, to an Arrow table. A column given as one string is refused."""
    for column, values in source.items() if isinstance(source, Mapping) else ():
        if isinstance(values, str | bytes):
            raise InputError(name, f"has one text as its column {column!r}", "Give a list, with a value for each row")
    try:
        if type(source).__module__.startswith("pandas"):
            return pa.Table.from_pandas(source, preserve_index=False)
        if type(source).__name__ == "LazyFrame":
            return pa.table(source.collect())
        return pa.table(dict(source) if isinstance(source, Mapping) else source)
    except (TypeError, ValueError, pa.ArrowException) as error:
        cure = "Give a path, or a polars, pandas or Arrow table with one type in each column"
        raise InputError(name, f"cannot be read ({error})", cure) from None


def _plain(table: pa.Table) -> pa.Table:
    """Validate a table, and cast every kind of text column to the plain string type, which all Arrow functions take."""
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
