"""Writing vector files that gensim and other tools read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.formats.files.streams import COMPRESSIONS, extension
from dsmstore.reporting import task
from dsmstore.resources import Resources

FORMATS = ("word2vec", "binary", "glove", "fasttext", "parquet")
EXTENSIONS = {"": "word2vec", ".txt": "word2vec", ".w2v": "word2vec", ".vec": "fasttext", ".bin": "binary"}
EXTENSIONS |= {".glove": "glove", ".parquet": "parquet"}
BLOCK_FLOATS = 1 << 19


def choose_vector_format(format: str | None, path: Path) -> str:
    if format and format.lower() not in FORMATS:
        raise unknown_choice("vector format", format, FORMATS)
    if not format and extension(path) not in EXTENSIONS:
        endings = ", ".join(filter(None, EXTENSIONS))
        raise UsageError(f"Cannot tell a format from {path}. End it in {endings}, or give --format.")
    chosen = format.lower() if format else EXTENSIONS[extension(path)]
    if chosen == "parquet" and path.suffix.lower() in COMPRESSIONS:
        raise UsageError(f"Parquet has its own compression. Leave {path.suffix} out of the name.")
    return chosen


def to_lists(matrix: Array) -> pa.Array:
    kind = pa.list_(pa.field("element", pa.float32(), False), matrix.shape[1])
    return pa.FixedSizeListArray.from_arrays(to_arrow(matrix.reshape(-1)), type=kind)


def vector_blocks(words: pa.Array, matrix: Array, format: str, resources: Resources) -> Iterator[bytes]:
    """Yield the bytes of a vector file, in blocks. Numbers get the fewest digits that read back exactly."""
    if format == "parquet":
        sink = pa.BufferOutputStream()
        pq.write_table(
            to_table(word=words, vector=to_lists(matrix)), sink, use_dictionary=False, row_group_size=1 << 14
        )
        yield sink.getvalue()
        return
    # Other tools end a word at its first space. Lookup takes _ for a space, so nothing is lost here.
    # Where that would make two words the same, a no-break space stands in.
    joined = pc.replace_substring(words, " ", "_")
    same = to_numpy(joined.dictionary_encode().indices)
    words = pc.if_else(to_arrow(np.bincount(same)[same] > 1), pc.replace_substring(words, " ", "\u00a0"), joined)
    rows = np.arange(len(words))
    if format != "glove":
        yield f"{len(rows)} {matrix.shape[1]}\n".encode()

    def lines(some: Array) -> tuple[bytes, int]:
        if format == "binary":
            data = pa.py_buffer(matrix[some].astype("<f4"))
            numbers = pa.Array.from_buffers(pa.binary(4 * matrix.shape[1]), len(some), [None, data])
        else:
            numbers = pc.binary_join(to_lists(matrix[some]).cast(pa.list_(pa.string())), " ")
        parts = (words.take(to_arrow(some)).cast(pa.binary()), b" ", numbers.cast(pa.binary()), b"\n", b"")
        return b"".join(pc.binary_join_element_wise(*parts).to_pylist()), len(some)

    with task("Writing vectors", len(rows)) as advance:
        for block, done in resources.map(lines, np.array_split(rows, min(len(rows), matrix.size // BLOCK_FLOATS + 1))):
            yield block
            advance(done)


def first_rows(words: pa.Array) -> Array:
    """Return the index of the first occurrence of each distinct word, in rising order."""
    return np.unique(to_numpy(words.dictionary_encode().indices), return_index=True)[1]
