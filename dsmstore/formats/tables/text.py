"""Tables in text: delimited lines, or JSON Lines."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.formats.files.streams import LONGEST_LINE, TextStream, check_text, extension
from dsmstore.formats.tables.chunks import Chunk
from dsmstore.formats.tables.delimited import FOLD, fold_lines, split_block, unfolded
from dsmstore.formats.tables.json_lines import keys_of, split_objects
from dsmstore.formats.tables.layout import DELIMITERS, NAMES_THE_SEPARATOR, find_layout
from dsmstore.formats.tables.table import BLOCK_BYTES, SAMPLE_ROWS, Shape, Table, sample_of
from dsmstore.resources import Resources

MOST_FIELDS = 10_000
BLOCKS, LEAST_BLOCK_BYTES = 32, 4 << 20
FENCE = re.compile(rb"(?<![^\r\n])(?:```+|~~~+) ?[a-zA-Z]* *(?![^\r\n])")  # a line that opens or closes Markdown's code


class TextTable(Table):
    def __init__(self, stream: TextStream, shape: Shape, format: str | None, resources: Resources) -> None:
        super().__init__(stream.name, resources)
        self._is_folded = shape.multiline and (format == "csv" or extension(stream.path) == ".csv")
        stream.longest_line = shape.longest_object if format == "jsonl" or self._is_folded else LONGEST_LINE
        if stream.path.is_file():  # threads start sooner on smaller blocks, and use their memory again
            self._block_bytes = min(self._block_bytes, max(LEAST_BLOCK_BYTES, stream.path.stat().st_size // BLOCKS))
        self._as_dictionaries = shape.as_dictionaries
        self._stream, self._blocks = stream, stream.blocks(self._block_bytes)
        if self._is_folded:
            self._blocks = fold_lines(self._blocks)
        first = b""
        for block in self._blocks:
            first += block
            if not first.isspace() or len(first) > BLOCK_BYTES:
                break
        check_text(first, self.name, stream.longest_line)
        if first.isspace() and len(first) > BLOCK_BYTES:
            raise InputError(self.name, f"its first {BLOCK_BYTES:,} bytes are blank", "Check how it was written")
        if not first or first.isspace():
            raise EmptyInputError(self.name, "the file is empty", "Check that it was written in full")
        head = _first_lines(first)
        if any(map(FENCE.match, head)):  # they become blank lines, so that rows keep their numbers
            first, self._blocks = FENCE.sub(b"", first), (FENCE.sub(b"", block) for block in self._blocks)
            head = _first_lines(first)
        lines = self.first_lines = [line.decode().rstrip("\r\n") for line in head]
        self._keys = keys_of(lines) if format in (None, "jsonl") else []
        self._refuse_too_wide(len(self._keys))
        if self._keys:
            self.header, self.width = self._keys, len(self._keys)
            self.sample = sample_of(split_objects(b"".join(head), self._keys).table)
        elif format == "jsonl":
            raise InputError(self.name, "the line is not a JSON object", "Give one object on each line", 1)
        else:
            delimiters = DELIMITERS[format] if format and not self._is_folded else shape.delimiters
            layout = find_layout(lines, delimiters, shape.is_header, shape.widths, shape.headed_delimiters)
            if shape.has_header and layout.header is None:
                layout = find_layout(lines, delimiters, _is_not_the_separator_line, shape.widths)
            quoted = layout.quoted or (self._is_folded and shape.has_header)  # with tabs too, since it holds prose
            self._layout = replace(layout, quoted=quoted, longest_line=stream.longest_line)
            self.header, self.width, self.sample = layout.header, layout.width, layout.sample
            self.skip, self.is_text = layout.skip, True
            self.delimiter, self.counts_first = layout.delimiter, layout.counts_first
            self._refuse_too_wide(self.width)
        self._first = first[sum(map(len, head[: self.skip])) :]

    @property
    def digest(self) -> str:
        return self._stream.digest

    def has_short_rows(self) -> bool:
        return any(
            line.count(self.delimiter) + 1 < self.width for line in self.first_lines[self.skip :] if line.strip()
        )

    def numbered_lines(self) -> list[tuple[int, str]]:
        """Return the lines below the header that are not blank, with their indentation. Use this or `map`, not both."""
        content = b"".join(self._pieces())
        check_text(content, self.name)
        lines = enumerate(content.decode().split("\n"), self.skip + 1)
        return [(number, line.rstrip()) for number, line in lines if line.strip()]

    def _pieces(self) -> Iterator[bytes]:
        first, self._first = self._first, b""
        return filter(None, itertools.chain([first], self._blocks))

    def _chunk(self, piece: bytes) -> Chunk:
        check_text(piece, self.name, self._stream.longest_line)
        if self._keys:
            return split_objects(piece, self._keys)
        chunk = split_block(self.stray.sub(b"", piece) if self.stray else piece, self._layout, self._as_dictionaries)
        if self._is_folded and FOLD.encode() in piece:
            chunk.table = unfolded(chunk.table)
        return chunk

    def _refuse_too_wide(self, width: int) -> None:
        if width > MOST_FIELDS:
            cause = f"its rows have {width:,} fields, and {MOST_FIELDS:,} is the most"
            raise InputError(self.name, cause, "Check that the file has one row on each line")


def _first_lines(block: bytes) -> list[bytes]:
    start = re.match(rb"\s*(?:[^\r\n]*(?:\r\n?|\n)){1,%d}" % SAMPLE_ROWS, block)
    return start.group().splitlines(keepends=True) if start else []


def _is_not_the_separator_line(row: Sequence[str]) -> bool:
    return not NAMES_THE_SEPARATOR.fullmatch("".join(row))
