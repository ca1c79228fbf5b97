"""A sheet of an Excel workbook as a table."""

import hashlib
import logging
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.formats.files.s3 import Location
from dsmstore.formats.files.streams import reading
from dsmstore.formats.tables.chunks import Chunk
from dsmstore.formats.tables.layout import lay_out
from dsmstore.formats.tables.table import SAMPLE_ROWS, Shape, Table
from dsmstore.reporting import log
from dsmstore.resources import Resources

logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of each empty column


class SheetTable(Table):
    """One sheet of a workbook. Its header is guessed as in a text file, and line numbers are Excel's row numbers."""

    def __init__(self, path: Location, shape: Shape, resources: Resources) -> None:
        super().__init__(str(path), resources)
        with reading(self.name):
            self._content = path.read_bytes()
        sheets = _read_sheets(self._content, self.name)
        layouts = {name: lay_out(_first_rows(cells), shape.is_header, shape.widths) for name, cells in sheets.items()}
        sheet = max(sheets, key=lambda name: layouts[name].header is not None)  # a cover sheet may come first
        if len(sheets) > 1:
            log.warning(f"Read only the sheet {sheet!r} of {self.name}, which has {len(sheets)} sheets.")
        cells, layout = sheets[sheet], layouts[sheet]
        self.header, self.width, self.sample = layout.header, cells.num_columns, layout.sample
        self.skip, self.is_text = layout.skip, True
        self._cells = _with_fractions(cells, self._content, sheet, self.skip)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def _pieces(self) -> Iterator[pa.Table]:
        return filter(len, [self._cells])

    def _chunk(self, piece: pa.Table) -> Chunk:
        return Chunk(piece, len(piece))


def _read_sheets(content: bytes, name: str) -> dict[str, pa.Table]:
    """The cells of each visible sheet that is not empty, from its row 1 on."""
    import fastexcel

    try:
        workbook = fastexcel.read_excel(content)
        sheets = [
            workbook.load_sheet(one, header_row=None, skip_rows=0, dtypes="string") for one in workbook.sheet_names
        ]
        filled = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height and sheet.width]
        if not filled:
            raise EmptyInputError(name, "the workbook is empty", "Check that it was saved")
        tables = {sheet.name: pa.record_batch(sheet) for sheet in filled}
    except fastexcel.FastExcelError as error:
        cause = f"it is damaged, has a password or is no workbook ({str(error).splitlines()[0]})"
        raise InputError(name, cause, "Save it again as .xlsx, or as CSV") from None
    return {
        sheet: pa.Table.from_arrays([column.fill_null("") for column in cells.columns], cells.column_names)
        for sheet, cells in tables.items()
    }


def _first_rows(cells: pa.Table) -> list[list[str]]:
    return [[cell.strip() for cell in row.values()] for row in cells.slice(0, SAMPLE_ROWS).to_pylist()]


def _with_fractions(cells: pa.Table, content: bytes, sheet: str, skip: int) -> pa.Table:
    """Return the cells below row `skip`. Columns with fractions are read again as numbers, as text is rounded."""
    import fastexcel

    cells = cells.slice(skip)
    if not len(cells):
        return cells
    typed = fastexcel.read_excel(content).load_sheet(sheet, header_row=None, skip_rows=skip, schema_sample_rows=None)
    for at, column in enumerate(pa.record_batch(typed).columns):
        if pa.types.is_float64(column.type) and pc.any(pc.not_equal(column, pc.floor(column))).as_py():
            cells = cells.set_column(at, cells.column_names[at], column)
    return cells
