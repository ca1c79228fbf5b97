"""Term lists: a term on each line, SemEval's `term⇥Concept`, or a column of a table."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from dsmstore.formats.files.streams import extension
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import Chunk
from dsmstore.formats.tables.reader import Shape, open_table
from dsmstore.formats.tables.roles import filled_columns, named_roles, names_roles
from dsmstore.resources import Resources

NAMES = {"term": ("term", "terms", "word", "words", "candidate", "candidates", "hyponym", "hypernym", "name")}
SEMEVAL_KINDS = (["Concept"], ["Entity"])
# The published files have rows with a field before the kind, or a tab after it.
SEMEVAL_STRAY = re.compile(rb"\t[^\r\n]*(?=\t(?:Concept|Entity)\b)|(?:(?<=\tConcept)|(?<=\tEntity))\t[^\r\n]*")


def read_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.ChunkedArray:
    """The terms in order, with repeats. Only in a .csv file can a comma end a term."""
    suffix = extension(Path(source)) if isinstance(source, str | PathLike) else ""

    def is_header(row: Sequence[str]) -> bool:
        tabular = suffix in (".csv", ".tsv", ".xlsx") or len(row) > 1
        return tabular and list(row[1:]) not in SEMEVAL_KINDS and names_roles(row, NAMES, "term")

    shape = Shape(is_header, (1, 2), ",;\t" if suffix == ".csv" else "\t")
    table = open_table(source, shape, resources, encoding=encoding)
    if table.width == 2:
        table.stray = SEMEVAL_STRAY
    column = named_roles(table.header, NAMES).get("term", filled_columns(table.sample, table.width)[0])

    def convert(chunk: Chunk) -> pa.Array:
        return chunk.kept(cells.words(chunk, column, "term")).cast(pa.string())

    return pa.chunked_array(list(table.map(convert)), pa.string())
