"""Texts as 64-bit numbers. Stores keep some of these, so they may never depend on a library's version."""

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array


def hashes_of(texts: pa.Array) -> Array:
    """FNV-1a of each text's UTF-8."""
    _, offsets, content = pa.concat_arrays([texts.cast(pa.large_string())]).buffers()
    hashes = np.empty(len(texts), np.uint64)
    kernel("dsmstore.formats.fnv", "hash_texts")(
        np.frombuffer(content, np.uint8), np.frombuffer(offsets, np.int64), hashes
    )
    return hashes
