"""SemEval-2018 Task 9's gold and submission files: a line for each term, with tabs between its hypernyms."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.errors import UsageError
from dsmstore.formats.streams import TextStream, check_text

BLOCK_BYTES = 1 << 20


def read_lists(source: Any, encoding: str | None = None) -> tuple[str, list[list[str]]]:
    """The name and the lines of a file, or of lists in memory. A blank line is an empty list, so lines stay aligned."""
    if isinstance(source, str | PathLike):
        stream = TextStream(Path(source), encoding)
        text = b"".join(stream.blocks(BLOCK_BYTES))
        check_text(text, stream.name)
        lines = (line.decode().strip() for line in text.splitlines())
        return stream.name, [line.split("\t") if line else [] for line in lines]
    given = source.to_list() if hasattr(source, "to_list") else source
    lists: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(items, list | tuple) and all(isinstance(item, str) for item in items) for items in lists):
        raise UsageError("Give the path of a file, or a list of hypernyms for each term.")
    return "the lists", [list(items) for items in lists]
