"""A query's rows as an aligned table for people."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from dsmstore.formats.outputs.rows import BATCH_ROWS, describe, is_numeric
from dsmstore.reporting import log

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
GAP, NARROWEST = "  ", 16  # no column is cut to fewer characters


def printable(text: str, keep: str = "") -> str:
    """Escape control characters, so that text cannot move a terminal's cursor or change its colours."""
    return CONTROL.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def table_blocks(connection: "DuckDBPyConnection", query: str, screen: int = 0) -> Iterator[str]:
    """Yield a query's rows as aligned text. If `screen` gives a width, long cells are cut to fit it."""
    columns = describe(connection, query)
    numeric = list(map(is_numeric, columns.values()))
    result = connection.execute(query)
    rows = result.fetchmany(BATCH_ROWS)
    while True:
        yield _table(list(columns), numeric, rows, screen)
        if not (rows := result.fetchmany(BATCH_ROWS)):
            return


def _table(names: list[str], numeric: list[bool], rows: list[tuple[Any, ...]], screen: int) -> str:
    columns = []
    for at, name in enumerate(names):
        values = [row[at] for row in rows]
        whole = all(value.is_integer() for value in values if isinstance(value, float))
        columns.append([printable(name), *(_cell(value, numeric[at], whole) for value in values)])
    widths = [max(map(_width, cells)) for cells in columns]
    if screen and (fitted := _fitted(widths, numeric, screen)) != widths:
        log.info("Long texts are cut to fit the screen. --format table shows them whole.")
        widths = fitted
    for cells, width, is_number in zip(columns, widths, numeric, strict=True):
        cells[:] = (_padded(cell, width, is_number) for cell in cells)
        cells.insert(1, "─" * width)
    return "".join(GAP.join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def _fitted(widths: list[int], numeric: list[bool], screen: int) -> list[int]:
    """Narrow the widest text columns until the table fits the screen.

    If all but the last column fit in half the screen, nothing is cut, and the last column wraps.
    """
    room = screen - len(GAP) * (len(widths) - 1)
    if 2 * sum(widths[:-1]) <= room:
        return widths
    for most in range(max(room, NARROWEST), NARROWEST - 1, -1):
        fitted = [width if is_number else min(width, most) for width, is_number in zip(widths, numeric, strict=True)]
        if sum(fitted) <= room:
            break
    return fitted


def _padded(cell: str, width: int, is_number: bool) -> str:
    if (spare := width - _width(cell)) < 0:
        from rich.cells import set_cell_size

        return set_cell_size(cell, width - 1) + "…"
    return " " * spare + cell if is_number else cell + " " * spare


def _cell(value: Any, numeric: bool, whole: bool) -> str:
    if value is None:
        return "NULL" if numeric else ""
    if isinstance(value, float):
        if value and not 1e-4 <= abs(value) < 1e15:
            return f"{value:.2e}"
        return f"{value:.0f}" if whole else f"{value:.4f}"
    return printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
