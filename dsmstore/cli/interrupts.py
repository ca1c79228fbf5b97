"""Makes Ctrl-C end a command cleanly, even if the library that it interrupts swallows or changes the exception."""

import _thread
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_presses: list[int] = []


@contextmanager
def listening() -> Iterator[None]:
    """Handle Ctrl-C inside the block. After the block there is nothing to clean up, so Ctrl-C kills the process."""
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
    """After Ctrl-C, turn any error into KeyboardInterrupt. Some libraries raise an error of their own instead."""
    try:
        yield
    except Exception:
        if _presses:
            raise KeyboardInterrupt from None
        raise


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, but not during an import: ONNX Runtime, for one, would abort the process."""
    _presses.append(number)
    if not any(one.f_code.co_filename.startswith("<frozen importlib") for one, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt
    _interrupt_again()


def _interrupt_again() -> None:
    threading.Timer(0.01, _thread.interrupt_main).start()


def _unraisable(report: Any) -> None:
    """Python drops an exception that is raised in a finaliser or a callback, so the interrupt is sent again."""
    if isinstance(report.exc_value, KeyboardInterrupt):
        _interrupt_again()
    elif not _presses:
        sys.__unraisablehook__(report)
