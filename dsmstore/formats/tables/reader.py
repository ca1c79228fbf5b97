"""The one reader of tables: delimited text, JSON Lines, Parquet, Arrow files, workbooks and data frames."""

import hashlib
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from dsmstore.errors import EmptyInputError, InputError, unknown_choice
from dsmstore.formats.arrays import to_numpy
from dsmstore.formats.files.s3 import Location, S3Path, for_arrow, location
from dsmstore.formats.files.streams import LONGEST_LINE, TextStream, check_text, extension, reading
from dsmstore.formats.tables.chunks import BadRow, Chunk, as_text
from dsmstore.formats.tables.delimited import FOLD, fold_lines, split_block, unfolded
from dsmstore.formats.tables.json_lines import keys_of, split_objects
from dsmstore.formats.tables.layout import DELIMITERS, SEPARATORS, IsHeader, find_layout, lay_out
from dsmstore.formats.tables.snapshots import Snapshot
from dsmstore.formats.tables.versioned import refuse_versioned
from dsmstore.formats.tables.workbooks import read_sheet, with_fractions
from dsmstore.reporting import log, task
from dsmstore.resources import Resources

Result = TypeVar("Result")

FORMATS = (*DELIMITERS, "jsonl", "parquet", "arrow", "xlsx")
EXTENSIONS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "arrow",
    ".arrows": "arrow",
    ".feather": "arrow",
    ".xlsx": "xlsx",
}
ARROW_MAGIC = b"ARROW1"
SAMPLE_ROWS = 200
MOST_FIELDS = 10_000
BLOCK_BYTES = 24 << 20
BYTES_PER_ROW = 32


@dataclass(frozen=True)
class Shape:
    """What the caller expects of a table, which guides the guess at its layout."""

    is_header: IsHeader
    widths: Sequence[int]
    delimiters: str = "".join(DELIMITERS.values())
    longest_object: int = LONGEST_LINE  # the bytes that a line of JSON may have
    multiline: bool = False  # whether a quoted cell of a .csv file may hold line breaks


class Table(ABC):
    """A table that is read once. `header` and `sample` are known from the start, `digest` at the end."""

    name: str
    header: list[str] | None
    width: int
    sample: list[list[str]]
    skip = 0
    is_text = False  # whether the header, if any, had to be told from the rows
    delimiter = ""
    counts_first = False
    stray: re.Pattern[bytes] | None = None  # what to delete from delimited text before it is split

    def __init__(self, name: str, resources: Resources) -> None:
        self.name, self._resources = name, resources
        self._block_bytes = max(1 << 16, resources.batch(8, BLOCK_BYTES))

    @property
    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def _pieces(self) -> Iterator[Any]: ...

    @abstractmethod
    def _chunk(self, piece: Any) -> Chunk: ...

    def _where(self, line: int) -> tuple[str, int]:
        """The file that holds one of the table's lines, and which of its lines that is."""
        return self.name, line

    def layout(self) -> str:
        """How the table was read, but for its name and its cells."""
        header = (
            "no header" if self.header is None else f"line {self.skip} as its header" if self.is_text else "a header"
        )
        separator = f" and {SEPARATORS[self.delimiter]} between fields" if self.delimiter and self.width > 1 else ""
        return f"with {header}{separator}"

    def tell(self, roles: Mapping[str, int]) -> None:
        """Say how the table was read, where that was a guess."""
        first = next(iter(self.sample), [""] * self.width)
        cells = ", ".join(f"{role} {first[at][:40]!r}" for role, at in sorted(roles.items(), key=lambda role: role[1]))
        log.info(f"Read {self.name} {self.layout()}. Its first row is {cells}.")

    def map(
        self, convert: Callable[[Chunk], Result], skipped: Callable[[BadRow], None] | None = None
    ) -> Iterator[Result]:
        """Convert the chunks on all threads, in order. A bad row goes to `skipped`, or else is an error."""

        def work(piece: Any) -> tuple[Result, list[BadRow], int] | InputError:
            try:
                chunk = self._chunk(piece)
            except InputError as error:
                return error
            chunk.most_reported = None if skipped else 1000  # the first one ends the reading
            return convert(chunk), chunk.bad, chunk.lines

        before = self.skip
        for outcome in self._resources.map(work, self._pieces()):
            if isinstance(outcome, InputError):
                raise InputError(self.name, outcome.cause, outcome.cure, before + (outcome.line or 1))
            result, bad, lines = outcome
            for row in sorted(bad):
                if skipped is None:
                    file, line = self._where(before + row.line)
                    raise InputError(file, row.cause, row.cure, line)
                skipped(row._replace(line=before + row.line))
            before += lines
            yield result


