"""How common words are in a language at large, from wordfreq's installed lists. Nothing is downloaded."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.formats.documents.word_tables import word_table


def zipf_frequencies(words: pa.Array, language: str) -> Array:
    """Each lower-case word's log10 of uses in a billion words: `the` has 7.7. An unknown word has 0.

    Every word is unknown in a language that wordfreq lacks.
    """
    folded = pc.replace_substring(words, "ß", "ss")  # as the lists are
    return to_numpy(word_table("wordfreq", language, _unpack).look_up(folded))


def _unpack(code: str) -> tuple[pa.Array, pa.Array]:
    import wordfreq

    file = wordfreq.available_languages().get(code)
    bands = wordfreq.read_cBpack(file) if file else []  # band i has the words of frequency 10 ** (-i / 100)
    frequencies = np.repeat(9 - np.arange(len(bands), dtype=np.float32) / 100, np.fromiter(map(len, bands), np.int64))
    return to_texts(list(itertools.chain.from_iterable(bands))), to_arrow(np.append(frequencies, np.float32(0)))
