"""Progress bars and messages. The library only reports them, and the program that calls it decides what to show."""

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
    """Report the progress of some work. The context manager yields a function: call it with each amount done."""
    display = _display.get()
    return display(title, total) if display else nullcontext(lambda _: None)


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Send the progress of every `task` inside the block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 word" or "2,000 words"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], total: int | None = None, most: int = 5) -> str:
    """Join the first few items for a message, as in "a, b, c and 4 more"."""
    rest = (total or len(items)) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest else "")
