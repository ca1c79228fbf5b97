"""Corpora as named documents of UTF-8: text, CoNLL-U, documents in their own formats, or a text column of a table."""

import itertools
import marshal
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsmstore.errors import EmptyInputError, InputError, unknown_choice
from dsmstore.formats.documents import readers
from dsmstore.formats.documents.blocks import LEAST_BYTES, MOST_BYTES, Block, Document, batches, with_whole_lines
from dsmstore.formats.documents.conllu_plus import declared_columns, standard_columns
from dsmstore.formats.documents.unwrapping import PIECE_BYTES, unwrap_each, unwrapped
from dsmstore.formats.files.identity import as_unicode, content_digest, resolved_path
from dsmstore.formats.files.streams import STANDARD_INPUT, TextStream, checked_utf8, extension
from dsmstore.formats.tables.chunks import Chunk, as_text
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import EXTENSIONS, Shape, Table, open_table
from dsmstore.resources import Resources

FORMATS = ("text", "conllu", *readers.DOCUMENT_FORMATS, "jsonl", "parquet", "arrow", "csv", "tsv")
BY_EXTENSION = EXTENSIONS | dict.fromkeys((".conllu", ".conll", ".conllup"), "conllu") | {".csv": "csv"}
LONGEST_DOCUMENT = 64 << 20  # bytes, in CSV or JSON Lines
TEXT_COLUMNS = ("text", "content", "body", "sentence", "document", "abstract")
NAME_COLUMNS = ("document", "title", "name", "id", "url")
# Any of the first lines will do, so that a parse with a broken first line is refused, and not read as prose.
LOOKS_PARSED = re.compile(rb"(?m)^\d+(?:-\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)(?:\t[^\t\n]*){3}")
LOOKS_JSON = re.compile(rb'\s*\{\s*"[^\n]*\}\s*\n')
LONGEST_TITLE = 200  # characters
ROWS_AT_ONCE = 1000
TAIL = 1 << 16  # how far from its end a block may be cut


class Prose(TextStream):
    """Text whose lines may be of any length."""

    def _end(self, chunk: bytes) -> int:
        tail = max(0, len(chunk) - TAIL)
        # No abbreviation is this long. Failing that, any space will do, and then any whole character.
        for boundary in (rb"(?s).*[\n\r]", rb"(?s).*[a-z]{7}[.!?] ", rb"(?s).*\s", rb"(?s).*(?=[^\x80-\xbf])"):
            if found := re.compile(boundary).match(chunk, tail):
                return found.end() if tail or boundary.endswith(b"]") else 0
        return 0


@dataclass(frozen=True)
class Reading:
    """How to read a corpus. What is None is worked out."""

    format: str | None = None
    column: str | None = None
    encoding: str | None = None
    language: str = "en"  # the code of the word list that mends broken words

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS:
            raise unknown_choice("input format", self.format, FORMATS)


