"""A table as a corpus: each row is a document, with an id and one or more columns of text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.engines.postgres import is_postgres
from dsmstore.errors import EmptyInputError, InputError, UsageError
from dsmstore.formats.arrays import to_arrow
from dsmstore.formats.tables.chunks import as_text
from dsmstore.formats.tables.databases import DUCKDB_EXTENSIONS, from_duckdb, from_postgres
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import named_roles
from dsmstore.formats.tables.snapshots import Snapshot
from dsmstore.resources import Resources

LONGEST_DOCUMENT = 64 << 20  # bytes, in CSV or JSON Lines
TEXT_COLUMNS = ("text", "content", "body", "sentence", "document", "abstract")
TITLE_COLUMNS = ("document", "title", "name", "url")  # one of these names the rows of a table that has no ids
LONGEST_TITLE = 200  # characters


class DatabaseTable(NamedTuple):
    """A table of a DuckDB file or a PostgreSQL database. With no name, it is the database's only table."""

    database: str
    table: str | None

    def open(self, resources: Resources) -> AbstractContextManager[Snapshot]:
        if is_postgres(self.database):
            return from_postgres(self.database, self.table, None)
        return from_duckdb(Path(self.database), self.table, None, resources)


def database_table(corpus: Any, table: str | None, format: str | None) -> DatabaseTable | None:
    """Return the table that a corpus argument names, or None if the argument is no database."""
    is_file = isinstance(corpus, str | PathLike) and not format and Path(corpus).suffix.lower() in DUCKDB_EXTENSIONS
    return DatabaseTable(str(corpus), table) if is_file or is_postgres(corpus) else None


def open_rows(
    source: Any, text_columns: Sequence[str], resources: Resources, format: str | None, encoding: str | None
) -> Table:
    names = set(map(column_key, text_columns or TEXT_COLUMNS))

    def is_header(row: Sequence[str]) -> bool:
        return not names.isdisjoint(map(column_key, row))

    shape = Shape(is_header, (1,), ",;\t|", LONGEST_DOCUMENT, multiline=format == "csv", has_header=True)
    return open_table(source, shape, resources, format, encoding)


def text_rows(table: Table, text_columns: Sequence[str], id_column: str | None) -> Iterator[tuple[pa.Array, pa.Table]]:
    """Yield batches of rows, each as its ids and its columns of text.

    Without an id column, a row is known by its title, or else by its number. The second row that is titled
    `Mouse` gets the id `Mouse (2)`.
    """
    if not (header := table.header):
        raise _no_rows(table)
    if len(set(map(column_key, text_columns))) < len(text_columns):
        raise UsageError("--text-column names one column twice, which would count its text twice.")
    usual = [header[at] for at in named_roles(header, {"text": TEXT_COLUMNS}).values()]
    wanted = text_columns or usual or (header if len(header) == 1 else ["text"])
    texts, is_by_id = [_column(table, name, "--text-column") for name in wanted], has_ids(table, id_column)
    title = named_roles([name * (at not in texts) for at, name in enumerate(header)], {"title": TITLE_COLUMNS})
    naming = _column(table, id_column or "id", "--id-column") if is_by_id else title.get("title")
    before, seen = 0, Counter[str]()
    for rows in filter(len, table.map(lambda chunk: chunk.table)):
        ids = to_arrow(np.arange(before + 1, before + len(rows) + 1)).cast(pa.string())
        if naming is not None:
            ids = _given_or(as_text(rows.column(naming)).combine_chunks(), ids)
        if naming is not None and not is_by_id:
            ids = pa.array([_distinct(title[:LONGEST_TITLE], seen) for title in ids.to_pylist()], pa.string())
        before += len(rows)
        yield ids, pa.Table.from_arrays([as_text(rows.column(at)) for at in texts], [header[at] for at in texts])
    if not before:
        raise _no_rows(table)


def _no_rows(table: Table) -> EmptyInputError:
    return EmptyInputError(table.name, "it has no rows", "Check that it was written in full")


def has_ids(table: Table, id_column: str | None) -> bool:
    return id_column is not None or "id" in map(column_key, table.header or [])


def row_content(table: str, text: str) -> str:
    """Identify a row that has no id by its letters and digits, since its number changes when another row is deleted."""
    return table + "#" + "".join(filter(str.isalnum, text))


def _column(table: Table, name: str, option: str) -> int:
    header = table.header or []
    keys = [column_key(one) for one in header]
    if column_key(name) in keys:
        return header.index(name) if name in header else keys.index(column_key(name))
    if not table.sample:
        raise _no_rows(table)
    cure = f"Choose one with {option}: {', '.join(one[:40] for one in header[:20])}"
    if table.is_text and option == "--text-column":
        cure += ". If the file is not a table, give --input-format text"
    raise InputError(table.name, f"it has no column named {name!r}", cure)


def _given_or(ids: pa.Array, numbers: pa.Array) -> pa.Array:
    """Return each row's id, or `row 7` if row 7 has an empty one, so that it cannot clash with a real id of 7."""
    import pyarrow.compute as pc

    is_given = pc.and_kleene(ids.is_valid(), pc.binary_length(ids).cast(pa.bool_()))
    return (
        ids if not is_given.false_count else pc.if_else(is_given, ids, pc.binary_join_element_wise("row", numbers, " "))
    )


def _distinct(title: str, seen: Counter[str]) -> str:
    seen[title] += 1
    return title if seen[title] == 1 else _distinct(f"{title} ({seen[title]})", seen)
