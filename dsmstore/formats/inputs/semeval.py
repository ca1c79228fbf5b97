"""SemEval-2018 Task 9's gold and submission files: a line for each term, with tabs between its hypernyms."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.errors import UsageError
from dsmstore.formats.files.streams import TextStream, check_text, extension

BLOCK_BYTES = 1 << 20
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_lists(source: Any, encoding: str | None = None) -> tuple[str, list[list[str]]]:
    """Return the name of a file, or of lists in memory, and a list for each line. A blank line gives an empty list."""
    if isinstance(source, str | PathLike):
        stream = TextStream(Path(source), encoding)
        text = b"".join(stream.blocks(BLOCK_BYTES))
        check_text(text, stream.name)
        lines = [unicodedata.normalize("NFC", line.decode()) for line in text.splitlines()]
        return stream.name, [list(filter(None, map(str.strip, row))) for row in _rows(lines, extension(stream.path))]
    given = source.to_list() if hasattr(source, "to_list") else source
    lists: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(items, list | tuple) and all(isinstance(item, str) for item in items) for items in lists):
        raise UsageError("Give the path of a file, or a list of hypernyms for each term.")
    return "the lists", [list(items) for items in lists]


def _rows(lines: list[str], suffix: str) -> Iterable[list[str]]:
    """Split lines into cells, and remove the quotes that a spreadsheet puts around a cell with a comma."""
    text = "".join(lines)
    if suffix == ".csv" and "\t" not in text and max(map(len, lines), default=0) < csv.field_size_limit():
        delimiter = max(",;", key=QUOTED.sub("", text).count)
        return (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines)
    return (list(map(_unquoted, line.split("\t"))) for line in lines)


def _unquoted(cell: str) -> str:
    quoted = QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell
