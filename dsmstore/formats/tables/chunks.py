"""A batch of rows that is being read from a table, with the line numbers that error messages need."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy


class BadRow(NamedTuple):
    line: int
    cause: str
    cure: str
    text: str


@dataclass
class Chunk:
    """Some consecutive rows of a table. Its line numbers count from 1 at the start of the chunk."""

    table: pa.Table
    lines: int
    unsplit: list[int] = field(default_factory=list)  # the lines that gave no row of `table`
    bad: list[BadRow] = field(default_factory=list)
    most_reported: int | None = None  # how many bad rows to record for each cause; None for all
    _dropped: Array | None = None

    def drop(self, rows: Array) -> None:
        """Leave out the rows that the mask `rows` marks, without reporting them."""
        self._dropped = rows if self._dropped is None else self._dropped | rows

    def reject(self, rows: Array, column: int, cause: str, cure: str) -> None:
        """Drop the rows that the mask `rows` marks, and add all but blank ones to `bad`.

        `{}` in `cause` is replaced by the row's cell in `column`.
        """
        positions = np.flatnonzero(rows if self._dropped is None else rows & ~self._dropped)
        self.drop(rows)
        cells = [as_text(cells.take(to_arrow(positions))).fill_null("") for cells in self.table.columns]
        texts = pc.binary_join_element_wise(*cells, "\t")
        filled = pc.greater(pc.utf8_length(pc.utf8_trim_whitespace(texts)), 0)
        lines = np.delete(np.arange(1, self.lines + 1), np.array(self.unsplit, int) - 1)
        for line, cell, text in zip(
            lines[positions[to_numpy(filled)]][: self.most_reported].tolist(),
            cells[column].filter(filled)[: self.most_reported].to_pylist(),
            texts.filter(filled)[: self.most_reported].to_pylist(),
            strict=True,
        ):
            shown = repr(cell.strip()[:40]) + "..." * (len(cell.strip()) > 40)
            self.bad.append(BadRow(line, cause.format(shown), cure, text))

    def kept(self, column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        """Filter the rejected rows out of an array that has one value for each row of the chunk."""
        return column if self._dropped is None else column.filter(to_arrow(~self._dropped))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return any column as strings. Whole doubles are written in full, since pandas and Excel keep long ids so."""
    try:
        return (column.cast(pa.int64()) if _holds_whole_doubles(column) else column).cast(pa.string())
    except pa.ArrowException:  # lists, structs and bytes have no cast
        cells = (cell.hex() if isinstance(cell, bytes) else cell for cell in column.to_pylist())
        return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]], pa.string())


def _holds_whole_doubles(column: pa.ChunkedArray) -> bool:
    if not pa.types.is_float64(column.type):
        return False
    return bool(pc.all(pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 2.0**53))).as_py())
