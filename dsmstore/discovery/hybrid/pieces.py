"""The heads of multiword terms and of compounds, and the words inside them."""

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.language.definition import Language, matching
from dsmstore.language.heads import heads_of, words_of


def pieces_of(keys: pa.Array, language: Language) -> tuple[Array, pa.Array, Array]:
    """For each piece: the place of its term, its text, and whether it is a head or else a single word."""
    phrases = np.flatnonzero(matching(keys, "[ -]"))
    (headed, heads), (rows, words) = heads_of(keys, language), words_of(keys.take(to_arrow(phrases)))
    owners = np.append(headed, phrases[rows])
    return owners, pa.concat_arrays([heads, words]), np.arange(len(owners)) < len(heads)
