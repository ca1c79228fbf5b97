"""How common words are in a language at large, from wordfreq's installed lists. Nothing is downloaded."""

import gzip
import importlib.util
import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy


def zipf_frequencies(words: pa.Array, language: str) -> Array:
    """Each lower-case word's log10 of uses in a billion words: `the` has 7.7. An unknown word has 0.

    Every word is unknown in a language that wordfreq lacks.
    """
    known, frequencies = _reference(language.partition("-")[0].lower())
    wanted = pc.replace_substring(words.cast(known.type), "ß", "ss").dictionary_encode()  # the lists are case-folded
    # The reference is looked up in the words, which are usually fewer, so that the hash table stays small.
    places = pc.index_in(known, wanted.dictionary)
    found = np.zeros(len(wanted.dictionary), np.float32)
    found[to_numpy(places.drop_null())] = frequencies[to_numpy(places.is_valid())]
    return found[to_numpy(wanted.indices)]


@cache
def _reference(language: str) -> tuple[pa.Array, Array]:
    """Importing wordfreq takes longer than reading its list, so the list is read as its format is documented."""
    import msgpack

    package = importlib.util.find_spec("wordfreq")
    assert package and package.origin
    files = (Path(package.origin).with_name("data") / f"{size}_{language}.msgpack.gz" for size in ("large", "small"))
    file = next(filter(Path.is_file, files), None)
    # After a header, band i has the words of frequency 10 ** (-i / 100).
    bands = msgpack.unpackb(gzip.decompress(file.read_bytes()), raw=True)[1:] if file else [[]]
    content = b"\n".join(itertools.chain.from_iterable(bands))
    whole = from_offsets(np.array([0, len(content)], np.int64), content)
    frequencies = np.repeat(9 - np.arange(len(bands), dtype=np.float32) / 100, list(map(len, bands)))
    return pc.split_pattern(whole, "\n").values.take(to_arrow(np.arange(len(frequencies)))), frequencies
