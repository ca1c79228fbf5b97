"""Numbering the distinct texts of a column that arrives in batches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_numpy


class Vocabulary:
    """Texts are numbered as they arrive, and renumbered in bytewise order at the end."""

    def __init__(self) -> None:
        self.texts = pa.nulls(0, pa.large_string())

    def add(self, dictionaries: list[pa.Array]) -> list[Array]:
        """The number of each entry of each dictionary. It takes time for every text so far, too."""
        parts = [self.texts, *(dictionary.cast(pa.large_string()) for dictionary in dictionaries)]
        encoded = pa.concat_arrays(parts).dictionary_encode()
        self.texts = encoded.dictionary
        return np.split(to_numpy(encoded.indices), np.cumsum([len(part) for part in parts]))[1:-1]

    def in_order(self) -> tuple[pa.Array, Array]:
        """The sorted texts, and the place among them of each number."""
        return self.texts.take(pc.sort_indices(self.texts)), places(self.texts)


def places(texts: pa.Array) -> Array:
    """Each text's place in bytewise order."""
    result = np.empty(len(texts), np.int32)
    result[to_numpy(pc.sort_indices(texts))] = np.arange(len(texts), dtype=np.int32)
    return result
