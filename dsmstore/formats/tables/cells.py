"""Converts a table's columns to words or numbers, and rejects the rows whose cells are not valid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.notation import is_plain, read_numbers

LONGEST_WORD = 1000


def words(chunk: Chunk, column: int, role: str) -> pa.DictionaryArray:
    """Return a column as words: trimmed and in Unicode NFC. The result's dictionary may hold a word twice."""
    encoded = chunk.table.column(column)
    if not pa.types.is_dictionary(encoded.type):
        cells = as_text(encoded)
        encoded = (cells.fill_null("") if cells.null_count else cells).dictionary_encode()
    if not len(encoded):
        return pa.array([], pa.dictionary(pa.int32(), pa.string()))
    indices = to_numpy(pa.chunked_array([part.indices for part in encoded.chunks]))
    texts = encoded.chunks[-1].dictionary
    printable = pc.all(pc.ascii_is_printable(texts)).as_py()
    if not printable:
        # A byte order mark is left in a cell where two files were joined.
        texts = pc.utf8_normalize(pc.utf8_ltrim(texts, "\ufeff"), "NFC")
    texts = pc.utf8_trim_whitespace(texts)
    lengths = to_numpy(pc.utf8_length(texts))
    faults = {
        f"the {role} is empty": lengths == 0,
        f"the {role} {{}} is longer than {LONGEST_WORD:,} characters": lengths > LONGEST_WORD,
    }
    if not printable:
        broken = to_numpy(pc.match_substring_regex(texts, r"[\t\r\n\x00]"))
        faults[f"the {role} {{}} holds a tab, a line break or a NUL"] = broken
    for cause, faulty in faults.items():
        if faulty.any():
            chunk.reject(faulty[indices], column, cause, "Correct the row")
    return pa.DictionaryArray.from_arrays(to_arrow(indices), texts, safe=False)


def numbers(chunk: Chunk, column: int, role: str, first_cells: list[str], may_group: bool = False) -> Array:
    """Return a column as finite doubles. `first_cells`, from the top of the file, show how its numbers are written."""
    cells = chunk.table.column(column)
    is_text = pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type)
    if not (pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)):
        cells = as_text(cells)
    try:
        if is_text and not is_plain(cells, first_cells):
            raise pa.ArrowInvalid
        parsed = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        parsed, unclear = read_numbers(cells, first_cells, may_group and is_text)
        cause = f"the {role} {{}} reads two ways, with a decimal mark or with a thousands separator"
        chunk.reject(unclear, column, cause, "Write it as 1234 or as 1.2340, with one decimal mark throughout")
    values = to_numpy(parsed.fill_null(np.nan) if parsed.null_count else parsed)
    if not (finite := np.isfinite(values)).all():
        cure = "Correct the row" + "; if it is a header, name the columns with --columns" * (role == "weight")
        chunk.reject(~finite, column, f"the {role} {{}} is not a finite number", cure)
    return values
