"""Identifies an input file, by its real path and by a hash of its content."""

import codecs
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

    def is_utf8(self) -> bool:
        try:
            return sum(not text.isascii() for text in codecs.iterdecode(self._chunks(1 << 18), "utf-8")) > 0
        except UnicodeDecodeError:
            return False


def content_digest(path: Location) -> str:
    """The SHA-256 of a file's content, however it is compressed."""
    return _Content(path).read()


def is_utf8(path: Location) -> bool:
    """Say whether a file is valid UTF-8 and has characters beyond ASCII. Text in other encodings almost never is."""
    return _Content(path).is_utf8()


def combined_digest(digests: Iterable[str]) -> str:
    """Combine the digests of several files into one. Their order and any repeats make no difference."""
    distinct = sorted(set(digests))
    return distinct[0] if len(distinct) == 1 else hashlib.sha256("".join(distinct).encode()).hexdigest()


def resolved_path(given: object) -> str:
    """Return a file's absolute path, with links resolved. For a pipe or a table in memory, return ""."""
    if not isinstance(given, Location) or str(given) == STANDARD_INPUT or not given.is_file():
        return ""
    return as_unicode(os.path.realpath(given) if isinstance(given, Path) else str(given))


def as_unicode(name: str) -> str:
    """Escape any bytes of a file name that are not valid Unicode, so that a store can record the name."""
    return os.fsencode(name).decode(errors="backslashreplace")
