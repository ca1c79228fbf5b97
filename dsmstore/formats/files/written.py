"""Which files dsmstore wrote, so that it never overwrites a person's edits and never reads its output as a corpus.

Each folder that gets an output also gets a hidden file, with a line for each output: its SHA-256 and its name.
That file travels with the folder when a project is copied or moved.
"""

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

RECORD = ".dsmstore-written"


def note_written(path: Path) -> None:
    """Record the file as it is now. Lines are only appended, so two commands can write to one folder at once."""
    with suppress(OSError):  # without the record, the file only counts as someone else's
        path = path.resolve()
        if path.is_file() and (line := (_digest(path), os.fsencode(path.name))) not in _recorded(path.parent):
            with path.with_name(RECORD).open("ab") as record:
                record.write(b"  ".join(line) + b"\n")


def is_as_written(path: Path) -> bool:
    """Whether the file holds exactly what dsmstore once wrote in its folder, under this name or another."""
    digests = {digest for digest, _ in _recorded(path.resolve().parent)}
    with suppress(OSError):
        return bool(digests) and _digest(path) in digests
    return False


def has_written_name(path: Path) -> bool:
    path = path.resolve()
    return os.fsencode(path.name) in {name for _, name in _recorded(path.parent)}


def is_own_output(path: Path) -> bool:
    """Whether dsmstore wrote the file, even if it has been edited since, or renamed within its folder."""
    return path.name == RECORD or has_written_name(path) or is_as_written(path)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _recorded(folder: Path) -> set[tuple[bytes, bytes]]:
    try:
        return _lines((folder / RECORD).read_bytes())
    except OSError:
        return set()


@lru_cache(maxsize=8)
def _lines(record: bytes) -> set[tuple[bytes, bytes]]:
    return {line.partition(b"  ")[::2] for line in record.splitlines()}
