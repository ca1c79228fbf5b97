"""The base class of all table readers, whatever their format."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from dsmstore.errors import InputError
from dsmstore.formats.files.streams import LONGEST_LINE
from dsmstore.formats.tables.chunks import BadRow, Chunk, as_text
from dsmstore.formats.tables.layout import DELIMITERS, SEPARATORS, IsHeader
from dsmstore.reporting import log
from dsmstore.resources import Resources

Result = TypeVar("Result")

SAMPLE_ROWS = 200
BLOCK_BYTES = 24 << 20


@dataclass(frozen=True)
class Shape:
    """What the caller expects of a table, which guides the guess at its layout."""

    is_header: IsHeader
    widths: Sequence[int]
    delimiters: str = "".join(DELIMITERS.values())
    longest_object: int = LONGEST_LINE  # the bytes that a line of JSON or a multiline row may have
    multiline: bool = False  # whether a quoted cell of a .csv file may hold line breaks
    has_header: bool = False  # whether the first row is the header, if none is recognised
    headed_delimiters: str = ""  # more delimiters, which are accepted only in a table that has a header
    as_dictionaries: bool = False  # whether columns of words may come dictionary-encoded, which is quicker


class Table(ABC):
    """A table that can be read once. `header` and `sample` are set on opening, and `digest` after reading it all."""

    name: str
    header: list[str] | None
    width: int
    sample: list[list[str]]
    skip = 0
    is_text = False  # whether the header was guessed, as it is in text files and workbooks
    delimiter = ""
    counts_first = False
    stray: re.Pattern[bytes] | None = None  # what to delete from delimited text before it is split

    def __init__(self, name: str, resources: Resources) -> None:
        self.name, self._resources = name, resources
        self._block_bytes = max(1 << 16, resources.batch(8, BLOCK_BYTES))

    @property
    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def _pieces(self) -> Iterator[Any]: ...

    @abstractmethod
    def _chunk(self, piece: Any) -> Chunk: ...

    def _where(self, line: int) -> tuple[str, int]:
        """Return the file and line number for a line of the table, which may be made of several files."""
        return self.name, line

    def layout(self) -> str:
        """Describe the layout for a message, as in "with no header and tabs between fields"."""
        header = "no header" if self.header is None else "a header"
        if self.header is not None and self.is_text:
            header = f"line {self.skip} as its header"
        separator = f" and {SEPARATORS[self.delimiter]} between fields" if self.delimiter and self.width > 1 else ""
        return f"with {header}{separator}"

    def tell(self, roles: Mapping[str, int]) -> None:
        """Log which layout and columns were guessed, so that the user can check them."""
        first = next(iter(self.sample), [""] * self.width)
        cells = ", ".join(f"{role} {first[at][:40]!r}" for role, at in sorted(roles.items(), key=lambda role: role[1]))
        log.info(f"Read {self.name} {self.layout()}. Its first row is {cells}.")

    def map(
        self, convert: Callable[[Chunk], Result], skipped: Callable[[BadRow], None] | None = None
    ) -> Iterator[Result]:
        """Yield `convert(chunk)` for each chunk in order, using all threads.

        A bad row raises an InputError or, if `skipped` is given, is passed to that.
        """

        def work(piece: Any) -> tuple[Result, list[BadRow], int] | InputError:
            try:
                chunk = self._chunk(piece)
            except InputError as error:
                return error
            chunk.most_reported = None if skipped else 1000  # the first one ends the reading
            return convert(chunk), chunk.bad, chunk.lines

        before = self.skip
        for outcome in self._resources.map(work, self._pieces()):
            if isinstance(outcome, InputError):
                raise InputError(self.name, outcome.cause, outcome.cure, before + (outcome.line or 1))
            result, bad, lines = outcome
            for row in sorted(bad):
                if skipped is None:
                    file, line = self._where(before + row.line)
                    raise InputError(file, row.cause, row.cure, line)
                skipped(row._replace(line=before + row.line))
            before += lines
            yield result


def holds_arrays(column: pa.ChunkedArray) -> bool:
    item = getattr(column.type, "value_type", None) if pa.types.is_nested(column.type) else None
    return item is not None and (pa.types.is_floating(item) or pa.types.is_integer(item))


def sample_of(table: pa.Table) -> list[list[str]]:
    columns = [
        ["[...]"] * len(column) if holds_arrays(column) else as_text(column).to_pylist() for column in table.columns
    ]
    rows = ([(cell or "").strip() for cell in row] for row in zip(*columns, strict=True))
    return [row for row in rows if any(row)]
