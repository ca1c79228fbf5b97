"""Hashing texts to 64-bit numbers. Stores keep some of these, so the hash must never depend on a library's version."""

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, to_offsets

KERNELS = "dsmstore.formats.hash_kernels"


def hashes_of(texts: pa.Array) -> Array:
    """Return the FNV-1a hash of each text's UTF-8."""
    hashes = np.empty(len(texts), np.uint64)
    kernel(KERNELS, "hash_texts")(*to_offsets(texts), hashes)
    return hashes
