"""A source's `text` table, which has a row for each sentence as it was written, and its `index`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.kept_text import index
from dsmstore.extraction.tokenised import DocumentNumbers, Split
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.documents.blocks import Block, Document, page_array
from dsmstore.formats.files.s3 import Location
from dsmstore.language.tokens import NEW_LINE, normalised, split_tokens
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File
from dsmstore.storage.parquet import TableWriter, row_groups
from dsmstore.storage.sorting.order import cut, group_starts, spread
from dsmstore.storage.transaction import Transaction

SCHEMA = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in {
        "file": pa.int32(),
        "document": pa.string(),
        "position": pa.int32(),
        "gap": pa.uint8(),  # what comes before the sentence, as an index into GAPS
        "sentence": pa.string(),
    }.items()
).append(pa.field("page", pa.int32()))  # only in the text of a source that has a PDF
ENCODINGS = dict.fromkeys(("file", "position"), "DELTA_BINARY_PACKED")
ENCODINGS |= {"document": "DELTA_BYTE_ARRAY", "sentence": "DELTA_LENGTH_BYTE_ARRAY"}
GAPS = ["", " ", "\n"]
# These are the smallest row groups and the fastest level that still make prose smaller than gzip does.
GROUP_BYTES, ZSTD_LEVEL = 512 << 10, 6
FILTERS_PER_GROUP = 256


class TextWriter:
    def __init__(self, transaction: Transaction, has_pages: bool) -> None:
        self._schema = SCHEMA if has_pages else SCHEMA.remove(SCHEMA.get_field_index("page"))
        self._text = TableWriter(transaction, "text", self._schema, ENCODINGS, ZSTD_LEVEL)
        self._index = TableWriter(transaction, "index", index.SCHEMA, {"filter": "PLAIN"}, zstd=1)
        self._filters: list[bytes] = []
        self._numbering = DocumentNumbers()
        self._last = (-1, 0)  # the number of the last document, and its sentences so far

    def passing(self, splits: Iterable[Split], resources: Resources) -> Iterator[Split]:
        """Write each block's sentences to the table and yield the block. It is compressed while the next is read."""
        rest = iter(splits)
        split = next(rest, None)
        while split:
            yield split
            with resources.meanwhile(partial(self._write, split)):
                split = next(rest, None)

    def add(self, row_group: pa.Table, bloom: bytes) -> None:
        self._text.add(row_group.select(self._schema.names).cast(self._schema))
        self._filters.append(bloom)
        if len(self._filters) == FILTERS_PER_GROUP:
            self._write_filters()

    def seal(self) -> dict[str, File]:
        self._write_filters()
        return {"text": self._text.seal(), "index": self._index.seal()}

    def _write(self, split: Split) -> None:
        rows, bounds = self._rows(split), np.append(split.firsts, len(split.tokens.gaps))
        places, forms = index.places_of(split.lowered), to_numpy(split.tokens.forms.indices)
        sizes = to_numpy(pc.binary_length(rows["sentence"]))
        groups = max(1, int(sizes.sum()) // GROUP_BYTES)  # of even size, so that none is small
        for start, stop in cut(sizes, int(sizes.sum()) // groups + int(sizes.max())):
            self.add(rows.slice(start, stop - start), index.filter_of(places, forms[bounds[start] : bounds[stop]]))

    def _write_filters(self) -> None:
        self._index.add(index.as_table(self._filters))
        self._filters.clear()

    def _rows(self, split: Split) -> pa.Table:
        block, tokens = split.block, split.tokens
        offsets = np.append(tokens.at[split.firsts], len(block.content)).astype(np.int32)
        names = to_texts([document.name for document in block.documents])
        files = np.array([document.file for document in block.documents], np.int32)
        return to_table(
            file=files[split.documents],
            document=names.take(to_arrow(split.documents)),
            position=self._positions(self._numbering.of(block.documents)[split.documents]),
            gap=tokens.gaps[split.firsts],
            sentence=pc.utf8_rtrim_whitespace(from_offsets(offsets, block.content)),
            page=page_array([document.page for document in block.documents]).take(to_arrow(split.documents)),
        ).cast(SCHEMA)

    def _positions(self, documents: Array) -> Array:
        """Return each sentence's number in its document, from 1."""
        starts = group_starts(documents)
        positions = np.arange(1, len(documents) + 1) - spread(starts, starts, len(documents))
        positions[documents == self._last[0]] += self._last[1]
        self._last = (int(documents[-1]), int(positions[-1]))
        return np.asarray(positions)


def read_text(path: Location, size: int) -> Iterator[Block]:
    """Read a `text` table back, in blocks of about `size` bytes. They give the same tokens as the corpus did."""
    waiting: list[pa.Table] = []
    for group in row_groups(path):
        if 4 * sum(rows.nbytes for rows in waiting) >= 3 * size and group["gap"][0].as_py() == NEW_LINE:
            yield as_block(pa.concat_tables(waiting))
            waiting.clear()
        waiting.append(group)
    if waiting:
        yield as_block(pa.concat_tables(waiting))


def pages_of(rows: pa.Table) -> pa.Array:
    """Return each row's page, or null. A table without any page need not have the column."""
    return rows["page"].combine_chunks() if "page" in rows.column_names else pa.nulls(len(rows), pa.int32())


def as_block(rows: pa.Table) -> Block:
    gaps = to_texts(GAPS).cast(pa.string())
    texts = pa.concat_arrays(pc.binary_join_element_wise(gaps.take(rows["gap"]), rows["sentence"], gaps[0]).chunks)
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1)
    opens = to_numpy(rows["position"]) == 1
    pages = pages_of(rows)
    opens[0] = True
    if pages.null_count < len(pages):
        opens[1:] |= np.diff(to_numpy(pages.fill_null(0))) != 0
    names, files = (rows[column].filter(to_arrow(opens)).to_pylist() for column in ("document", "file"))
    starts, numbers = offsets[:-1][opens].tolist(), pages.filter(to_arrow(opens)).to_pylist()
    documents = list(map(Document, names, files, starts, numbers))
    return Block(texts.buffers()[2][: offsets[-1]].to_pybytes() + b"\n", False, names[0], 0, documents)


def text_without(
    transaction: Transaction, path: Path, has_pages: bool, goes: Callable[[pa.Table], Array]
) -> tuple[dict[str, File], int]:
    """Rewrite the text and its index without some rows, and count the documents left.

    `goes` takes a batch of rows, and returns a mask of those to remove.
    """
    documents = 0
    writer = TextWriter(transaction, has_pages)
    for group in row_groups(path):
        if len(rows := group.filter(to_arrow(~goes(group)))):
            forms = split_tokens(as_block(rows).content).forms
            places = index.places_of(normalised(forms.dictionary))
            writer.add(rows, index.filter_of(places, to_numpy(forms.indices)))
            documents += int(np.count_nonzero(to_numpy(rows["position"]) == 1))
    return writer.seal(), documents
