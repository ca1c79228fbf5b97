"""The text of any documents or table as it was given, in batches, without a store."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.formats.arrays import to_arrow, to_texts
from dsmstore.formats.documents.blocks import MOST_BYTES, Block, batches
from dsmstore.formats.documents.corpora import TAIL, CorpusInput, Reading
from dsmstore.formats.documents.folders import open_corpora, report_unread
from dsmstore.resources import Resources

CONLLU_LINE = re.compile(r"(?m)^(?:\d+\t([^\t\n]+).*|.*\S.*)\n?")  # its group is a word. Empty lines do not match
LAST_SENTENCE_END = re.compile(r"(?s).*(?:\n\r?\n|\u2029|\w{7}[.!?]\s)")  # no abbreviation has seven letters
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


def read_texts(
    corpora: Sequence[Any], resources: Resources, reading: Reading | None = None, needs_ids: bool = False
) -> Iterator[pa.Table]:
    """Yield tables of SCHEMA, with a row for each cell of text or each piece of a document.

    `corpora` are as for `build`. Cells and plain text come exactly as they were written. Other documents, such as
    HTML and PDF, come as their readers give them. A file that cannot be read is named in a warning and passed over,
    unless no file can be read, or some of its text has been yielded already. With `needs_ids`, a table must have
    a column of ids, and its rows are never named by their titles or numbers.
    """
    given = [one for argument in open_corpora(corpora, resources, reading or Reading()) for one in argument.inputs]
    inputs = list({one.path or id(one): one for one in given}.values())  # a file that is named twice is read once
    unread: list[InputError] = []

    def tables() -> Iterator[pa.Table]:
        for one in inputs:
            has_begun = False
            if needs_ids and one.is_table():
                one.reading = replace(one.reading, id_column=one.reading.id_column or "id")
            try:
                for table in (cells(one.name, *rows) for rows in one.rows()) if one.is_table() else _pieces(one):
                    has_begun = True
                    yield table
            except EmptyInputError:
                pass
            except InputError as error:
                if has_begun or len(unread) + 1 == len(inputs):
                    report_unread(unread, will_retry=False)
                    raise
                unread.append(error)

    yield from map(pa.concat_tables, batches(tables(), lambda table: table.nbytes, MOST_BYTES))
    report_unread(unread, will_retry=False)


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
    for (name, page), blocks in itertools.groupby(corpus.blocks_as_given(), _place):
        offset, last = offset if name == last else 0, name
        for text in _ending_with_sentences(map(_text, blocks)):
            yield pa.table([[name], [None], [None], [page], [offset], [text]], schema=SCHEMA)
            offset += len(text)
    if last is None:  # a document that has been emptied must still be listed, so that `tag --into` deletes its tags
        yield pa.table([[corpus.name], [None], [None], [None], [0], [""]], schema=SCHEMA)


def _place(block: Block) -> tuple[str, int | None]:
    return block.documents[0].name, block.documents[0].page


def _text(block: Block) -> str:
    """Return a block's text. Except in plain text, each line is a paragraph. CoNLL-U gives its words with spaces."""
    text = block.content.decode()
    if block.parsed:
        text = CONLLU_LINE.sub(lambda line: f"{line[1]} " if line[1] else "", text)
    return text if block.is_wrapped else text.replace("\n", "\N{PARAGRAPH SEPARATOR}")


def _ending_with_sentences(pieces: Iterator[str]) -> Iterator[str]:
    """Move an unfinished sentence from the end of each piece to the next piece, so that no phrase is cut in two."""
    held = next(pieces)
    for piece in pieces:
        cut = found.end() if (found := LAST_SENTENCE_END.match(held, max(0, len(held) - TAIL))) else len(held)
        yield held[:cut]
        held = held[cut:] + piece
    yield held
