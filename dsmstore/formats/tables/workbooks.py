"""The sheet of an Excel workbook, as columns of text."""

import pyarrow as pa

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.reporting import log


def read_sheet(content: bytes, name: str) -> pa.Table:
    """The first visible sheet that is not empty, from its row 1 on. A formula gives its saved value."""
    import fastexcel

    try:
        workbook = fastexcel.read_excel(content)
        sheets = [
            workbook.load_sheet(one, header_row=None, skip_rows=0, dtypes="string") for one in workbook.sheet_names
        ]
        filled = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height and sheet.width]
        if not filled:
            raise EmptyInputError(name, "the workbook is empty", "Check that it was saved")
        table = pa.table(pa.record_batch(filled[0]))
    except fastexcel.FastExcelError as error:
        cause = f"it is damaged, has a password or is no workbook ({str(error).splitlines()[0]})"
        raise InputError(name, cause, "Save it again as .xlsx, or as CSV") from None
    if len(filled) > 1:
        log.warning(f"Read only the first sheet of {name}, {filled[0].name!r}, of {len(filled)}.")
    return pa.Table.from_arrays([column.fill_null("") for column in table.columns], table.column_names)
