"""Blocks of a corpus: pieces of a size that is efficient to work on, with a list of the documents in each."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.formats.documents.unwrapping import PIECE_BYTES, unwrap_each
from dsmstore.resources import Resources

Item = TypeVar("Item")

LEAST_BYTES, MOST_BYTES = 1 << 17, 3 << 20
WORKING_BYTES_PER_BYTE = 32


class Document(NamedTuple):
    """A document, or a part of one. Consecutive parts with the same name and file are one document."""

    name: str
    file: int = 0  # which of its source's files it is from
    start: int = 0  # its first byte in the block
    page: int | None = None  # the page of a PDF that this part is on, from 1


class Block(NamedTuple):
    """Whole sentences, of one document or of several."""

    content: bytes
    parsed: bool  # CoNLL-U, or else plain text
    file: str  # for messages, with `lines_before`
    lines_before: int
    documents: Sequence[Document] = ()
    is_wrapped: bool = False  # a short document of plain text as it was read, which waits for `with_whole_lines`

    def texts(self) -> list[bytes]:
        """Return the text of each of the block's documents."""
        bounds = itertools.pairwise([*(document.start for document in self.documents), len(self.content)])
        return [self.content[start:stop] for start, stop in bounds]

    def documents_at(self, lines: Array) -> pa.Table:
        """Return the `document` and the `page` that each of some lines is in. Lines count from 1."""
        names, _, starts, pages = zip(*self.documents, strict=True)
        before = np.cumsum([0, *(self.content.count(b"\n", *span) for span in itertools.pairwise(starts))])
        found = pa.table([to_texts(list(names)), page_array(pages)], ["document", "page"])
        return found.take(to_arrow(np.searchsorted(before, lines) - 1))


def page_array(pages: Sequence[int | None]) -> pa.Array:
    """`pa.array` imports pandas, which is slow, so it is called only if there are pages."""
    return pa.array(pages, pa.int32()) if any(pages) else pa.nulls(len(pages), pa.int32())


def block_bytes(resources: Resources) -> int:
    return max(LEAST_BYTES, resources.batch(WORKING_BYTES_PER_BYTE, MOST_BYTES))


def with_whole_lines(blocks: Iterable[Block], language: str) -> Iterator[Block]:
    """Join the wrapped lines of short documents. This is much faster for many documents at once."""
    for is_wrapped, run in itertools.groupby(blocks, lambda block: block.is_wrapped):
        for some in batches(run, _size, PIECE_BYTES if is_wrapped else 0):
            texts = unwrap_each([block.content for block in some], language) if is_wrapped else [some[0].content]
            yield from (Block(text, *block[1:-1]) for text, block in zip(texts, some, strict=True))


def gathered(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Join small blocks into blocks of about `size` bytes, since each block has a fixed cost."""
    return map(_joined, batches(blocks, _size, 3 * size // 4))


def batches(items: Iterable[Item], size_of: Callable[[Item], int], size: int) -> Iterator[list[Item]]:
    """Group items into lists. A list ends as soon as its items add up to `size`."""
    waiting: list[Item] = []
    held = 0
    for item in items:
        waiting.append(item)
        if (held := held + size_of(item)) >= size:
            yield waiting
            waiting, held = [], 0
    if waiting:
        yield waiting


def _size(block: Block) -> int:
    return len(block.content)


def _joined(blocks: list[Block]) -> Block:
    contents: list[bytes] = []
    documents: list[Document] = []
    start = 0
    for block in blocks:
        goes_on = bool(documents) and documents[-1][:2] == block.documents[0][:2]
        if contents and (block.parsed or not (goes_on or contents[-1].endswith(b"\n"))):
            contents.append(b"\n\n" if block.parsed else b"\n")
            start += len(contents[-1])
        documents += [Document(name, file, start + at, page) for name, file, at, page in block.documents]
        contents.append(block.content)
        start += len(block.content)
    return blocks[0]._replace(content=b"".join(contents), documents=documents)
