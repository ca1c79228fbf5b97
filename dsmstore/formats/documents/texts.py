"""The text of any documents or table as it was given, in batches, without a store."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.formats.arrays import to_arrow, to_texts
from dsmstore.formats.documents.blocks import MOST_BYTES, batches
from dsmstore.formats.documents.corpora import CorpusInput, Reading
from dsmstore.formats.documents.folders import open_corpora, report_unread
from dsmstore.resources import Resources

SCHEMA = pa.schema(
    {
        "document": pa.string(),  # the name that `build` would give it, such as `docs/a.pdf` or `shop.csv#17`
        "row_id": pa.string(),  # null unless the document is a row of a table
        "column": pa.string(),  # which of the row's columns the text is from
        "page": pa.int32(),  # null unless the document is a PDF
        "offset": pa.int64(),  # how many characters of the document come before this piece; 0 for a cell
        "text": pa.string(),
    }
)


def read_texts(corpora: Sequence[Any], resources: Resources, reading: Reading | None = None) -> Iterator[pa.Table]:
    """Yield tables of SCHEMA, with a row for each cell of text or each piece of a document.

    `corpora` are as for `build`. Cells and plain text come exactly as they were written. Other documents, such as
    HTML and PDF, come as their readers give them. A file that cannot be read is named in a warning and passed over,
    unless no file can be read, or some of its text has been yielded already.
    """
    inputs = [one for argument in open_corpora(corpora, resources, reading or Reading()) for one in argument.inputs]
    unread: list[InputError] = []

    def tables() -> Iterator[pa.Table]:
        for one in inputs:
            has_begun = False
            try:
                for table in (cells(one.name, *rows) for rows in one.rows()) if one.is_table() else _pieces(one):
                    has_begun = True
                    yield table
            except EmptyInputError:
                pass
            except InputError as error:
                if has_begun or len(unread) + 1 == len(inputs):
                    report_unread(unread)
                    raise
                unread.append(error)

    yield from map(pa.concat_tables, batches(tables(), lambda table: table.nbytes, MOST_BYTES))
    report_unread(unread)


def cells(name: str, ids: pa.Array, texts: pa.Table) -> pa.Table:
    """Turn rows of the table `name` into a table of SCHEMA. A row's cells stay together, in column order."""
    row, column = np.divmod(np.arange(len(ids) * texts.num_columns), texts.num_columns)
    every = pa.chunked_array([chunk for one in texts.columns for chunk in one.chunks], pa.string())
    source, mark, nothing = to_texts([name, "#", ""]).cast(pa.string())
    columns = [
        pc.binary_join_element_wise(source, ids, mark).take(to_arrow(row)),
        ids.take(to_arrow(row)),
        to_texts(texts.column_names).cast(pa.string()).take(to_arrow(column)),
        pa.nulls(len(row), pa.int32()),
        to_arrow(np.zeros(len(row), np.int64)),
        pc.coalesce(every.take(to_arrow(column * len(ids) + row)), nothing),
    ]
    return pa.Table.from_arrays(columns, schema=SCHEMA)


def _pieces(corpus: CorpusInput) -> Iterator[pa.Table]:
    last, offset = None, 0
    for name, page, text in corpus.texts_as_given():
        offset = offset if name == last else 0
        yield pa.table([[name], [None], [None], [page], [offset], [text]], schema=SCHEMA)
        last, offset = name, offset + len(text)
