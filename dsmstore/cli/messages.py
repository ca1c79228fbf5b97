"""Notes, progress bars and errors, on standard error."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TextIO

from dsmstore.formats.outputs.terminal import printable
from dsmstore.reporting import Advance, log, showing

PATIENCE = 0.4  # seconds before a progress bar appears


def say(message: str) -> None:
    try:
        print(printable(message, keep="\n"), file=sys.stderr)
    except OSError:
        silence(sys.stderr)  # standard error is closed, but the command can still finish


def silence(stream: TextIO) -> None:
    """Discard all further output to a stream that has failed, or Python would complain about it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Bars:
    """Shows a progress bar for each running task. A background thread draws them."""

    def __init__(self) -> None:
        self._tasks: dict[object, dict[str, Any]] = {}
        self._idle = threading.Event()
        self._thread: threading.Thread | None = None

    @contextmanager
    def __call__(self, title: str, total: int | None) -> Iterator[Advance]:
        state = self._tasks[key := object()] = {"description": printable(title), "total": total, "completed": 0}
        if self._thread is None:
            self._idle.clear()
            self._thread = threading.Thread(target=self._draw, daemon=True)
            self._thread.start()
        try:
            yield lambda done: state.update(completed=state["completed"] + done)
        finally:
            del self._tasks[key]
            if not self._tasks:
                self.clear()

    def clear(self) -> None:
        self._idle.set()
        if self._thread:
            self._thread.join()
        self._thread = None

    def _draw(self) -> None:
        if self._idle.wait(PATIENCE):
            return
        from rich import progress
        from rich.console import Console

        title = progress.TextColumn("{task.description}", markup=False)
        columns = (title, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
        shown: dict[object, progress.TaskID] = {}
        with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
            while not self._idle.wait(0.1):
                tasks = dict(self._tasks)
                for key in shown.keys() - tasks.keys():
                    bars.remove_task(shown.pop(key))
                for key, state in tasks.items():
                    if key not in shown:
                        shown[key] = bars.add_task(**state)
                    bars.update(shown[key], completed=state["completed"])


@contextmanager
def reporting() -> Iterator[None]:
    notes, bars, level = _Notes(), _Bars(), log.level
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        with showing(bars) if sys.stderr.isatty() else nullcontext():
            yield
    finally:
        bars.clear()
        log.removeHandler(notes)
        log.setLevel(level)
