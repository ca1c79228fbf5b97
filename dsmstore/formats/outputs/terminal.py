"""A query's rows as an aligned table for people."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from dsmstore.formats.outputs.rows import BATCH_ROWS, describe, is_numeric

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, keep: str = "") -> str:
    """Text that cannot move the cursor, change colours or reverse a line."""
    return CONTROL.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def table_blocks(connection: "DuckDBPyConnection", query: str) -> Iterator[str]:
    columns = describe(connection, query)
    numeric = list(map(is_numeric, columns.values()))
    result = connection.execute(query)
    rows = result.fetchmany(BATCH_ROWS)
    while True:
        yield _table(list(columns), numeric, rows)
        if not (rows := result.fetchmany(BATCH_ROWS)):
            return


def _table(names: list[str], numeric: list[bool], rows: list[tuple[Any, ...]]) -> str:
    columns = []
    for at, name in enumerate(names):
        values = [row[at] for row in rows]
        whole = all(value.is_integer() for value in values if isinstance(value, float))
        cells = [printable(name), *(_cell(value, numeric[at], whole) for value in values)]
        width = max(map(_width, cells))
        cells.insert(1, "─" * width)
        gaps = [" " * (width - _width(cell)) for cell in cells]
        columns.append([gap + cell if numeric[at] else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def _cell(value: Any, numeric: bool, whole: bool) -> str:
    if value is None:
        return "NULL" if numeric else ""
    if isinstance(value, float):
        if value and not 1e-4 <= abs(value) < 1e15:
            return f"{value:.2e}"
        return f"{value:.0f}" if whole else f"{value:.4f}"
    return printable(str(value))


def _width(text: str) -> int:
    if text.isascii() or text.startswith("──"):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
