"""Reads a small, hand-made table, such as a review sheet, as rows of strings."""

import re
import unicodedata
from collections.abc import Iterator

from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.reader import Table
from dsmstore.resources import Resources

FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # what keeps a spreadsheet from running a cell of our CSV
BYTES_PER_ROW, COPIES = 1300, 2  # as the objects that its readers make of it


def numbered_rows(table: Table, resources: Resources) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line. Cells are trimmed and in NFC."""
    before, chunks = table.skip, list(table.map(lambda chunk: chunk))
    needed = sum(BYTES_PER_ROW * len(chunk.table) + COPIES * chunk.table.nbytes for chunk in chunks)
    resources.require(needed, f"Reading {table.name}")
    for chunk in chunks:
        for line, row in zip(_lines(chunk), _rows(chunk), strict=True):
            if any(row):
                yield before + line, row
        before += chunk.lines


def _lines(chunk: Chunk) -> list[int]:
    return sorted(set(range(1, chunk.lines + 1)) - set(chunk.unsplit))


def _rows(chunk: Chunk) -> Iterator[list[str]]:
    for row in zip(*(as_text(column).to_pylist() for column in chunk.table.columns), strict=True):
        yield [FORMULA_GUARD.sub("", unicodedata.normalize("NFC", cell).strip()) if cell else "" for cell in row]
