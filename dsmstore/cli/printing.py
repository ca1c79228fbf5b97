"""Results to standard output or to a file."""

import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from dsmstore.arguments import Frame
from dsmstore.errors import UsageError
from dsmstore.formats.files.destination import check_destination, write_text
from dsmstore.formats.outputs.rows import BATCH_ROWS, choose_format, text_blocks
from dsmstore.formats.outputs.saving import BINARY_WRITERS, save_rows
from dsmstore.formats.outputs.terminal import printable, table_blocks

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows, Session


def as_rows(result: "Frame | Rows", session: "Session | None" = None) -> "Rows":
    """DuckDB writes every format, so a table goes through it too."""
    from dsmstore.engines.duck import Rows, Session

    if isinstance(result, Rows):
        return result
    session = session.fork() if session else Session()
    session.attach("result", result.to_arrow() if hasattr(result, "to_arrow") else result)
    return session.rows("FROM result")


class Printer:
    """Made before the work starts, so that a bad --format or -o is refused at once."""

    def __init__(self, format: str | None, output: Path | None, *inputs: object) -> None:
        self._path = None if str(output) == "-" else output
        self._terminal = self._path is None and sys.stdout.isatty()
        self.format = choose_format(format, self._path, self._terminal)
        self._screen = shutil.get_terminal_size((0, 0)).columns if self._terminal and not format else 0
        if self._path:
            check_destination(self._path, inputs)
        if self._terminal and self.format in BINARY_WRITERS:
            raise UsageError(f"The format {self.format} is not for a terminal. Give -o FILE.{self.format}.")

    def print(self, result: "Frame | Rows") -> None:
        from dsmstore.engines.duck import querying

        rows = as_rows(result)
        with querying():
            if self._path:
                save_rows(*rows, self._path, self.format)
            elif self.format in BINARY_WRITERS:
                self._binary(rows)
            elif self.format == "table":
                self.text(table_blocks(*rows, self._screen))
            else:
                self.text(text_blocks(*rows, self.format))

    def print_lists(self, result: "Frame | Rows") -> None:
        """A line for each row's list of answers, with tabs between them and no header."""
        from dsmstore.engines.duck import querying

        rows = as_rows(result)
        with querying():
            lines = rows.connection.execute(f"SELECT array_to_string(answers, chr(9)) || chr(10) FROM ({rows.query})")
            self.text(line for some in iter(lambda: lines.fetchmany(BATCH_ROWS), []) for (line,) in some)

    def text(self, blocks: Iterable[str]) -> None:
        if self._path:
            write_text(self._path, blocks)
            return
        for block in blocks:
            sys.stdout.buffer.write((printable(block, keep="\t\n") if self._terminal else block).encode())
        sys.stdout.buffer.flush()

    def _binary(self, rows: "Rows") -> None:
        with tempfile.TemporaryDirectory() as folder:
            save_rows(*rows, path := Path(folder, "rows"), self.format)
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.buffer.flush()
