"""Splits blocks of delimited text into cells, with `pyarrow.csv`. Each line is one row, so errors can name the line."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dsmstore.formats.tables.chunks import BadRow, Chunk
from dsmstore.formats.tables.layout import SEPARATORS, Layout, split_count
from dsmstore.formats.tables.regular import split_regular
from dsmstore.reporting import counted

WORTH_A_KERNEL = 1 << 20  # bytes; small files never wait for one to compile
FOLD = "\v"
LONGEST_QUOTE = 64 << 20  # bytes
# A line with a quote, and the further lines that its quoted cells run over. A quote opens only at a cell's start.
QUOTED_ROW = re.compile(
    rb'(?<![^\r\n])(?=[^\r\n"]*+")'
    rb'(?:(?<![^,;|\t\r\n]) *"[^"]*+(?:""[^"]*+)*+"(?= *[,;|\t\r\n])|[^,;|\t\r\n]++|[,;|\t])*+'
)


def split_block(block: bytes, layout: Layout, as_dictionaries: bool = False) -> Chunk:
    if layout.counts_first:
        block = split_count(block.decode(), layout.delimiter).encode()
    if layout.delimiter == " " and any(gap in block for gap in (b"  ", b" \n", b" \r", b"\n ")):
        block = re.sub(rb"(?<![^\r\n ]) +| +(?=[\r\n])", b"", block)
    if layout.delimiter == " ":
        block = block.lstrip(b" ")
    if layout.is_open_ended:
        block = re.sub(rb"(?<![^\r\n])((?:[^ \r\n]+ ){%d}[^ \r\n]+) [^\r\n]*" % (layout.width - 1), rb"\1", block)
    if not (layout.quoted and b'"' in block):
        table = split_regular(block, layout) if as_dictionaries and len(block) >= WORTH_A_KERNEL else None
        return _split(block, layout) if table is None else Chunk(table, len(table))
    # The search passes over `, ""hi""` inside a quoted cell, which prose is full of.
    spaced = rb' "(?<![^ %s\r\n] ")(?!"[^"%s\r\n])' % ((layout.delimiter.encode(),) * 2)
    if layout.delimiter != " " and re.search(spaced, block):
        # Arrow takes a quote that follows a space as text. The first branch steps over whole quoted cells.
        cell = rb'(?:(?<=[%s\r\n])|\A) *("[^"\r\n]*(?:""[^"\r\n]*)*")' % layout.delimiter.encode()
        block = re.sub(cell, rb"\1", block)
    lines = block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")
    try:
        # The added line is swallowed if the last row leaves a quote open.
        chunk = _split(block + b"\n", layout)
        if chunk.lines == lines + (not block.endswith(b"\r")):
            chunk.table, chunk.lines = chunk.table.slice(0, lines - len(chunk.unsplit)), lines
            return chunk
    except pa.ArrowInvalid:
        pass  # an open quote ran on past the longest line
    return _split_around_open_quotes(block, layout)


def fold_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Put each CSV row on one line, by replacing the line breaks inside quotes with FOLD.

    A blank line is added after the row for each break, so that later rows keep their line numbers.
    That is slow, so a block is left as it is if each of its lines has an even number of quotes.
    """

    def fold(row: re.Match[bytes]) -> bytes:
        folded, breaks = re.subn(rb"\r\n?|\n", FOLD.encode(), row[0])
        return folded + b"\n" * breaks

    held = b""
    for block in blocks:
        held += block
        content = np.frombuffer(held, np.uint8)
        quotes = np.flatnonzero(content == ord('"'))
        if len(quotes) % 2 == 0 or len(held) - len(block) > LONGEST_QUOTE:
            line_ends = np.flatnonzero(content <= ord("\r"))
            yield QUOTED_ROW.sub(fold, held) if (quotes.searchsorted(line_ends) % 2).any() else held
            held = b""
    if held:
        yield QUOTED_ROW.sub(fold, held)


def unfolded(table: pa.Table) -> pa.Table:
    columns = [pc.replace_substring(column.cast(pa.string()), FOLD, "\n") for column in table.columns]
    return pa.Table.from_arrays(columns, table.column_names)


def _split(block: bytes, layout: Layout) -> Chunk:
    unsplit: list[int] = []
    bad: list[BadRow] = []

    def note(row: pyarrow.csv.InvalidRow) -> str:
        unsplit.append(row.number)
        if row.text.replace(layout.delimiter, "").strip():
            cause = f"the row has {counted(row.actual_columns, 'field')}, not {row.expected_columns}"
            cure = f"Give every row the same fields, separated by {SEPARATORS[layout.delimiter]}"
            bad.append(BadRow(row.number, cause, cure, row.text))
        return "skip"

    names = [str(column) for column in range(layout.width)]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=layout.longest_line),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char='"' if layout.quoted else False,
            ignore_empty_lines=False,
            invalid_row_handler=note,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return Chunk(table, len(table) + len(unsplit), unsplit, bad)


def _split_around_open_quotes(block: bytes, layout: Layout) -> Chunk:
    """Split a block, and report each line with an unclosed quote, which would swallow the lines after it."""
    delimiter = re.escape(layout.delimiter).encode()
    cell = rb'(?:"(?:[^"]|"")*+"[^%s]*|(?!")[^%s]*)' % (delimiter, delimiter)
    closed = re.compile(rb"%s(?:%s%s)*" % (cell, delimiter, cell))
    lines = block.splitlines()
    broken = {n: line for n, line in enumerate(lines, 1) if b'"' in line and not closed.fullmatch(line)}
    for number in broken:
        lines[number - 1] = b""
    chunk = _split(b"\n".join([*lines, b""]), layout)
    cause = "a quote is not closed"
    cure = 'Close it, keep each word on one line, and write a quote inside quotes as ""'
    chunk.bad += [BadRow(number, cause, cure, line.decode()) for number, line in broken.items()]
    return chunk
