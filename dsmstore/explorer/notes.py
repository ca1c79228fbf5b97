"""Collects the library's log messages during a request, so that they show on the page and not in the terminal."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from dsmstore.reporting import log, showing

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def taking_notes() -> Iterator[list[str]]:
    log.addFilter(_take)  # it is added only once
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        with showing(lambda title, total: nullcontext(lambda done: None)):
            yield notes
    finally:
        _notes.reset(token)


def _take(record: logging.LogRecord) -> bool:
    notes = _notes.get()
    if notes is not None and record.getMessage() not in notes:
        notes.append(record.getMessage())
    return notes is None
