"""A query's rows as an Excel workbook. Text is stored as text, so no word becomes a formula, a date or a number."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from dsmstore.engines.quoting import identifier
from dsmstore.errors import UsageError
from dsmstore.formats.outputs.rows import BATCH_ROWS, describe, is_numeric

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767  # Excel's, less a row for the header
LARGEST_EXACT = 10**15  # Excel keeps 15 digits
WIDEST_COLUMN = 60  # characters
CELLS = "dsm_cells"  # a temporary table that holds the rows while the columns' widths are measured


def write_workbook(connection: "DuckDBPyConnection", query: str, path: Path) -> None:
    from xlsxwriter import Workbook

    columns = describe(connection, query)
    # Numbers go through text, so that the FLOAT 0.1 does not become 0.100000001.
    cells = ", ".join(f"{identifier(name)}::VARCHAR" for name in columns)
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {CELLS} AS SELECT {cells} FROM ({query}) LIMIT {MOST_ROWS + 1}")
    ((count, *longest),) = connection.execute(f"SELECT count(*), max(length(COLUMNS(*))) FROM {CELLS}").fetchall()
    lengths = [max(len(name), length or 0) for name, length in zip(columns, longest, strict=True)]
    if count > MOST_ROWS or len(columns) > MOST_COLUMNS or max(lengths) > LONGEST_CELL:
        limits = f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {LONGEST_CELL:,} characters in a cell"
        raise UsageError(f"The result is too large for a workbook, which holds {limits}. Write CSV or Parquet.")
    numeric = list(map(is_numeric, columns.values()))
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as workbook:
        sheet, text = workbook.add_worksheet(), workbook.add_format({"num_format": "@"})
        bold = workbook.add_format({"num_format": "@", "bold": True})
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(columns):
            sheet.set_column(at, at, min(lengths[at] + 2, WIDEST_COLUMN), None if numeric[at] else text)
            sheet.write_string(0, at, name, bold)
        for number, row in enumerate(_taken(connection), 1):
            for at, cell in enumerate(row):
                if cell and numeric[at] and _fits_a_number(cell):
                    sheet.write_number(number, at, float(cell))
                elif cell and cell.startswith("<r>") and cell.endswith("</r>"):  # or XlsxWriter takes it for markup
                    sheet.write_rich_string(number, at, cell[0], cell[1], cell[2:], text)
                elif cell:
                    sheet.write_string(number, at, cell, text)


def _taken(connection: "DuckDBPyConnection") -> Iterator[tuple[str | None, ...]]:
    connection.execute(f"FROM {CELLS}")
    while rows := connection.fetchmany(BATCH_ROWS):
        yield from rows
    connection.execute(f"DROP TABLE {CELLS}")


def _fits_a_number(cell: str) -> bool:
    return abs(int(cell)) < LARGEST_EXACT if cell.lstrip("-").isdecimal() else math.isfinite(float(cell))
