"""Output files, which appear whole or not at all, and never in place of an input or of a person's work."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dsmstore.errors import DsmError, UsageError
from dsmstore.formats.files.written import has_written_name, is_as_written, note_written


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
    if _descriptor(path) is None:
        refuse_edited(path)


def refuse_edited(path: Path) -> None:
    """Refuse to overwrite a file, unless it is empty or still exactly as dsmstore wrote it."""
    if path.is_file() and path.stat().st_size and not is_as_written(path):
        cause = "has been edited since dsmstore wrote it" if has_written_name(path) else "was not written by dsmstore"
        raise UsageError(f"{path} {cause}, so it is not overwritten. Write to another file, or delete this one first.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. If the block succeeds, that file is renamed to `path`."""
    if path.is_file() and (descriptor := _descriptor(path)) is not None:
        # The shell has opened this file, perhaps to append. Opening it again would empty it.
        with tempfile.TemporaryDirectory() as folder, writing(path):
            yield (draft := Path(folder, "draft"))
            with draft.open("rb") as written, os.fdopen(descriptor, "wb", closefd=False) as opened:
                shutil.copyfileobj(written, opened)
        return
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe
        return
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
    try:
        with writing(path):
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())  # or else a power cut could leave the name with no content
            if target.exists():
                draft.chmod(target.stat().st_mode)
            refuse_edited(path)  # it may have been saved while the command ran
            draft.replace(target)
        note_written(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, blocks: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(block.encode() for block in blocks)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the output."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise DsmError(f"Cannot write {path}: {cause}. Check its folder and the free space.") from None


def _descriptor(path: Path) -> int | None:
    """Return the file descriptor that a path such as /dev/stdout or /dev/fd/3 names, or None for other paths."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _is_same_file(target: Path, given: Any) -> bool:
    try:
        return target.samefile("/dev/stdin" if str(given) == "-" else given)
    except (OSError, TypeError, ValueError):  # it names no file
        return False
