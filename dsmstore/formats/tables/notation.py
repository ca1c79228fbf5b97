"""Numbers as people and spreadsheets write them: padded, grouped, or with a decimal comma."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy

PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
BELOW_A_THOUSAND = r"^[+-]?\d{1,3}$"
DECIMAL_COMMA = r"^[+-]?\d*,\d+([eE][+-]?\d+)?$"
GROUPED_BY_COMMAS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
GROUPED_BY_POINTS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"
GROUPED_BY_GAPS = r"^[+-]?[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[,.]\d{3}$"


def is_plain(cells: pa.ChunkedArray, first_cells: list[str]) -> bool:
    """Whether a plain cast is safe for these cells, because no point in them can be a thousands separator."""
    if any("," in cell for cell in first_cells):
        return False
    if not all(re.match(f"{BELOW_A_THOUSAND}|{EITHER_WAY}", cell) for cell in first_cells):
        return True
    return not any(b"." in bytes(part.buffers()[2] or b"") for part in cells.chunks)


def read_numbers(cells: pa.ChunkedArray, first_cells: list[str], may_group: bool) -> tuple[pa.Array, Array]:
    """Parse cells as doubles, with NaN for what is not a number. Also return a mask of the ambiguous cells.

    `1,234` and `1.234` are read in the notation of the column's other numbers. If those do not settle it, `1.234` is a
    fraction, unless `may_group` says that a point might separate thousands.
    """
    encoded = pa.concat_arrays([*cells.fill_null("").chunks, pa.array(first_cells, pa.string())]).dictionary_encode()
    texts, indices = _tidied(encoded.dictionary), to_numpy(encoded.indices)[: len(cells)]
    plain, small, comma, by_commas, by_points, either, pointed, round_ = (
        to_numpy(pc.match_substring_regex(texts, pattern))
        for pattern in (
            PLAIN,
            BELOW_A_THOUSAND,
            DECIMAL_COMMA,
            GROUPED_BY_COMMAS,
            GROUPED_BY_POINTS,
            EITHER_WAY,
            r"\.",
            "0$",
        )
    )
    with_comma, with_point = comma | by_points, by_commas | (plain & pointed)
    says_comma, says_point = (with_comma & ~either).any(), (with_point & ~either).any()
    if says_comma and not says_point:
        unclear = either & pointed & ~(by_points & ~either).any()
    elif says_point and not says_comma:
        unclear, with_comma = either & comma & ~(by_commas & ~either).any(), np.zeros_like(either)
    else:
        unclear, with_comma = either & comma, with_comma & ~either
        # A column that writes `3` for three would not write `45.000` for forty-five, so that point groups thousands.
        if (small.any() or may_group) and not (plain & ~small & ~either).any():
            doubtful = either & pointed
            unclear |= doubtful & (may_group or (doubtful & round_).any() or 3 <= doubtful.sum() <= small.sum())
    swapped = pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", ".")
    texts = pc.if_else(to_arrow(with_comma), swapped, pc.replace_substring(texts, ",", ""))
    readable = pc.if_else(to_arrow(plain | with_comma | by_commas), texts, "nan")
    return readable.cast(pa.float64()).take(to_arrow(indices)), unclear[indices]


def _tidied(texts: pa.Array) -> pa.Array:
    """Remove padding and the gaps between thousands (`1 234`), and turn a Unicode minus sign into a hyphen."""
    texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), r"\p{Zs}", " ")
    texts = pc.replace_substring(texts, "\u2212", "-")
    grouped = pc.match_substring_regex(texts, GROUPED_BY_GAPS)
    return pc.if_else(grouped, pc.replace_substring_regex(texts, "[ '’]", ""), texts)
