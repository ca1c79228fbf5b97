"""Paths of sources: which files lie in a folder or match a glob, and where they are after a project has moved."""

import fnmatch
import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from dsmstore.formats.files.identity import as_unicode

SAMPLED_PATHS = 30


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
    """A URL is assumed to exist, and so is a table such as `shop.duckdb#main.products` if its file does."""
    file, is_table, _ = path.rpartition("#")
    return not Path(path).is_absolute() or os.path.lexists(path) or bool(is_table and Path(file).is_file())


def relocated(paths: Iterable[str], old_home: str, new_home: str, named: Sequence[str] = ()) -> dict[str, str]:
    """Map each path that came along with a store to its new place.

    Say that /a/store has become /b/store. If /a is gone, or any of its recorded files is now found in /b, then /a was
    moved or copied as a whole, and every path in /a is mapped to /b. Otherwise the store moved alone, and they stay.
    A copy's files may all have been renamed, so it is also enough that the command has `named` only things in /b.
    """
    moves: dict[str, str] = {}
    left = {path for path in paths if Path(path).is_absolute()}
    is_copy = Path(old_home).name == Path(new_home).name and Path(old_home).is_dir()
    for old, new in zip(Path(old_home).parents, Path(new_home).parents, strict=False):
        inside = {path: str(new / Path(path).relative_to(old)) for path in left if Path(path).is_relative_to(old)}
        left -= inside.keys()
        is_found = any(exists(path) for path in inside.values() if not Path(new_home).is_relative_to(path))
        is_named = {(Path(path).is_relative_to(old), Path(path).is_relative_to(new)) for path in named} == {
            (False, True)
        }
        if old != new and (not old.exists() or is_found or (is_copy and is_named) or _is_renamed(inside, old, new)):
            moves |= inside
    return moves


def _is_renamed(paths: Iterable[str], old: Path, new: Path) -> bool:
    """Say whether `new` has a recorded file under another folder name, as /b/papers/x.txt for /a/docs/x.txt."""
    in_folders = (Path(path).relative_to(old).parts[1:] for path in sorted(paths)[:SAMPLED_PATHS])
    return any(any(new.glob(f"*/{glob.escape('/'.join(parts))}")) for parts in in_folders if parts)


def _matches(path: str, pattern: str) -> bool:
    if "**" not in pattern:
        return PurePath(path).match(pattern)
    return any(fnmatch.fnmatch(path, one) for one in (pattern, pattern.replace(f"**{os.sep}", "")))
