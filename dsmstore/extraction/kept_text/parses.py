"""A source's `parse` table, which keeps its documents as CoNLL-U so that they need not be parsed again."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from dsmstore.extraction.kept_text.sentences import pages_of
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_table, to_texts
from dsmstore.formats.documents.blocks import Block, Document, page_array
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import TableWriter, row_groups
from dsmstore.storage.transaction import Transaction

SCHEMA = pa.schema({"file": pa.int32(), "document": pa.string(), "conllu": pa.string(), "page": pa.int32()})
ZSTD_LEVEL = 7


def write_parses(transaction: Transaction, blocks: Iterable[Block]) -> File:
    """Write each block as one row group."""
    return _write(transaction, map(_rows, blocks))


def read_parses(path: Path) -> Iterator[Block]:
    for rows in row_groups(path):
        contents = rows["conllu"].cast(pa.binary()).to_pylist()
        names, starts = rows["document"].to_pylist(), np.cumsum([0, *map(len, contents)]).tolist()
        documents = list(map(Document, names, rows["file"].to_pylist(), starts, pages_of(rows).to_pylist()))
        yield Block(b"".join(contents), True, names[0], 0, documents)


def parses_without(transaction: Transaction, path: Path, goes: Callable[[pa.Table], Array]) -> File:
    return _write(transaction, (group.filter(to_arrow(~goes(group))) for group in row_groups(path)))


def _rows(block: Block) -> pa.Table:
    names, files, starts, pages = zip(*block.documents, strict=True)
    conllu = from_offsets(np.array([*starts, len(block.content)], np.int32), block.content)
    rows = to_table(file=np.array(files), document=to_texts(list(names)), conllu=conllu, page=page_array(pages))
    return rows.cast(SCHEMA)


def _write(transaction: Transaction, groups: Iterable[pa.Table]) -> File:
    writer = TableWriter(transaction, "parse", SCHEMA, {"conllu": "PLAIN"}, ZSTD_LEVEL)
    for group in groups:
        writer.add(group.select(SCHEMA.names[:-1]).append_column("page", pages_of(group)))
    return writer.seal()
