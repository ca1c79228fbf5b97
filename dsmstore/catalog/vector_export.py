"""Writes an embedding to a file that other tools can read."""

import lzma
import sys
from pathlib import Path

import pyarrow as pa

from dsmstore.formats.files.destination import check_destination, replacing
from dsmstore.formats.files.streams import COMPRESSIONS
from dsmstore.formats.outputs.vectors import choose_vector_format, vector_blocks
from dsmstore.models.embeddings.stored import OpenEmbedding


def export_vectors(embedding: OpenEmbedding, path: Path, format: str | None = None) -> None:
    """Write the vectors in the order in which they were imported or trained. The path `-` is standard output."""
    format = choose_vector_format(format, path)
    check_destination(path, ())
    words, matrix, _ = embedding.vectors.whole()
    blocks = vector_blocks(words, matrix, format, embedding.session.resources)
    if str(path) == "-":
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
        return
    compression = COMPRESSIONS.get(path.suffix.lower())
    with (
        replacing(path) as draft,
        draft.open("wb") as raw,
        lzma.open(raw, "wb") if compression == "xz" else pa.output_stream(raw, compression) as file,
    ):
        file.writelines(blocks)
