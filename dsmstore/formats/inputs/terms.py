"""Term lists: a term on each line, SemEval's `term⇥Concept`, or a column of a table."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.term_roles import LISTED, column_roles, first_words, is_a_guess, open_terms
from dsmstore.formats.thesauri.reading import is_thesaurus_file, read_thesaurus_file
from dsmstore.resources import Resources

DEFINED = pa.schema({"term": pa.string(), "definition": pa.string()})


def read_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.ChunkedArray:
    """Return the terms in the file's order, including any repeats."""
    return read_defined_terms(source, resources, encoding)["term"]


def read_defined_terms(source: Any, resources: Resources, encoding: str | None = None) -> pa.Table:
    """Return a table of `term` and `definition`. The definition is empty where the source has none."""
    if is_thesaurus_file(source):
        concepts = read_thesaurus_file(Path(source), encoding, resources=resources).concepts
        current = [concept for concept in concepts if not concept.is_obsolete]
        return pa.table([[one.name for one in current], [one.definition or "" for one in current]], schema=DEFINED)
    table = open_terms(source, resources, encoding, LISTED)
    roles = column_roles(table.header or (), LISTED) | column_roles(table.header or ())
    column = roles.get("term", first_words(table))
    defining = roles.get("definition", column)

    def convert(chunk: Chunk) -> pa.Table:
        words = chunk.kept(cells.words(chunk, column, "term")).cast(pa.string())
        texts = pc.utf8_slice_codeunits(words, 0, 0)
        if defining != column:
            texts = pc.utf8_normalize(chunk.kept(as_text(chunk.table.column(defining))).fill_null(""), "NFC")
        return pa.Table.from_arrays([words, texts], schema=DEFINED)

    terms = pa.concat_tables(list(table.map(convert)) or [DEFINED.empty_table()])
    if is_a_guess(table, column, source):
        table.tell({"term": column})
    return terms
