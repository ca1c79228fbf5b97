"""Numbers the distinct texts of a stream: 0 for the first, 1 for the next that is new, and so on."""

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.formats.arrays import Array, from_offsets
from dsmstore.formats.hashing import KERNELS

SLOTS_PER_TEXT = 2


class Distinct:
    """Like Arrow's `dictionary_encode`, but a text keeps its number from one call to the next."""

    _content: Array
    _offsets: Array

    def __init__(self, expected: int = 1 << 10) -> None:
        """`expected` is how many texts to make room for at first. It must be a power of two."""
        self._clear(expected, 16 * expected)

    def __len__(self) -> int:
        return int(self._count[0])

    @property
    def size(self) -> int:
        """The total length of the distinct texts, in bytes."""
        return int(self._offsets[len(self)])

    @property
    def texts(self) -> pa.Array:
        return from_offsets(self._offsets[: len(self) + 1], self._content)

    def number(self, text: Array, bounds: Array, step: int = 1, gap: int = 0) -> Array:
        """Return the number of each `text[bounds[n] + gap : bounds[n + 1]]`, for n = 0, `step`, 2 × `step` etc."""
        numbers, done = np.empty(len(range(0, len(bounds) - 1, step)), np.int32), 0
        while done < len(numbers):
            rest, state = bounds[done * step :], (self._table, self._content, self._offsets, self._count)
            done += kernel(KERNELS, "number")(text, rest, step, gap, *state, numbers[done:])
            if done < len(numbers):
                self._grow(int(bounds[done * step + 1] - bounds[done * step]))
        return numbers

    def _grow(self, length: int) -> None:
        """Make room for another text of this length."""
        offsets, content, texts = self._offsets[: len(self) + 1], self._content, len(self._offsets) - 1
        size = 2 * (int(offsets[-1]) + length + 16)
        if len(self) < texts:
            self._content = np.empty(size, np.uint8)
            self._content[: offsets[-1]] = content[: offsets[-1]]
        else:
            self._clear(2 * texts, size)
            self.number(content, offsets)

    def _clear(self, texts: int, size: int) -> None:
        self._table = np.full(SLOTS_PER_TEXT * texts, -1, np.int32)
        self._content = np.empty(size, np.uint8)
        self._offsets, self._count = np.zeros(texts + 1, np.int64), np.zeros(1, np.int32)
