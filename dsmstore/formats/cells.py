"""Columns of cells as words and as numbers. Rows that hold neither are rejected."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.chunks import Chunk, as_text

LONGEST_WORD = 1000

PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
DECIMAL_COMMA = r"^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][+-]?\d+)?$"
GROUPED_BY_COMMAS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[,.]\d{3}$"


def words(chunk: Chunk, column: int, role: str) -> pa.DictionaryArray:
    """A column trimmed and in NFC. Each distinct cell is cleaned once, so the dictionary may have repeats."""
    encoded = chunk.table.column(column)
    if not pa.types.is_dictionary(encoded.type):
        cells = as_text(encoded)
        encoded = (cells.fill_null("") if cells.null_count else cells).dictionary_encode()
    if not len(encoded):
        return pa.array([], pa.dictionary(pa.int32(), pa.string()))
    indices = pa.concat_arrays([part.indices for part in encoded.chunks])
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
            chunk.reject(faulty[to_numpy(indices)], column, cause, "Correct the row")
    return pa.DictionaryArray.from_arrays(indices, texts, safe=False)


def numbers(chunk: Chunk, column: int, role: str, first_cells: list[str]) -> Array:
    """A column as finite doubles. `first_cells` helps to tell a decimal comma from a thousands comma."""
    cells = chunk.table.column(column)
    if not (pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)):
        cells = as_text(cells)
    try:
        if any("," in cell for cell in first_cells):
            raise pa.ArrowInvalid
        parsed = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        parsed = _typed_numbers(chunk, column, role, first_cells)
    values = to_numpy(parsed.fill_null(np.nan) if parsed.null_count else parsed)
    if not (finite := np.isfinite(values)).all():
        cure = "Correct the row; if it is a header, name the columns with --columns"
        chunk.reject(~finite, column, f"the {role} {{}} is not a finite number", cure)
    return values


def _typed_numbers(chunk: Chunk, column: int, role: str, first_cells: list[str]) -> pa.Array:
    """Numbers as people and spreadsheets write them: padded, grouped, or with a decimal comma."""
    cells = as_text(chunk.table.column(column)).fill_null("")
    encoded = pa.concat_arrays([*cells.chunks, pa.array(first_cells, pa.string())]).dictionary_encode()
    texts, indices = pc.utf8_trim_whitespace(encoded.dictionary), to_numpy(encoded.indices)[: len(cells)]
    plain, comma, grouped, either = (
        to_numpy(pc.match_substring_regex(texts, pattern))
        for pattern in (PLAIN, DECIMAL_COMMA, GROUPED_BY_COMMAS, EITHER_WAY)
    )
    pointed = plain & to_numpy(pc.match_substring(texts, "."))
    decimal_comma, thousands_comma = (comma & ~either).any(), (grouped & ~either).any()
    if decimal_comma and not thousands_comma and not (pointed & ~either).any():
        unclear, grouped = either & pointed, np.zeros_like(grouped)
    elif thousands_comma and not decimal_comma:
        unclear, comma = np.zeros_like(either), np.zeros_like(comma)
    else:
        unclear = either & ~plain
    cause = f"the {role} {{}} reads two ways, with a decimal mark or with a thousands separator"
    chunk.reject(unclear[indices], column, cause, "Write it as 1234 or 1.234, with one decimal mark throughout")
    with_point = pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", ".")
    texts = pc.if_else(to_arrow(comma), with_point, pc.replace_substring(texts, ",", ""))
    readable = pc.if_else(to_arrow(plain | comma | grouped), texts, "nan")
    return readable.cast(pa.float64()).take(to_arrow(indices))