class CorpusInput:
    """One file, pipe or table."""

    def __init__(self, source: Any, resources: Resources, reading: Reading | None = None) -> None:
        self._source, self._resources, self.reading = source, resources, reading or Reading()
        is_path = isinstance(source, Path)
        self.name = as_unicode(str(source)) if is_path else "the table"
        self.name = "standard input" if self.name == STANDARD_INPUT else self.name
        self.path = resolved_path(source)
        self._digest: str | None = None
        self._aside: Path | None = None

    @property
    def digest(self) -> str:
        """Of the content. A pipe or a table has one once it has been read."""
        self._digest = self._digest or content_digest(self._source)
        return self._digest

    def set_aside(self, scratch: Callable[[], Path]) -> None:
        """Let a pipe or a table be read more than once, as a file can be."""
        if not self.path:
            with (path := scratch()).open("wb") as file:
                for block in with_whole_lines(self.blocks(LEAST_BYTES), self.reading.language):
                    marshal.dump(
                        (block.content, block.parsed, block.lines_before, list(map(tuple, block.documents))), file
                    )
            self._aside = path

    def is_parsed(self) -> bool:
        if self._aside:
            return any(block.parsed for block in itertools.islice(self.blocks(), 1))
        if (format := self._named_format()) or self.reading.column:
            return format == "conllu"
        stream = Prose(self._source, self.reading.encoding)
        return self._format_of(next(stream.blocks(LEAST_BYTES), b"")) == "conllu"

    def is_table(self) -> bool:
        return self._named_format() not in (None, "text", "conllu", *readers.DOCUMENT_FORMATS)

    def has_text(self) -> bool:
        """Whether a table has one of TEXT_COLUMNS. A `.json` file that is not JSON Lines has none."""
        try:
            header = self._open_table(self._named_format()).header or []
        except InputError as error:
            if isinstance(error, EmptyInputError) or extension(self._source) == ".json":
                return False
            raise
        return any(column_key(name) in TEXT_COLUMNS for name in header)

    def blocks(self, size: int = MOST_BYTES) -> Iterator[Block]:
        """A block for each document, or several for a long one. A table's short documents come many to a block."""
        if self._aside:
            return self._read_aside(self._aside)
        format = self._named_format()
        if not isinstance(self._source, Path) or (self.reading.column and not format):
            return self._table(format, size)
        if format in ("pdf", "docx"):
            return self._office(format)
        if format in (None, "text", "conllu", *readers.DOCUMENT_FORMATS):
            return self._stream(format, size)
        return self._table(format, size)

    def _read_aside(self, path: Path) -> Iterator[Block]:
        with path.open("rb") as file:
            while file.peek(1):
                content, parsed, lines_before, documents = marshal.load(file)
                yield Block(content, parsed, self.name, lines_before, list(map(Document._make, documents)))

    def _named_format(self) -> str | None:
        if self.reading.format or not isinstance(self._source, Path):
            return self.reading.format
        return BY_EXTENSION.get(extension(self._source)) or readers.format_of(self._source)

    def _format_of(self, start: bytes) -> str:
        if LOOKS_JSON.match(start):
            cure = "Name its text with --text-column, or read it as it is with --input-format text"
            raise InputError(self.name, "it looks like JSON Lines", cure)
        if declared_columns(start) or (b"\t" in start[:TAIL] and LOOKS_PARSED.search(start, 0, TAIL)):
            return "conllu"
        return readers.format_of(self._source, start) or "text"

    def _stream(self, format: str | None, size: int) -> Iterator[Block]:
        stream = Prose(self._source, self.reading.encoding)
        contents = stream.blocks(size)
        first = next(contents, b"")
        format, contents = format or self._format_of(first), itertools.chain([first], contents)
        if format == "conllu":
            yield from self._parses(checked_utf8(contents, self.name), declared_columns(first))
        elif format == "text":
            yield from self._plain(None, checked_utf8(contents, self.name))
        else:
            yield from self._named(readers.read_markup(contents, self.name, format))
        self._digest = stream.digest

    def _office(self, format: str) -> Iterator[Block]:
        stream = TextStream(self._source)
        parts = readers.read_office(stream.content(), self.name, format, self.reading.language)
        yield from self._named((None, part) for part in parts)
        self._digest = stream.digest

    def _parses(self, contents: Iterator[bytes], columns: list[str] | None) -> Iterator[Block]:
        lines, rest = 0, b""
        for more in itertools.chain(contents, [None]):
            content, rest = (rest, b"") if more is None else _whole_sentences(rest + more)
            if len(rest) > LONGEST_DOCUMENT:
                cause = f"the sentence is longer than {LONGEST_DOCUMENT:,} bytes"
                raise InputError(self.name, cause, "Leave a blank line between sentences", lines + 1)
            if content:
                standard = standard_columns(content, columns, self.name, lines) if columns else content
                yield Block(standard, True, self.name, lines, [Document(self.name)])
            lines += content.count(b"\n")

    def _named(self, documents: Iterable[tuple[str | None, bytes]]) -> Iterator[Block]:
        for title, text in documents:
            if text:
                yield Block(text, False, self.name, 0, [Document(f"{self.name}#{title}" if title else self.name)])

    def _plain(self, title: str | None, contents: Iterator[bytes]) -> Iterator[Block]:
        start = list(itertools.islice(contents, 2))
        if len(start) == 1 and len(start[0]) < PIECE_BYTES:
            return (block._replace(is_wrapped=True) for block in self._named([(title, start[0])]))
        parts = unwrapped(itertools.chain(start, contents), self.reading.language)
        return self._named((title, part) for part in parts)

    def _rows(self, rows: Iterable[tuple[str | None, str | None]], size: int) -> Iterator[Block]:
        """Each row is a document, which is named by its title or else by its number. Short ones share a block."""
        numbered = enumerate(rows, 1)
        texts = (
            (title or str(at), f"{text}\n".encode()) for at, (title, text) in numbered if text and not text.isspace()
        )
        for is_short, run in itertools.groupby(texts, lambda row: len(row[1]) < PIECE_BYTES):
            for some in batches(run, lambda row: len(row[1]), min(size, PIECE_BYTES)):
                titles, contents = zip(*some, strict=True)
                if is_short:
                    whole = unwrap_each(contents, self.reading.language)
                    starts = itertools.accumulate(map(len, whole[:-1]), initial=0)
                    documents = [
                        Document(f"{self.name}#{title}", 0, at) for title, at in zip(titles, starts, strict=True)
                    ]
                    yield Block(b"".join(whole), False, self.name, 0, documents)
                else:
                    yield from self._plain(titles[0], iter(contents))

    def _columns(self, header: list[str]) -> tuple[int | None, int]:
        """Which column names the documents, if any does, and which holds their text."""
        keys, asked = [column_key(name) for name in header], self.reading.column
        wanted = [column_key(asked)] if asked else [*TEXT_COLUMNS, *keys * (len(keys) == 1)]
        text = next((keys.index(name) for name in wanted if name in keys), None)
        if text is None:
            cause = f"it has no column named {asked or 'text'!r}"
            choices = ", ".join(name[:40] for name in header[:20])
            raise InputError(self.name, cause, f"Give --input-format text, or choose one with --text-column: {choices}")
        return next((keys.index(name) for name in NAME_COLUMNS if name in keys and name != keys[text]), None), text

    def _open_table(self, format: str | None) -> Table:
        names = {column_key(self.reading.column)} if self.reading.column else set(TEXT_COLUMNS)

        def is_header(row: Sequence[str]) -> bool:
            return not names.isdisjoint(map(column_key, row))

        shape = Shape(is_header, (1,), ",;\t|", LONGEST_DOCUMENT, multiline=format == "csv", has_header=True)
        return open_table(self._source, shape, self._resources, format, self.reading.encoding)

    def _table(self, format: str | None, size: int) -> Iterator[Block]:
        table = self._open_table(format)
        title, text = self._columns(table.header or [])

        def rows(chunk: Chunk) -> Iterator[tuple[str | None, str | None]]:
            for start in range(0, len(chunk.table), ROWS_AT_ONCE):
                some = chunk.table.slice(start, ROWS_AT_ONCE)
                titles = [None] * len(some) if title is None else as_text(some.column(title)).to_pylist()
                names = (name and name[:LONGEST_TITLE] for name in titles)
                yield from zip(names, as_text(some.column(text)).to_pylist(), strict=True)

        yield from self._rows(itertools.chain.from_iterable(table.map(rows)), size)
        self._digest = table.digest


def _whole_sentences(conllu: bytes) -> tuple[bytes, bytes]:
    """Up to the last blank line, and the rest."""
    blank = re.match(rb"(?s).*\n(?=[ \t\r]*\n)", conllu)
    end = blank.end() if blank else 0
    return conllu[:end], conllu[end:]
