"""Term lists: a term on each line, SemEval's `term⇥Concept`, or a column of a table."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.files.streams import extension
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.reader import Shape, Table, open_table
from dsmstore.formats.tables.roles import filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.formats.thesauri.reading import is_thesaurus_file, read_thesaurus_file
from dsmstore.resources import Resources

NAMES = {"term": ("term", "terms", "word", "words", "candidate", "candidates", "hyponym", "hypernym", "name")}
DEFINED = pa.schema({"term": pa.string(), "definition": pa.string()})
TABULAR = (".csv", ".tsv", ".xlsx")  # in which one column may have a header
SEMEVAL_KINDS = (["Concept"], ["Entity"])
# The published files have rows with a field before the kind, or a tab after it.
SEMEVAL_STRAY = re.compile(rb"\t[^\r\n]*(?=\t(?:Concept|Entity)\b)|(?:(?<=\tConcept)|(?<=\tEntity))\t[^\r\n]*")


def read_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.ChunkedArray:
    """The terms in order, with repeats. Only in a .csv file can a comma end a term."""
    return read_defined_terms(source, resources, encoding)["term"]


def read_defined_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.Table:
    """The same as `term`, beside `definition`, which is empty where the source gives none."""
    if is_thesaurus_file(source):
        concepts = read_thesaurus_file(Path(source), encoding).concepts
        current = [concept for concept in concepts if not concept.is_obsolete]
        return pa.table([[one.name for one in current], [one.definition or "" for one in current]], schema=DEFINED)
    suffix = extension(Path(source)) if isinstance(source, str | PathLike) else ""

    def is_header(row: Sequence[str]) -> bool:
        tabular = suffix in TABULAR or len(row) > 1
        return tabular and list(row[1:]) not in SEMEVAL_KINDS and names_roles(row, NAMES, "term")

    shape = Shape(is_header, (1, 2), ",;\t" if suffix == ".csv" else "\t", multiline=True)
    table = open_table(source, shape, resources, encoding=encoding)
    if table.width == 2 and not table.counts_first:
        table.stray = SEMEVAL_STRAY
    column = named_roles(table.header, NAMES).get("term", first_words(table))

    defining = named_roles(table.header, {"definition": ("definition",)}).get("definition", column)

    def convert(chunk: Chunk) -> pa.Table:
        words = chunk.kept(cells.words(chunk, column, "term")).cast(pa.string())
        texts = pc.utf8_slice_codeunits(words, 0, 0)
        if defining != column:
            texts = pc.utf8_normalize(chunk.kept(as_text(chunk.table.column(defining))).fill_null(""), "NFC")
        return pa.Table.from_arrays([words, texts], schema=DEFINED)

    terms = pa.concat_tables(list(table.map(convert)) or [DEFINED.empty_table()])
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