class TextTable(Table):
    def __init__(self, stream: TextStream, shape: Shape, format: str | None, resources: Resources) -> None:
        super().__init__(stream.name, resources)
        stream.longest_line = shape.longest_object if format == "jsonl" else LONGEST_LINE
        self._stream, self._blocks = stream, stream.blocks(self._block_bytes)
        self._is_folded = shape.multiline and extension(stream.path) == ".csv"
        if self._is_folded:
            self._blocks = fold_lines(self._blocks)
        first = b""
        for block in self._blocks:
            first += block
            if not first.isspace() or len(first) > BLOCK_BYTES:
                break
        check_text(first, self.name, stream.longest_line)
        if first.isspace() and len(first) > BLOCK_BYTES:
            raise InputError(self.name, f"its first {BLOCK_BYTES:,} bytes are blank", "Check how it was written")
        if not first or first.isspace():
            raise EmptyInputError(self.name, "the file is empty", "Check that it was written in full")
        start = re.match(rb"\s*(?:[^\r\n]*(?:\r\n?|\n)){1,%d}" % SAMPLE_ROWS, first)
        head = start.group().splitlines(keepends=True) if start else []
        lines = [line.decode().rstrip("\r\n") for line in head]
        self._keys = keys_of(lines) if format in (None, "jsonl") else []
        self._refuse_too_wide(len(self._keys))
        if self._keys:
            self.header, self.width = self._keys, len(self._keys)
            self.sample = _sample(split_objects(b"".join(head), self._keys).table)
        elif format == "jsonl":
            raise InputError(self.name, "the line is not a JSON object", "Give one object on each line", 1)
        else:
            delimiters = DELIMITERS[format] if format else shape.delimiters
            self._layout = layout = find_layout(lines, delimiters, shape.is_header, shape.widths)
            self.header, self.width, self.sample = layout.header, layout.width, layout.sample
            self.skip, self.is_text = layout.skip, True
            self.delimiter, self.counts_first = layout.delimiter, layout.counts_first
            self._refuse_too_wide(self.width)
        self._first = first[sum(map(len, head[: self.skip])) :]

    @property
    def digest(self) -> str:
        return self._stream.digest

    def _pieces(self) -> Iterator[bytes]:
        first, self._first = self._first, b""
        return filter(None, itertools.chain([first], self._blocks))

    def _chunk(self, piece: bytes) -> Chunk:
        check_text(piece, self.name, self._stream.longest_line)
        if self._keys:
            return split_objects(piece, self._keys)
        chunk = split_block(self.stray.sub(b"", piece) if self.stray else piece, self._layout)
        if self._is_folded and FOLD.encode() in piece:
            chunk.table = unfolded(chunk.table)
        return chunk

    def _refuse_too_wide(self, width: int) -> None:
        if width > MOST_FIELDS:
            cause = f"its rows have {width:,} fields, and {MOST_FIELDS:,} is the most"
            raise InputError(self.name, cause, "Check that the file has one row on each line")


