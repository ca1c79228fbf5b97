"""How common words are in everyday language, from wordfreq's installed lists. Nothing is downloaded."""

import logging

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_numpy

logging.getLogger("wordfreq").setLevel(logging.ERROR)  # it warns that it takes the list `nb` for `no`


def zipf_frequencies(words: pa.Array, language: str) -> Array:
    """Each word's Zipf frequency: the log10 of its uses in a billion words. `the` has 7.7, and an unknown word has 0.

    `language` is a tag such as `en` or `pt-BR`. In a language that wordfreq cannot read, every word has 0.
    """
    from wordfreq import zipf_frequency

    distinct = words.dictionary_encode()
    try:
        frequencies = [zipf_frequency(word, language) for word in distinct.dictionary.to_pylist()]
    except (LookupError, ImportError, ValueError):  # no list, no tokeniser for its script, or no tag
        return np.zeros(len(words), np.float32)
    return np.array(frequencies, np.float32)[to_numpy(distinct.indices)]
