"""Numbering the distinct texts of a column that arrives in batches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.tables.distinct import Distinct


class Vocabulary(Distinct):
    """Texts are numbered as they arrive, and renumbered in bytewise order at the end."""

    def add(self, dictionaries: list[pa.Array]) -> list[Array]:
        """The number of each entry of each dictionary."""
        return [self.number(*_buffers(dictionary.cast(pa.large_string()))) for dictionary in dictionaries]

    def in_order(self) -> tuple[pa.Array, Array]:
        """The sorted texts, and the place among them of each number."""
        order, places = to_numpy(pc.sort_indices(self.texts)), np.empty(len(self), np.int32)
        places[order] = np.arange(len(self), dtype=np.int32)
        return self.texts.take(to_arrow(order)), places


def _buffers(texts: pa.Array) -> tuple[Array, Array]:
    _, offsets, content = (b"" if buffer is None else buffer for buffer in texts.buffers())
    return np.frombuffer(content, np.uint8), np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
