"""Writes a query's rows as TSV, CSV, JSON Lines or Parquet. DuckDB formats the lines, and they are streamed."""

import re
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import UsageError, unknown_choice

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMATS = ("table", "tsv", "csv", "jsonl", "parquet", "xlsx")
EXTENSIONS = {".tsv": "tsv", ".txt": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
EXTENSIONS |= {".xlsx": "xlsx"}
BATCH_ROWS = 20_000


def choose_format(format: str | None, path: Path | None, terminal: bool) -> str:
    if format and format.lower() not in FORMATS:
        raise unknown_choice("format", format, FORMATS)
    if format:
        return format.lower()
    if path is None:
        return "table" if terminal else "tsv"
    if path.suffix and path.suffix.lower() not in EXTENSIONS:
        raise UsageError(f"Cannot tell a format from {path}. End it in {', '.join(EXTENSIONS)}, or give --format.")
    return EXTENSIONS.get(path.suffix.lower(), "tsv")


def describe(connection: "DuckDBPyConnection", query: str) -> dict[str, str]:
    """Each column's name and type."""
    return {name: kind for name, kind, *_ in connection.execute(f"DESCRIBE FROM ({query})").fetchall()}


def is_numeric(kind: str) -> bool:
    return bool(re.fullmatch(r"DOUBLE|FLOAT|\w*INT(EGER)?|DECIMAL\([\d, ]+\)", kind))


def write_parquet(connection: "DuckDBPyConnection", query: str, path: Path) -> None:
    connection.execute(f"COPY ({query}) TO {literal(str(path))} (FORMAT parquet, USE_TMP_FILE false)")


def text_blocks(connection: "DuckDBPyConnection", query: str, format: str) -> Iterator[str]:
    """Yield the text of the whole file, many lines at a time."""
    columns = describe(connection, query)
    if format == "jsonl":
        fields = ", ".join(f"{identifier(name)} := {identifier(name)}" for name in columns)
        header, line = [], f"to_json(struct_pack({fields}))::VARCHAR"
    else:
        cell, separator = (_csv_cell, "','") if format == "csv" else (_tsv_cell, "chr(9)")
        names = ", ".join(cell(literal(name)) for name in columns)
        header = connection.execute(f"SELECT concat_ws({separator}, {names})").fetchall()
        texts = {f"coalesce({identifier(name)}::VARCHAR, '')": kind for name, kind in columns.items()}
        cells = ", ".join(text if is_numeric(kind) else cell(text) for text, kind in texts.items())
        line = f"concat_ws({separator}, {cells})"
    result = connection.execute(f"SELECT {line} FROM ({query})")
    while rows := header + result.fetchmany(BATCH_ROWS):
        yield "\n".join(map(itemgetter(0), rows)) + "\n"
        header = []


def _tsv_cell(text: str) -> str:
    """Return SQL that escapes tabs and line breaks in a cell. A word never has any, so words are written exactly."""
    return rf"replace(replace(replace({text}, chr(9), '\t'), chr(10), '\n'), chr(13), '\r')"


def _csv_cell(text: str) -> str:
    """Return SQL that quotes a cell for CSV. `=1+1` gets a leading apostrophe, or a spreadsheet would run it."""
    formula = rf"regexp_matches({text}, '^[=+\-@\t\r]') AND NOT regexp_full_match({text}, '-\d+(\.\d+)?')"
    inert = f"CASE WHEN {formula} THEN '''' || {text} ELSE {text} END"
    quoted = f"""'"' || replace({inert}, '"', '""') || '"'"""
    return rf"""CASE WHEN regexp_matches({text}, '[",;\t\r\n]') THEN {quoted} ELSE {inert} END"""
