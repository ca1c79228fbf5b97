"""Corpora as blocks of UTF-8: plain text, CoNLL-U, or a text column of Parquet, JSON Lines or a data frame."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from dsmstore.errors import InputError, UsageError, unknown_choice
from dsmstore.formats.documents.csv_rows import LONGEST_DOCUMENT, read_rows
from dsmstore.formats.files.streams import TextStream, check_utf8, expand, extension
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import EXTENSIONS, Shape, open_table
from dsmstore.resources import Resources

FORMATS = ("text", "conllu", "jsonl", "parquet", "arrow", "csv", "tsv")
BY_EXTENSION = EXTENSIONS | {".conllu": "conllu", ".conll": "conllu", ".csv": "csv"}
TEXT_COLUMNS = ("text", "content", "body", "sentence", "document", "abstract")
# Any of the first lines will do, so that a parse with a broken first line is refused, and not read as prose.
LOOKS_PARSED = re.compile(rb"(?m)^\d+(?:-\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)(?:\t[^\t\n]*){3}")
LOOKS_JSON = re.compile(rb'\s*\{\s*"[^\n]*\}\s*\n')
BLOCK_BYTES = 8 << 20
WORKING_BYTES_PER_BYTE = 24
TAIL = 1 << 16  # how far from its end a block may be cut


class Block(NamedTuple):
    """Whole sentences of one file, or plain text of several."""

    content: bytes
    parsed: bool  # CoNLL-U, or else plain text
    file: str
    lines_before: int


class Prose(TextStream):
    """Text whose lines may be of any length."""

    def _end(self, chunk: bytes) -> int:
        tail = max(0, len(chunk) - TAIL)
        # No abbreviation is this long. Failing that, any space will do, and then any whole character.
        for boundary in (rb"(?s).*[\n\r]", rb"(?s).*[a-z]{7}[.!?] ", rb"(?s).*\s", rb"(?s).*(?=[^\x80-\xbf])"):
            if found := re.compile(boundary).match(chunk, tail):
                return found.end() if tail or boundary.endswith(b"]") else 0
        return 0


class CorpusInput:
    """One file, folder, glob or table, read once. After `blocks`, `digest` identifies its content."""

    def __init__(
        self,
        source: Any,
        resources: Resources,
        format: str | None = None,
        column: str | None = None,
        encoding: str | None = None,
    ) -> None:
        if format and format.lower() not in FORMATS:
            raise unknown_choice("input format", format, FORMATS)
        is_path = isinstance(source, str | PathLike)
        self.name = "the table" if not is_path else "standard input" if str(source) == "-" else str(source)
        self._files = list(expand([source])) if is_path else [source]
        self._resources, self._format, self._column, self._encoding = resources, format, column, encoding
        self._size = max(2 * TAIL, resources.batch(WORKING_BYTES_PER_BYTE, BLOCK_BYTES))
        self._digests: set[str] = set()
        self._started: Iterator[Block] | None = None
        self._kept: list[tuple[Path, Block]] | None = None
        self.is_read = False
        self.options: dict[str, Any] = {}  # how it was understood

    @property
    def digest(self) -> str:
        distinct = sorted(self._digests)
        return distinct[0] if len(distinct) == 1 else hashlib.sha256("".join(distinct).encode()).hexdigest()

    def is_parsed(self) -> bool:
        """Whether it begins with CoNLL-U."""
        file = self._files[0]
        if isinstance(file, Path) and not file.is_file():  # a pipe cannot be read again
            first = list(itertools.islice(blocks := self.blocks(), 1))
            self._started = itertools.chain(first, blocks)
        else:
            first = list(itertools.islice(self._read(file, 2 * TAIL), 1))
            self._digests.clear()
        return any(block.parsed for block in first)

    def keep(self, scratch: Callable[[], Path]) -> None:
        """Set the blocks aside, so that they can be read more than once."""
        kept = []
        for block in self.blocks():
            kept.append((path := scratch(), block._replace(content=b"")))
            path.write_bytes(block.content)
        self._kept = kept

    def blocks(self) -> Iterator[Block]:
        if self._kept is not None:
            return (block._replace(content=path.read_bytes()) for path, block in self._kept)
        return self._started or self._all()

    def _all(self) -> Iterator[Block]:
        yield from _gathered(itertools.chain.from_iterable(map(self._new, self._files)), self._size)
        self.is_read = True

    def _new(self, file: Any) -> Iterator[Block]:
        """A file's blocks, unless another of the folder had the same content."""
        if len(self._files) == 1:
            return self._read(file, self._size)
        known = len(self._digests)
        start = list(itertools.islice(blocks := self._read(file, self._size), 2))
        is_long = sum(1 for _ in blocks) > 0  # too long to hold until its digest is known, so it is read again
        return iter(()) if len(self._digests) == known else self._read(file, self._size) if is_long else iter(start)

    def _read(self, file: Any, size: int) -> Iterator[Block]:
        format = self._format and self._format.lower()
        if isinstance(file, Path):
            format = format or BY_EXTENSION.get(extension(file))
            if format in (None, "text", "conllu") and not (self._column and not format):
                return self._text(Prose(file, self._encoding), format, size)
            if format == "csv":
                return self._csv(TextStream(file, self._encoding))
        return self._table(file, format)

    def _text(self, stream: Prose, format: str | None, size: int) -> Iterator[Block]:
        lines, rest = 0, b""
        for content in stream.blocks(size):
            check_utf8(content, stream.name, lines + rest.count(b"\n"))
            if format is None and LOOKS_JSON.match(content):
                cure = "Name its text with --text-column, or read it as it is with --input-format text"
                raise InputError(stream.name, "it looks like JSON Lines", cure)
            format = format or ("conllu" if LOOKS_PARSED.search(content, 0, TAIL) else "text")
            self.options = {"format": format, "encoding": stream.encoding}
            if format == "conllu":
                content, rest = _whole_sentences(rest + content)
                if len(rest) > LONGEST_DOCUMENT:
                    cause = f"the sentence is longer than {LONGEST_DOCUMENT:,} bytes"
                    raise InputError(stream.name, cause, "Leave a blank line between sentences", lines + 1)
            yield Block(content, format == "conllu", stream.name, lines)
            lines += content.count(b"\n")
        if rest:
            yield Block(rest, True, stream.name, lines)
        self._digests.add(stream.digest)

    def _text_column(self, name: str, header: list[str]) -> int:
        keys = [column_key(name) for name in header]
        wanted = [column_key(self._column)] if self._column else [*TEXT_COLUMNS, *keys * (len(keys) == 1)]
        column = next((keys.index(name) for name in wanted if name in keys), None)
        if column is None:
            cause = f"it has no column named {self._column or 'text'!r}"
            choices = ", ".join(name[:40] for name in header[:20])
            raise InputError(name, cause, f"Give --input-format text, or choose one with --text-column: {choices}")
        self.options["text_column"] = header[column]
        return column

    def _csv(self, stream: TextStream) -> Iterator[Block]:
        rows = read_rows(stream)
        column = self._text_column(stream.name, next(rows, []))
        yield from _gathered((Block(f"{row[column]}\n".encode(), False, stream.name, 0) for row in rows), self._size)
        self._digests.add(stream.digest)

    def _table(self, source: Any, format: str | None) -> Iterator[Block]:
        shape = Shape(lambda _: True, (1,), longest_object=LONGEST_DOCUMENT)
        table = open_table(source, shape, self._resources, format, self._encoding)
        column = self._text_column(table.name, table.header or [])

        def convert(chunk: Chunk) -> pa.ChunkedArray:
            return as_text(chunk.table.column(column)).drop_null()

        for texts in table.map(convert):
            step = max(1, len(texts) * self._size // max(1, texts.nbytes))
            for start in range(0, len(texts), step):
                yield Block("\n".join([*texts.slice(start, step).to_pylist(), ""]).encode(), False, table.name, 0)
        self._digests.add(table.digest)


def open_inputs(sources: Sequence[Any], resources: Resources, **options: Any) -> list[CorpusInput]:
    if not sources:
        raise UsageError("Give at least one corpus: a file, a folder or a table.")
    return [CorpusInput(source, resources, **options) for source in sources]


def _whole_sentences(conllu: bytes) -> tuple[bytes, bytes]:
    """Up to the last blank line, and the rest."""
    blank = re.match(rb"(?s).*\n(?=[ \t\r]*\n)", conllu)
    end = blank.end() if blank else 0
    return conllu[:end], conllu[end:]


def _gathered(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Small files of plain text go together, since each block has a fixed cost."""
    waiting: list[Block] = []
    held = 0
    for block in blocks:
        if block.parsed:
            yield block
            continue
        waiting.append(block)
        held += len(block.content)
        if 2 * held >= size:
            yield block._replace(content=b"".join(one.content for one in waiting))
            waiting, held = [], 0
    if waiting:
        yield waiting[0]._replace(content=b"".join(one.content for one in waiting))
