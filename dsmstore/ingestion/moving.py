"""Updating a store's recorded paths after its project has been moved or copied."""

import glob
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.ingestion.inventory import listed_entries, with_entries
from dsmstore.ingestion.places import absolute, exists, is_there
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.term_lists import list_paths
from dsmstore.storage import migration
from dsmstore.storage.manifest import Origin

SAMPLED_PATHS = 30


def follow_move(revision: Revision, arguments: Iterable[Any] = ()) -> None:
    """If the store was moved with its input files, update their recorded paths. Call this before comparing paths."""
    here = absolute(revision.transaction.folder)
    if revision.home == here:
        return
    listings = [listed_entries(revision.transaction, source) for source in revision.sources]
    paths = [entry.path for entries in listings for entry in entries]
    paths += [source.options["place"] for source in revision.sources if "place" in source.options]
    if not revision.home:  # the store is new, or of an old format
        revision.home = migration.former_home(Path(here), paths)
        for source, entries in zip(revision.sources, listings, strict=True):
            first = (entries[0].name, entries[0].path) if entries else None
            if source.is_corpus and (folder := migration.former_folder(source.name, first, Path(here))):
                revision.origins = [origin for origin in revision.origins if origin.path != folder]
                revision.origins.append(Origin(source.name, folder, migration.folder_options(source.options)))
    lists = list_paths(revision)
    paths += [*(origin.path for origin in revision.origins), *lists.values()]
    named = [Path(absolute(one)) for one in arguments if isinstance(one, str | PathLike) and is_there(absolute(one))]
    moves = _new_paths(paths, Path(revision.home), Path(here), named)
    revision.home = here
    revision.moved_lists |= {written: moves[path] for written, path in lists.items() if path in moves}
    revision.origins = [replace(origin, path=moves.get(origin.path, origin.path)) for origin in revision.origins]
    for number, (source, entries) in enumerate(zip(revision.sources, listings, strict=True)):
        if source.options.get("place") in moves:
            source = replace(source, options=source.options | {"place": moves[source.options["place"]]})
        if any(entry.path in moves for entry in entries):
            entries = [entry._replace(path=moves.get(entry.path, entry.path)) for entry in entries]
            source = with_entries(revision.transaction, source, entries)
        revision.sources[number] = source


def _new_paths(paths: Iterable[str], old_home: Path, new_home: Path, named: Sequence[Path]) -> dict[str, str]:
    """Map each path that came along with a store to its new place. `named` are the paths that the command names.

    Say that /a/store is now /b/store. Then the paths in /a are mapped to /b if any of these holds:

    - /a is gone;
    - a recorded file is found in /b, at the same place or in a renamed folder;
    - /a/store is still there, so this is a copy, and the command names only things in /b.

    Otherwise the store moved alone, and the paths stay. The same is then asked of the folders above /a and /b.
    """
    moves: dict[str, str] = {}
    left = {path for path in paths if Path(path).is_absolute()}
    is_copy = old_home.name == new_home.name and old_home.is_dir()
    for old, new in zip(old_home.parents, new_home.parents, strict=False):
        inside = {path: str(new / Path(path).relative_to(old)) for path in left if Path(path).is_relative_to(old)}
        left -= inside.keys()
        is_found = any(exists(path) for path in inside.values() if not new_home.is_relative_to(path))
        is_named = named and all(path.is_relative_to(new) and not path.is_relative_to(old) for path in named)
        if old != new and (not old.exists() or is_found or (is_copy and is_named) or _is_renamed(inside, old, new)):
            moves |= inside
    return moves


def _is_renamed(paths: Iterable[str], old: Path, new: Path) -> bool:
    """Say whether `new` has a recorded file under another folder name, as /b/papers/x.txt for /a/docs/x.txt."""
    in_folders = (Path(path).relative_to(old).parts[1:] for path in sorted(paths)[:SAMPLED_PATHS])
    return any(any(new.glob(f"*/{glob.escape('/'.join(parts))}")) for parts in in_folders if parts)
