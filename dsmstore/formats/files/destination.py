"""Output files, which appear whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dsmstore.errors import DsmError, UsageError


def check_destination(path: Path, inputs: Iterable[Any]) -> None:
    """Refuse, before any work is done, a path that cannot be written or would destroy something."""
    target = path.resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"Cannot write {path}. Name a file in a folder that exists.")
    for other in inputs:
        if target.is_file() and _is_same_file(target, other):
            raise UsageError(f"{path} is an input of this command. Write to another file.")
    for folder in list(target.parents)[:2]:
        if (folder / "manifest.json").is_file() and (folder / "tables").is_dir():
            raise UsageError(f"{path} is inside the store {folder}. Write to another folder.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` if all goes well."""
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe
        return
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())  # or else a power cut could leave the name with no content
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise DsmError(f"Cannot write {path}: {error.strerror}. Check its folder and the free space.") from None
    finally:
        draft.unlink(missing_ok=True)


def _is_same_file(target: Path, given: Any) -> bool:
    try:
        return target.samefile("/dev/stdin" if str(given) == "-" else given)
    except (OSError, TypeError, ValueError):  # it names no file
        return False