class SheetTable(Table):
    """A workbook's sheet. Its header is found as a text table's is, and its lines are the rows that Excel shows."""

    def __init__(self, path: Location, shape: Shape, resources: Resources) -> None:
        super().__init__(str(path), resources)
        with reading(self.name):
            self._content = path.read_bytes()
        sheet, cells = read_sheet(self._content, self.name)
        first = [[cell.strip() for cell in row.values()] for row in cells.slice(0, SAMPLE_ROWS).to_pylist()]
        layout = lay_out(first, shape.is_header, shape.widths)
        self.header, self.width, self.sample = layout.header, cells.num_columns, layout.sample
        self.skip, self.is_text = layout.skip, True
        self._cells = with_fractions(cells, self._content, sheet, self.skip)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def _pieces(self) -> Iterator[pa.Table]:
        return filter(len, [self._cells])

    def _chunk(self, piece: pa.Table) -> Chunk:
        return Chunk(piece, len(piece))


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
                table = (
                    _read_arrow(pa.memory_map(self.name) if self._path else for_arrow(source))
                    if format
                    else _frame(source)
                )
                self._rows, tables = len(table), iter([table])
            blocks = _in_blocks(tables, rows)
            first = next(blocks)
            self.sample = _sample(_plain(first.slice(0, SAMPLE_ROWS)))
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

        flat = [column for column in table.columns if not _holds_arrays(column)]
        text, sink = pa.table(list(map(as_text, flat)), list(map(str, range(len(flat))))), pa.BufferOutputStream()
        pyarrow.csv.write_csv(text, sink, pyarrow.csv.WriteOptions(include_header=False))
        self._hash.update(sink.getvalue())
        for part in (part for column in filter(_holds_arrays, table.columns) for part in column.chunks):
            numbers = part.flatten()
            self._hash.update(to_numpy(numbers.drop_null() if numbers.null_count else numbers).data)

    def _chunk(self, piece: pa.Table) -> Chunk:
        return Chunk(piece, len(piece))

    def _where(self, line: int) -> tuple[str, int]:
        return next(((file, line - before) for before, file in self._files[::-1] if before < line), (self.name, line))


def open_table(
    source: Any, shape: Shape, resources: Resources, format: str | None = None, encoding: str | None = None
) -> Table:
    """Open a path, an S3 URL, `-` for standard input, a snapshot, or a polars, pandas or Arrow table."""
    if not isinstance(source, str | PathLike | S3Path):
        return ArrowTable(source, None, resources)
    path = location(source)
    format = format.lower() if format else EXTENSIONS.get(extension(path))
    if format and format not in FORMATS:
        raise unknown_choice("input format", format, FORMATS)
    if format == "xlsx":
        return SheetTable(path, shape, resources)
    if format in ("parquet", "arrow"):
        return ArrowTable(path, format, resources)
    return TextTable(TextStream(path, encoding), shape, format, resources)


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


def _read_arrow(file: Any) -> pa.Table:
    """Arrow has a file format and a stream format, and both go by the name .arrow."""
    is_file = file.read(len(ARROW_MAGIC)) == ARROW_MAGIC
    file.seek(0)
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file).read_all()


def _holds_arrays(column: pa.ChunkedArray) -> bool:
    item = getattr(column.type, "value_type", None) if pa.types.is_nested(column.type) else None
    return item is not None and (pa.types.is_floating(item) or pa.types.is_integer(item))


def _frame(source: Any) -> pa.Table:
    try:
        if type(source).__module__.startswith("pandas"):
            return pa.Table.from_pandas(source, preserve_index=False)
        return pa.table(source)
    except (TypeError, ValueError, pa.ArrowException) as error:
        cure = "Give a path, or a polars, pandas or Arrow table with one type in each column"
        raise InputError("the table", f"cannot be read ({error})", cure) from None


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


def _sample(table: pa.Table) -> list[list[str]]:
    columns = [
        ["[...]"] * len(column) if _holds_arrays(column) else as_text(column).to_pylist() for column in table.columns
    ]
    rows = ([(cell or "").strip() for cell in row] for row in zip(*columns, strict=True))
    return [row for row in rows if any(row)]
