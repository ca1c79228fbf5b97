"""Reads a small, hand-made table, such as a review sheet, as rows of strings."""

import re
import unicodedata
from collections.abc import Iterator

from dsmstore.formats.tables.chunks import as_text
from dsmstore.formats.tables.reader import Table
from dsmstore.resources import Resources

FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # what keeps a spreadsheet from running a cell of our CSV
BYTES_PER_ROW, COPIES = 1300, 2  # as the objects that its readers make of it


def numbered_rows(table: Table, resources: Resources, keep_indents: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with its line. Cells are in NFC, and trimmed unless `keep_indents` is set."""
    trim = str.rstrip if keep_indents else str.strip
    before, chunks = table.skip, list(table.map(lambda chunk: chunk))
    needed = sum(BYTES_PER_ROW * len(chunk.table) + COPIES * chunk.table.nbytes for chunk in chunks)
    resources.require(needed, f"Reading {table.name}")
    for chunk in chunks:
        lines = sorted(set(range(1, chunk.lines + 1)) - set(chunk.unsplit))
        for line, *cells in zip(lines, *(as_text(column).to_pylist() for column in chunk.table.columns), strict=True):
            row = [FORMULA_GUARD.sub("", trim(unicodedata.normalize("NFC", cell))) if cell else "" for cell in cells]
            if any(row):
                yield before + line, row
        before += chunk.lines
