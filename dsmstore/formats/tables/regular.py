"""A short cut for large blocks in which every line has the right number of fields and no quotes.

It gives the same cells as Arrow's reader, in half the time, because it never copies a repeated word.
"""

import threading

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.formats.tables.layout import Layout
from dsmstore.formats.tables.roles import holds_numbers

KERNELS = "dsmstore.formats.tables.kernels"
SLOTS = 1 << 17
_scratch = threading.local()


def split_regular(block: bytes, layout: Layout) -> pa.Table | None:
    """The block's cells, with words as dictionaries that may have repeats. None if a line is irregular."""
    text = np.frombuffer(block, np.uint8)
    # Rows shorter than three bytes for each field are left to Arrow. Memory that is never written costs nothing.
    shape = layout.width, (1 << len(text).bit_length()) // (3 * layout.width) + 1, 2
    if getattr(_scratch, "shape", None) != shape:  # fresh memory costs more than the splitting does
        _scratch.shape, _scratch.spans = shape, np.empty(shape, np.int32)
    spans = _scratch.spans
    rows = kernel(KERNELS, "split")(text, ord(layout.delimiter), spans)
    if rows <= 0:
        return None
    columns = [_column(text, spans[n, :rows], holds_numbers(layout.sample, n)) for n in range(layout.width)]
    return pa.Table.from_arrays(columns, list(map(str, range(layout.width))))


def _column(text: Array, spans: Array, plain: bool) -> pa.Array:
    data, offsets = np.empty(len(text) + 8, np.uint8), np.zeros(len(spans) + 1, np.int32)
    indices, table = np.empty(len(spans), np.int32), np.full(0 if plain else SLOTS, -1, np.int32)
    count = kernel(KERNELS, "gather")(text, spans, table, data, offsets, indices)
    buffers = [None, pa.py_buffer(offsets[: count + 1].copy()), pa.py_buffer(data[: offsets[count]].copy())]
    cells = pa.Array.from_buffers(pa.string(), count, buffers)
    return cells if plain else pa.DictionaryArray.from_arrays(to_arrow(indices), cells, safe=False)
