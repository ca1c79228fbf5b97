"""Corpora as named documents of UTF-8: text, CoNLL-U, documents in their own formats, or a text column of a table."""

import itertools
import marshal
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from dsmstore.errors import EmptyInputError, InputError, unknown_choice
from dsmstore.formats.documents import readers
from dsmstore.formats.documents.blocks import LEAST_BYTES, MOST_BYTES, Block, Document, batches, with_whole_lines
from dsmstore.formats.documents.conllu_plus import declared_columns, standard_columns
from dsmstore.formats.documents.rows import LONGEST_DOCUMENT, DatabaseTable, has_ids, open_rows, row_content, text_rows
from dsmstore.formats.documents.unwrapping import PIECE_BYTES, unwrap_each, unwrapped
from dsmstore.formats.files.identity import as_unicode, content_digest, is_utf8, resolved_path
from dsmstore.formats.files.streams import STANDARD_INPUT, TextStream, checked_utf8, extension
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import EXTENSIONS, Table
from dsmstore.resources import Resources

TABLE_FORMATS = ("jsonl", "parquet", "arrow", "xlsx", "csv", "tsv")
FORMATS = ("text", "conllu", *readers.DOCUMENT_FORMATS, *TABLE_FORMATS)
BY_EXTENSION = EXTENSIONS | dict.fromkeys((".conllu", ".conll", ".conllup"), "conllu") | {".csv": "csv"}
# Any of the first lines will do, so that a parse with a broken first line is refused, and not read as prose.
LOOKS_PARSED = re.compile(rb"(?m)^\d+(?:-\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)(?:\t[^\t\n]*){3}")
LOOKS_JSON = re.compile(rb'\s*\{\s*"[^\n]*\}\s*\n')
ROWS_AT_ONCE = 1000
LARGEST_DOCUMENT = 4 << 20  # bytes. A larger file is streamed, so it must be UTF-8 or in the encoding that is given
TAIL = 1 << 16  # how far from its end a block may be cut


class Prose(TextStream):
    """A stream of text whose lines may be of any length. Unless the file is large, its encoding is detected."""

    def _chunks(self, size: int) -> Iterator[bytes]:
        chunks = super()._chunks(size)
        start = next(batches(chunks, len, LARGEST_DOCUMENT + 1), [])
        if sum(map(len, start)) <= LARGEST_DOCUMENT and not self.encoding.startswith(("utf-16-", "utf-32-")):
            given = None if self.encoding == "utf-8" else self.encoding
            self.encoding = readers.encoding_of(b"".join(start), given, self.name)
        return itertools.chain(start, chunks)

    def _end(self, chunk: bytes) -> int:
        tail = max(0, len(chunk) - TAIL)
        # Cut at a line end, or else at a stop after a word too long to be an abbreviation, a space, or any character.
        for boundary in (rb"(?s).*[\n\r]", rb"(?s).*[a-z]{7}[.!?] ", rb"(?s).*\s", rb"(?s).*(?=[^\x80-\xbf])"):
            if found := re.compile(boundary).match(chunk, tail):
                return found.end() if tail or boundary.endswith(b"]") else 0
        return 0


