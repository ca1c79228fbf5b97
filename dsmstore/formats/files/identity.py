"""What a file is known by: where it really is, and what it holds."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from dsmstore.formats.files.s3 import Location
from dsmstore.formats.files.streams import STANDARD_INPUT, TextStream

EMPTY = hashlib.sha256().hexdigest()


class _Content(TextStream):
    def read(self) -> str:
        for _ in self._chunks(1 << 18):
            pass
        return self.digest


def content_digest(path: Location) -> str:
    """The SHA-256 of a file's content, however it is compressed."""
    return _Content(path).read()


def combined_digest(digests: Iterable[str]) -> str:
    """One digest for some files, in any order."""
    distinct = sorted(set(digests))
    return distinct[0] if len(distinct) == 1 else hashlib.sha256("".join(distinct).encode()).hexdigest()


def resolved_path(given: object) -> str:
    """A file's path without links. It is empty for what cannot be read again by its name: a pipe, or a table."""
    if not isinstance(given, Location) or str(given) == STANDARD_INPUT or not given.is_file():
        return ""
    return as_unicode(os.path.realpath(given) if isinstance(given, Path) else str(given))


def as_unicode(name: str) -> str:
    """A file's name need not be Unicode, and what a store records must be."""
    return os.fsencode(name).decode(errors="backslashreplace")
