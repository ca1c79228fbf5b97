"""The paths that a store records, and which files lie in a folder or match a glob."""

import fnmatch
import glob
import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from dsmstore.formats.files.identity import as_unicode


class Places:
    """Some files, folders and globs, by absolute path. `path in places` says whether one of them covers a file."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._paths = set(filter(None, paths))
        self._globs = [path for path in self._paths if glob.has_magic(path) and not exists(path)]

    def __contains__(self, path: object) -> bool:
        return self.covering(str(path)) is not None

    def covering(self, path: str) -> str | None:
        """Return the innermost place that covers a path."""
        while path and self._paths:
            if path in self._paths:
                return path
            if found := next((pattern for pattern in self._globs if _matches(path, pattern)), None):
                return found
            path = path.rpartition(os.sep)[0]
        return None


def absolute(name: str | os.PathLike[str]) -> str:
    """Return the path that a store records for a name: absolute, and without links."""
    return as_unicode(os.path.realpath(name))


def exists(path: str) -> bool:
    """Say whether a recorded path is still there. A URL always is, and `shop.duckdb#products` is if its file is."""
    file, is_table, _ = path.rpartition("#")
    return not Path(path).is_absolute() or os.path.lexists(path) or bool(is_table and Path(file).is_file())


def is_there(path: str) -> bool:
    """Like `exists`, but a glob counts too if it matches any file."""
    return exists(path) or any(glob.iglob(path, recursive=True))  # noqa: PTH207


def _matches(path: str, pattern: str) -> bool:
    if "**" not in pattern:
        return PurePath(path).match(pattern)
    return any(fnmatch.fnmatch(path, one) for one in (pattern, pattern.replace(f"**{os.sep}", "")))
