"""Ctrl-C always ends a command, whatever the code that it lands in makes of it."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_presses: list[int] = []


@contextmanager
def listening() -> Iterator[None]:
    """For the whole process. Afterwards there is nothing to clean up, so Ctrl-C simply ends it."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # a background job ignores it
        yield
        return
    sys.unraisablehook = _unraisable
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def as_interrupt() -> Iterator[None]:
    """A library that is interrupted may raise an error of its own, such as ImportError."""
    try:
        yield
    except Exception:
        if _presses:
            raise KeyboardInterrupt from None
        raise


def _interrupt(number: int, _: object) -> None:
    _presses.append(number)
    raise KeyboardInterrupt


def _unraisable(report: Any) -> None:
    """Python drops an exception that is raised in a finaliser or a callback, so the interrupt is sent again."""
    if isinstance(report.exc_value, KeyboardInterrupt):
        threading.Timer(0.01, _thread.interrupt_main).start()
    elif not _presses:
        sys.__unraisablehook__(report)