@dataclass(frozen=True)
class Reading:
    """The options for reading a corpus. Any that are left out are worked out from the files."""

    format: str | None = None
    text_columns: tuple[str, ...] = ()
    encoding: str | None = None
    language: str = "en"  # the code of the word list that mends broken words
    id_column: str | None = None
    table: str | None = None  # of a database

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
        self.path = resolved_path(source)  # empty for a pipe or a data frame
        self.is_removed: Callable[[str], bool] | None = None  # given a row's name or `row_content`, leaves it out
        self.database = source if isinstance(source, DatabaseTable) else None
        if self.database:
            with self.database.open(resources) as snapshot:
                self.name, self.path = snapshot.name.removesuffix(snapshot.part), snapshot.place
                self.database = self.database._replace(table=snapshot.table)
        self._digest: str | None = None
        self._aside: Path | None = None
        self._has_ids = False  # known once a table has been opened

    @property
    def digest(self) -> str:
        """The hash of the content. A pipe, a data frame or a database table has one only once it has been read."""
        self._digest = self._digest or content_digest(self._source)
        return self._digest

    def set_aside(self, scratch: Callable[[], Path]) -> None:
        """Copy a pipe, a data frame or a database table to a scratch file, so that it can be read again."""
        if self.database or not self.path:
            with (path := scratch()).open("wb") as file:
                for block in with_whole_lines(self.blocks(LEAST_BYTES), self.reading.language):
                    marshal.dump(
                        (block.content, block.parsed, block.lines_before, list(map(tuple, block.documents))), file
                    )
            self._aside = path

    def is_parsed(self) -> bool:
        if self._aside:
            return any(block.parsed for block in itertools.islice(self.blocks(), 1))
        if (format := self._named_format()) or self.is_table():
            return format == "conllu"
        return self._format_of(next(self._prose().blocks(LEAST_BYTES), b"")) == "conllu"

    def is_table(self) -> bool:
        if format := self._named_format():
            return format in TABLE_FORMATS
        return not isinstance(self._source, Path) or bool(self.reading.text_columns or self.reading.id_column)

    def has_pages(self) -> bool:
        return self._named_format() == "pdf"

    def column_keys(self) -> set[str] | None:
        """Return the names of a table's columns, or None if it cannot be read.

        An empty file has no columns, and nor has a `.json` file that is not JSON Lines.
        """
        try:
            with self._table() as table:
                return set(map(column_key, table.header or []))
        except InputError as error:
            return set() if isinstance(error, EmptyInputError) or self.name.lower().endswith(".json") else None

    def blocks(self, size: int = MOST_BYTES) -> Iterator[Block]:
        """Yield a block for each document, or several for a long one. A table's short rows come many to a block."""
        if self._aside:
            return self._read_aside(self._aside)
        if self.is_table():
            return self._rows(size)
        format = self._named_format()
        return self._office(format) if format in readers.BINARY_FORMATS else self._stream(format, size)

    def rows(self) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Yield the rows of a table in batches, each as its ids and its columns of text."""
        with self._table() as table:
            self._has_ids = has_ids(table, self.reading.id_column)
            yield from text_rows(table, self.reading.text_columns, self.reading.id_column)
            self._digest = table.digest

    def blocks_as_given(self) -> Iterator[Block]:
        """Like `blocks`, but plain text keeps its line breaks and hyphens, and is marked `is_wrapped`."""
        format = self._named_format()
        return self.blocks() if format in readers.BINARY_FORMATS else self._stream(format, MOST_BYTES, unwrap=False)

    def _prose(self) -> Prose:
        return Prose(self._source, self._encoding())

    def _encoding(self) -> str | None:
        """Return the file's encoding. A file that is valid UTF-8 ignores the encoding given for its whole folder."""
        is_file = isinstance(self._source, Path) and self._source.is_file()
        return None if self.reading.encoding and is_file and is_utf8(self._source) else self.reading.encoding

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

    def _stream(self, format: str | None, size: int, unwrap: bool = True) -> Iterator[Block]:
        stream = self._prose()
        contents = stream.blocks(size)
        first = next(contents, b"")
        format, contents = format or self._format_of(first), itertools.chain([first], contents)
        if format == "conllu":
            yield from self._parses(checked_utf8(contents, self.name), declared_columns(first))
        elif format == "text" and not unwrap:
            parts = self._named((None, part) for part in checked_utf8(contents, self.name))
            yield from (part._replace(is_wrapped=True) for part in parts)
        elif format == "text":
            yield from self._plain(None, checked_utf8(contents, self.name))
        else:
            for title, text in readers.read_markup(contents, self.name, format):
                if not (title and self.is_removed and self.is_removed(f"{self.name}#{title}")):
                    yield from self._named([(title, text)])
        self._digest = stream.digest

    def _office(self, format: str) -> Iterator[Block]:
        stream = TextStream(self._source)
        for page, text in readers.read_document(stream.content(), self.name, format, self.reading.language):
            if text:
                yield Block(text, False, self.name, 0, [Document(self.name, page=page)])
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
            name = f"{self.name}#{title}" if title else self.name
            if text:
                yield Block(text, False, self.name, 0, [Document(name)])

    def _plain(self, title: str | None, contents: Iterator[bytes]) -> Iterator[Block]:
        start = list(itertools.islice(contents, 2))
        if len(start) == 1 and len(start[0]) < PIECE_BYTES:
            return (block._replace(is_wrapped=True) for block in self._named([(title, start[0])]))
        parts = unwrapped(itertools.chain(start, contents), self.reading.language)
        return self._named((title, part) for part in parts)

    def _rows(self, size: int) -> Iterator[Block]:
        """Each row is a document, with a paragraph for each column of text. Short rows share a block."""
        named = (
            (f"{self.name}#{row_id}", "\n\n".join(filter(None, cells)))
            for ids, texts in self.rows()
            for start in range(0, len(ids), ROWS_AT_ONCE)
            for row_id, *cells in zip(
                *(column[start : start + ROWS_AT_ONCE].to_pylist() for column in (ids, *texts.columns)), strict=True
            )
        )
        rows = ((name, f"{text}\n".encode()) for name, text in named if text.strip())
        for is_short, run in itertools.groupby(rows, lambda row: len(row[1]) < PIECE_BYTES):
            for some in batches(run, lambda row: len(row[1]), min(size, PIECE_BYTES)):
                names, contents = zip(*some, strict=True)
                texts = unwrap_each(contents, self.reading.language) if is_short else contents
                kept = [row for row in zip(names, texts, strict=True) if not self._is_removed_row(*row)]
                if kept and is_short:
                    starts = itertools.accumulate((len(text) for _, text in kept[:-1]), initial=0)
                    documents = [Document(name, 0, at) for (name, _), at in zip(kept, starts, strict=True)]
                    yield Block(b"".join(text for _, text in kept), False, self.name, 0, documents)
                elif kept:
                    yield from self._plain(names[0].removeprefix(f"{self.name}#"), iter(contents))

    def _is_removed_row(self, name: str, text: bytes) -> bool:
        if not self.is_removed:
            return False
        return self.is_removed(name if self._has_ids else row_content(self.name, text.decode()))

    @contextmanager
    def _table(self) -> Iterator[Table]:
        source, reading = self._source, self.reading
        with source.open(self._resources) if isinstance(source, DatabaseTable) else nullcontext(source) as opened:
            yield open_rows(opened, reading.text_columns, self._resources, self._named_format(), self._encoding())


def _whole_sentences(conllu: bytes) -> tuple[bytes, bytes]:
    """Split CoNLL-U at its last blank line, into whole sentences and the rest."""
    blank = re.match(rb"(?s).*\n(?=[ \t\r]*\n)", conllu)
    end = blank.end() if blank else 0
    return conllu[:end], conllu[end:]
