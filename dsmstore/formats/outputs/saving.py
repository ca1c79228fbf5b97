"""A query's rows in any format, as a file or on a stream."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from dsmstore.errors import UsageError
from dsmstore.formats.files.destination import replacing, write_text
from dsmstore.formats.files.written import note_written
from dsmstore.formats.outputs.rows import text_blocks, write_parquet
from dsmstore.formats.outputs.terminal import printable, table_blocks
from dsmstore.formats.outputs.workbook import write_workbook

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BINARY_WRITERS = {"parquet": write_parquet, "xlsx": write_workbook}


def check_terminal(format: str | None, is_terminal: bool) -> None:
    if is_terminal and format in BINARY_WRITERS:
        raise UsageError(f"The format {format} is not for a terminal. Give -o FILE.{format}.")


def save_rows(
    connection: "DuckDBPyConnection", query: str, output: Path | BinaryIO, format: str, screen: int = 0
) -> None:
    """Write a query's rows to a file or a stream. A file appears only when complete. A table is cut to fit `screen`."""
    if format not in BINARY_WRITERS:
        rows = connection, query
        save_text(table_blocks(*rows, screen) if format == "table" else text_blocks(*rows, format), output)
    elif isinstance(output, Path):
        with replacing(output) as draft:
            BINARY_WRITERS[format](connection, query, draft)
    else:
        with tempfile.TemporaryDirectory() as folder, _streaming(output):
            BINARY_WRITERS[format](connection, query, path := Path(folder, "rows"))
            with path.open("rb") as file:
                shutil.copyfileobj(file, output)


def save_text(blocks: Iterable[str], output: Path | BinaryIO) -> None:
    if isinstance(output, Path):
        write_text(output, blocks)
        return
    is_terminal = output.isatty()
    with _streaming(output):
        for block in blocks:
            output.write((printable(block, keep="\t\n") if is_terminal else block).encode())


@contextmanager
def _streaming(stream: BinaryIO) -> Iterator[None]:
    """Write to a stream. If the shell redirects it to a new file (`> terms.csv`), record that file as our output."""
    new_file = None
    with suppress(OSError, AttributeError):  # not every stream has a descriptor
        if stream is sys.stdout.buffer and not os.fstat(stream.fileno()).st_size:
            new_file = Path("/dev/fd", str(stream.fileno()))
    yield
    stream.flush()
    if new_file:
        note_written(new_file)
