"""Words and phrases as 64-bit keys, which depend on their text alone."""

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array
from dsmstore.formats.hashing import hashes_of

KERNELS = "dsmstore.extraction.terms.kernels"
SHIFT = np.uint64(0xD6E8FEB86659FD93)  # the key of `a b` is key(a) * SHIFT + key(b)
KEYS_AT_ONCE = 1 << 17


def hashed(texts: pa.Array) -> Array:
    return mixed(hashes_of(texts))


def mixed(keys: Array) -> Array:
    """Keys in which every bit depends on all those of the given ones."""
    keys = (keys ^ keys >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(keys ^ keys >> np.uint64(29))


def span_keys(items: Array, starts: Array, sizes: Array, keys: Array, shifts: Array) -> Array:
    """The key of each stretch of `items`, which are places in `keys` and `shifts`."""
    found = np.empty(len(starts), np.uint64)
    places = items.astype(np.int32, copy=False), starts.astype(np.int32, copy=False), sizes.astype(np.int32, copy=False)
    kernel(KERNELS, "hash_spans")(*places, keys, shifts, found)
    return found


class Numbering:
    """Numbers keys as they first arrive."""

    def __init__(self) -> None:
        self._table, self._used = np.zeros((16, 2), np.uint64), 0

    def __len__(self) -> int:
        return self._used

    def add(self, keys: Array) -> Array:
        numbers = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), KEYS_AT_ONCE):
            some = slice(start, start + KEYS_AT_ONCE)
            self._make_room(self._used + len(keys[some]))
            self._used = kernel(KERNELS, "number_keys")(keys[some], self._table, self._used, 1, numbers[some])
        return numbers

    def find(self, keys: Array) -> Array:
        """The number of each key, or -1."""
        numbers = np.empty(len(keys), np.int32)
        kernel(KERNELS, "number_keys")(keys, self._table, self._used, 0, numbers)
        return numbers

    def keys(self) -> Array:
        """The key of each number."""
        filled = self._table[self._table[:, 1] > 0]
        keys = np.empty(self._used, np.uint64)
        keys[filled[:, 1] - 1] = filled[:, 0]
        return keys

    def _make_room(self, count: int) -> None:
        if 3 * count > 2 * len(self._table):
            keys, self._table = self.keys(), np.zeros((1 << (2 * count).bit_length(), 2), np.uint64)
            kernel(KERNELS, "number_keys")(keys, self._table, 0, 1, np.empty(len(keys), np.int32))
