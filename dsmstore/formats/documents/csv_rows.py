"""A CSV file of documents. Unlike a word, a document may run over many lines inside its quotes."""

import csv
import io
import itertools
from collections.abc import Iterator

from dsmstore.errors import InputError
from dsmstore.formats.files.streams import TextStream, check_text

LONGEST_DOCUMENT = 64 << 20  # bytes, in CSV or JSON Lines
BLOCK_BYTES = 1 << 20


def read_rows(stream: TextStream) -> Iterator[list[str]]:
    """The header, whose commonest separator is the file's, and then the rows."""
    stream.longest_line = LONGEST_DOCUMENT
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
    lines, width, line = _lines(stream), None, 1
    first = next(lines, "")
    reader = csv.reader(itertools.chain([first], lines), delimiter=max(",;\t|", key=first.count), strict=True)
    try:
        for row in reader:
            if any(map(str.strip, row)):
                if len(row) != (width := width or len(row)):
                    raise csv.Error(f"it has {len(row)} fields, not {width}")
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        cure = "Put quotes around each text, or read the file as it is with --input-format text"
        raise InputError(stream.name, f"the row is not CSV ({error})", cure, line) from None


def _lines(stream: TextStream) -> Iterator[str]:
    before = 0
    for block in stream.blocks(BLOCK_BYTES):
        try:
            check_text(block, stream.name, stream.longest_line)
        except InputError as error:
            raise InputError(stream.name, error.cause, error.cure, before + (error.line or 1)) from None
        yield from io.StringIO(block.decode(), newline="")
        before += block.count(b"\n")
