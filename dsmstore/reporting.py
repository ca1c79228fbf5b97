"""Progress and notes. The library only reports them; whoever calls it decides what to show."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("dsmstore")
log.addHandler(logging.NullHandler())

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(title: str, total: int | None) -> AbstractContextManager[Advance]:
    """Open a stretch of work. Call what this yields with the amount just done."""
    display = _display.get()
    return display(title, total) if display else nullcontext(lambda _: None)


@contextmanager
def showing(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], total: int | None = None, most: int = 5) -> str:
    """The first few items, and how many more there are."""
    rest = (total or len(items)) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest else "")
