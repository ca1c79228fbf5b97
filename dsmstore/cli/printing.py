"""Writes a command's result to standard output or to a file."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore.arguments import Frame
from dsmstore.formats.files.destination import check_destination
from dsmstore.formats.outputs.rows import BATCH_ROWS, choose_format
from dsmstore.formats.outputs.saving import check_terminal, save_rows, save_text

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows


def as_rows(result: "Frame | Rows", threads: int | None = None, memory_limit: str | None = None) -> "Rows":
    """Turn a table into a DuckDB query, since DuckDB writes every format."""
    from dsmstore.engines.duck import Rows, Session

    if isinstance(result, Rows):
        return result
    session = Session(threads, memory_limit)
    session.attach("result", result.to_arrow() if hasattr(result, "to_arrow") else result)
    return session.rows("FROM result")


class Printer:
    """Writes to `output`, which must not be one of `inputs`, or else to standard output."""

    def __init__(self, format: str | None, output: Path | None, *inputs: object, **limits: Any) -> None:
        self._limits = limits
        path = None if str(output) == "-" else output
        self._output = path or sys.stdout.buffer
        is_terminal = path is None and sys.stdout.isatty()
        self.format = choose_format(format, path, is_terminal)
        self._screen = shutil.get_terminal_size((0, 0)).columns if is_terminal and not format else 0
        check_terminal(self.format, is_terminal)
        if path:
            check_destination(path, inputs)

    def print(self, result: "Frame | Rows") -> None:
        from dsmstore.engines.duck import querying

        rows = as_rows(result, **self._limits)
        with querying():
            save_rows(*rows, self._output, self.format, self._screen)

    def print_lists(self, result: "Frame | Rows") -> None:
        """Write each row's list of answers on one line, with tabs between them. This is SemEval's format."""
        from dsmstore.engines.duck import querying

        rows = as_rows(result, **self._limits)
        with querying():
            lines = rows.connection.execute(f"SELECT array_to_string(answers, chr(9)) || chr(10) FROM ({rows.query})")
            self.text(line for some in iter(lambda: lines.fetchmany(BATCH_ROWS), []) for (line,) in some)

    def text(self, blocks: Iterable[str]) -> None:
        save_text(blocks, self._output)
