"""Encodes lists of numbers in the binary format of PostgreSQL's arrays.

The driver's own encoder is four times slower than the server can load. It passes bytes through unchanged, and a binary
COPY reads those as the type of their column, so we can encode the arrays ourselves.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

OIDS = {pa.int32(): 23, pa.float32(): 700, pa.float64(): 701}  # of the types, in pg_type
HEAD = 5  # words of four bytes: dimensions, flags, the elements' type, their number, and the first index


def with_encoded_arrays(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = [
        _encoded(one) if pa.types.is_list(one.type) and one.type.value_type in OIDS else one for one in batch.columns
    ]
    return pa.RecordBatch.from_arrays(columns, batch.schema.names)


def _encoded(lists: pa.ListArray) -> pa.Array:
    """Encode each list as a header, and then the size and value of each element. A NULL is just the size -1."""
    values, counts = lists.flatten(), _numbers(pc.list_value_length(lists))
    size, numbers = values.type.byte_width, _numbers(values)
    elements = np.empty((len(values), 1 + size // 4), ">i4")
    elements[:, 0], elements[:, 1:] = size, numbers.byteswap().view(">i4").reshape(-1, size // 4)
    words, edges = elements.ravel(), elements.shape[1] * np.append(0, np.cumsum(counts))
    if values.null_count:
        is_null, kept = _numbers(values.is_null().cast(pa.int8())) > 0, np.ones(elements.shape, bool)
        elements[is_null, 0], kept[is_null, 1:] = -1, False
        words, edges = elements[kept], np.append(0, np.cumsum(kept)).take(edges)
    heads = np.tile([1, 0, OIDS[values.type], 0, 1], (len(lists), 1))
    heads[:, 3] = counts
    content = np.insert(words, np.repeat(edges[:-1], HEAD), heads.ravel())
    offsets = (4 * (edges + HEAD * np.arange(len(edges)))).astype(np.int32)
    buffers = [lists.is_valid().buffers()[1], pa.py_buffer(offsets), pa.py_buffer(content.view(np.uint8))]
    return pa.Array.from_buffers(pa.binary(), len(lists), buffers)


def _numbers(column: pa.Array) -> np.ndarray:
    return np.from_dlpack(column.fill_null(0) if column.null_count else column)
