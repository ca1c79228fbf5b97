"""Converts between Arrow and NumPy arrays, without copying where possible.

pyarrow's own conversions import pandas if it is installed, which takes longer than most commands do.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def in_one_piece(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column as one array. Unlike `combine_chunks`, it copies nothing if there is only one chunk."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    chunks = column.chunks or [pa.nulls(0, column.type)]
    return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)


def to_numpy(column: pa.Array | pa.ChunkedArray) -> Array:
    """Return a read-only NumPy view of a column of numbers or booleans. The column must have no nulls."""
    column = in_one_piece(column)
    if pa.types.is_boolean(column.type):
        return np.from_dlpack(column.cast(pa.uint8())).view(bool)
    return np.from_dlpack(column)


def to_arrow(values: Array) -> pa.Array:
    if values.dtype == bool:
        return to_arrow(values.view(np.uint8)).cast(pa.bool_())
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def to_table(**columns: Array | pa.Array) -> pa.Table:
    arrays = [to_arrow(column) if isinstance(column, np.ndarray) else column for column in columns.values()]
    return pa.Table.from_arrays(arrays, list(columns))


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Like `np.zeros`, but the array starts on a cache line, which makes SIMD loads faster."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def to_texts(texts: list[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    return from_offsets(np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded))


def from_offsets(offsets: Array, content: Array | bytes) -> pa.Array:
    """Make an array of strings from UTF-8 bytes. String i is `content[offsets[i] : offsets[i + 1]]`."""
    kind = pa.string() if offsets.dtype == np.int32 else pa.large_string()
    return pa.Array.from_buffers(kind, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(content)])


def to_offsets(texts: pa.Array) -> tuple[Array, Array]:
    """Return the UTF-8 of some texts, and the offset in it at which each starts, followed by where the last ends."""
    texts = texts.cast(pa.large_string())
    _, offsets, content = (b"" if buffer is None else buffer for buffer in texts.buffers())
    return np.frombuffer(content, np.uint8), np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]


def search_sorted(known: pa.Array, texts: pa.Array) -> Array:
    """The position of each text in the sorted array `known`, or -1 if it is not there."""
    if not len(known) or not len(texts):
        return np.full(len(texts), -1, np.int32)
    texts = texts if texts.type == known.type else texts.cast(known.type)
    places = np.minimum(to_numpy(pc.search_sorted(known, texts)).astype(np.int32), len(known) - 1)
    places[~to_numpy(pc.equal(known.take(to_arrow(places)), texts))] = -1
    return places


def places_in(texts: pa.Array, known: pa.Array) -> Array:
    """The first position of each text in `known`, or -1 if it is not there."""
    places = pc.index_in(texts.cast(known.type), known)
    return to_numpy(pc.coalesce(places, to_arrow(np.full(1, -1, np.int32))[0]))
