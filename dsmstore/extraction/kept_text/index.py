"""The index of the text: for each row group, a Bloom filter of its tokens in lower case.

A filter has a fixed size and holds no words, so the index can be written while the text streams by.
"""

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, from_offsets
from dsmstore.formats.hashing import hashes_of

SCHEMA = pa.schema({"filter": pa.large_binary()})
BITS = 17  # a filter has 2**17 bits. With some 13,000 forms in a row group, 1 test in 60 is a false positive
FILTER_BYTES = 1 << BITS - 3


def places_of(forms: pa.Array) -> Array:
    """Return, for each form, the three bits of a filter that stand for it. The hash is part of the store's format."""
    hashes = hashes_of(forms)
    mixed = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    shifts = np.uint64(64) - np.uint64(BITS) * np.arange(1, 4, dtype=np.uint64)
    return np.asarray(mixed[:, None] >> shifts & np.uint64((1 << BITS) - 1), np.int32)


def filter_of(places: Array, forms: Array) -> bytes:
    """Return the filter of a row group. `forms` are its tokens, as row numbers of `places`."""
    occurs, bits = np.zeros(len(places), bool), np.zeros(1 << BITS, bool)
    occurs[forms] = True
    bits[places[occurs]] = True
    return np.packbits(bits, bitorder="little").tobytes()


def as_table(filters: list[bytes]) -> pa.Table:
    offsets = np.arange(len(filters) + 1, dtype=np.int64) * FILTER_BYTES
    buffers = from_offsets(offsets, b"".join(filters)).buffers()
    return pa.Table.from_arrays([pa.Array.from_buffers(pa.large_binary(), len(filters), buffers)], schema=SCHEMA)


def may_have(filters: pa.Table, places: Array) -> Array:
    """Return a matrix with a row for each filter and a column for each form. False means that the form is absent."""
    content = pa.concat_arrays(filters["filter"].chunks).buffers()[2]
    matrix = np.frombuffer(content, np.uint8, len(filters) * FILTER_BYTES).reshape(-1, FILTER_BYTES)
    return np.asarray((matrix[:, places >> 3] >> (places & 7) & 1).all(axis=2))
