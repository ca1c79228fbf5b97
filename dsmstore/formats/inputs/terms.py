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
from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.formats.thesauri.reading import is_thesaurus_file, read_thesaurus_file
from dsmstore.resources import Resources

NAMES = {"term": ("term", "terms", "word", "words", "candidate", "candidates", "hyponym", "hypernym", "name")}
TABULAR = (".csv", ".tsv", ".xlsx")  # in which one column may have a header
SEMEVAL_KINDS = (["Concept"], ["Entity"])
# The published files have rows with a field before the kind, or a tab after it.
SEMEVAL_STRAY = re.compile(rb"\t[^\r\n]*(?=\t(?:Concept|Entity)\b)|(?:(?<=\tConcept)|(?<=\tEntity))\t[^\r\n]*")


def read_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.ChunkedArray:
    """The terms in order, with repeats. Only in a .csv file can a comma end a term."""
    if is_thesaurus_file(source):
        concepts = read_thesaurus_file(Path(source), encoding).concepts
        return pa.chunked_array([[concept.name for concept in concepts if not concept.is_obsolete]], pa.string())
    suffix = extension(Path(source)) if isinstance(source, str | PathLike) else ""

    def is_header(row: Sequence[str]) -> bool:
        tabular = suffix in TABULAR or len(row) > 1
        return tabular and list(row[1:]) not in SEMEVAL_KINDS and names_roles(row, NAMES, "term")

    shape = Shape(is_header, (1, 2), ",;\t" if suffix == ".csv" else "\t", multiline=True)
    table = open_table(source, shape, resources, encoding=encoding)
    if table.width == 2 and not table.counts_first:
        table.stray = SEMEVAL_STRAY
    column = named_roles(table.header, NAMES).get("term", first_words(table))

    def convert(chunk: Chunk) -> pa.Array:
        return chunk.kept(cells.words(chunk, column, "term")).cast(pa.string())

    terms = pa.chunked_array(list(table.map(convert)), pa.string())
    if _is_a_guess(table, column, suffix):
        table.tell({"term": column})
    return terms


def first_words(table: Table) -> int:
    """The first column, unless it has ids or counts and another has words."""
    filled = filled_columns(table.sample, table.width)
    numbered = (len(table.sample) > 2 or table.counts_first) and all(is_number(row[filled[0]]) for row in table.sample)
    is_semeval = all(row[1:] in SEMEVAL_KINDS for row in table.sample)
    return (
        filled[1]
        if numbered and filled[1:] and not is_semeval and not holds_numbers(table.sample, filled[1])
        else filled[0]
    )


def _is_a_guess(table: Table, column: int, suffix: str) -> bool:
    if table.header is None:
        is_semeval = all(row[1:] in SEMEVAL_KINDS for row in table.sample)
        return not is_semeval and (table.width > 1 or suffix in TABULAR)
    if table.width > 1:
        return column_key(table.header[column]) not in NAMES["term"]
    return table.is_text and (table.skip > 1 or column_key(table.header[0]) not in ("term", "terms"))
