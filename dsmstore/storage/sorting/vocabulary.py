"""Numbering the distinct texts of a column that arrives in batches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_offsets
from dsmstore.formats.distinct import Distinct


class Vocabulary(Distinct):
    """Texts are numbered as they arrive, and renumbered in bytewise order at the end."""

    def add(self, dictionaries: list[pa.Array]) -> list[Array]:
        """The number of each entry of each dictionary."""
        return [self.number(*to_offsets(dictionary)) for dictionary in dictionaries]

    def in_order(self) -> tuple[pa.Array, Array]:
        """Return the texts in sorted order, and an array that maps each text's number to its sorted position."""
        order, places = to_numpy(pc.sort_indices(self.texts)), np.empty(len(self), np.int32)
        places[order] = np.arange(len(self), dtype=np.int32)
        return self.texts.take(to_arrow(order)), places
