"""Splits a large block of delimited text in which every line has the right number of fields and no quotes.

It gives the same cells as Arrow's reader in half the time, because it never copies a repeated word.
"""

import threading

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, from_offsets, to_arrow
from dsmstore.formats.distinct import Distinct
from dsmstore.formats.tables.layout import Layout
from dsmstore.formats.tables.roles import holds_numbers

KERNELS = "dsmstore.formats.split_kernels"
EXPECTED_WORDS = 1 << 16
_scratch = threading.local()


def split_regular(block: bytes, layout: Layout) -> pa.Table | None:
    """The block's cells, with words as dictionaries. None if a line is irregular."""
    text, has_returns = np.frombuffer(block, np.uint8), block.endswith(b"\r\n")
    # Cells of under three bytes on average are left to Arrow. Memory that is never written costs nothing.
    room = (1 << len(text).bit_length()) // 3 + 64
    if len(getattr(_scratch, "bounds", ())) < room:  # fresh memory costs more than the splitting does
        _scratch.bounds = np.empty(room, np.int64)
    step = layout.width + has_returns  # a return ends the last cell, as if an empty one came after it
    rows = kernel(KERNELS, "split")(text, ord(layout.delimiter), step, has_returns, _scratch.bounds)
    if rows <= 0:
        return None
    columns = [
        (_plain if holds_numbers(layout.sample, n) else _encoded)(text, _scratch.bounds[n : rows * step + 1], step)
        for n in range(layout.width)
    ]
    return pa.Table.from_arrays(columns, list(map(str, range(layout.width))))


def _plain(text: Array, bounds: Array, step: int) -> pa.Array:
    starts, ends = bounds[:-1:step], bounds[1::step]
    content, offsets = np.empty(ends.sum() - starts.sum() + 16, np.uint8), np.zeros(len(ends) + 1, np.int32)
    kernel(KERNELS, "copy")(text, bounds, step, content, offsets)
    return from_offsets(offsets, content)


def _encoded(text: Array, bounds: Array, step: int) -> pa.Array:
    distinct = Distinct(min(EXPECTED_WORDS, 1 << (len(bounds) // step).bit_length()))
    numbers = distinct.number(text, bounds, step, gap=1)
    return pa.DictionaryArray.from_arrays(to_arrow(numbers), distinct.texts.cast(pa.string()), safe=False)
