"""The files that a store was made from, known one by one: by resolved path, and by content."""

import glob
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from dsmstore.errors import DamagedStoreError, InputError
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.formats.documents.folders import is_not_prose
from dsmstore.formats.files.identity import combined_digest, content_digest, resolved_path
from dsmstore.formats.files.s3 import scheme
from dsmstore.formats.files.streams import expand
from dsmstore.storage.manifest import Source
from dsmstore.storage.parquet import TableWriter, row_groups
from dsmstore.storage.transaction import Transaction

SCHEMA = pa.schema({"file": pa.int64()} | dict.fromkeys(("name", "path", "digest"), pa.large_string()))
S3 = "s3://"
MOST_ADDED_SINCE = 200  # to a folder of format 1, for its own files still to be told from them
MOST_APART = 32  # a command's files are one source if there are more, so that the manifest stays small


class Input(Protocol):
    name: str
    path: str  # resolved; empty for a pipe or a table

    @property
    def digest(self) -> str: ...


class Entry(NamedTuple):
    """One of a source's files."""

    file: int  # its number in the source's tables
    name: str  # as it was given
    path: str
    digest: str


def entries_of(inputs: Iterable[Input]) -> list[Entry]:
    return [Entry(number, one.name, one.path, one.digest) for number, one in enumerate(inputs)]


def with_entries(transaction: Transaction, source: Source, entries: Sequence[Entry]) -> Source:
    """A source that is one file needs no table of its files."""
    numbers, names, paths, digests = map(list, zip(*entries, strict=True))
    source = replace(source, digest=source.digest or combined_digest(digests), files=dict(source.files))
    if numbers == [0] and names == [source.name]:
        return replace(source, path=paths[0])
    with TableWriter(transaction, "files", SCHEMA, dict.fromkeys(SCHEMA.names, "PLAIN"), zstd=3) as writer:
        writer.add(
            to_table(file=np.array(numbers), name=to_texts(names), path=to_texts(paths), digest=to_texts(digests))
        )
        return replace(source, path="", files=source.files | {"files": writer.seal()})


def listed_entries(transaction: Transaction, source: Source) -> list[Entry] | None:
    """None where the store does not say: format 1 had no such list, and a list may be damaged."""
    if "files" not in source.files:
        return None if source.path is None else [Entry(0, source.name, source.path, source.digest)]
    try:
        (path,) = transaction.checked([source.files["files"]])
    except DamagedStoreError:
        return None
    return [Entry(*row) for rows in row_groups(path) for row in zip(*rows.to_pydict().values(), strict=True)]


def likely_entries(source: Source, given: Sequence[Input]) -> list[Entry]:
    """For a source without a list: its name, and one digest for all its files, show which they were."""
    place = source.name if scheme(source.name) else os.path.realpath(source.name)
    covers = _covering(place) if source.is_corpus else place.__eq__
    covered = [one for one in given if covers(one.path)]
    for files in (covered, given) if source.is_corpus else ():
        if files and combined_digest(one.digest for one in files) == source.digest:
            return entries_of(files)
    if all(one.path == place for one in covered):
        return [Entry(0, source.name, place, source.digest)]
    there = _there_now(source.name)
    for newest in range(min(len(there), MOST_ADDED_SINCE)):
        earlier = there[: len(there) - newest]
        if combined_digest(entry.digest for entry in earlier) == source.digest:
            return earlier
    paths = {one.path for one in covered}
    others = [entry for entry in there if entry.path not in paths and not is_not_prose(Path(entry.path))]
    return [entry._replace(digest="") for entry in entries_of(covered) + others]  # any of them may have changed


def _covering(place: str) -> Callable[[str], bool]:
    if Path(place).exists() or not glob.has_magic(place):
        return lambda path: path == place or path.startswith(place + os.sep)
    paths = {entry.path for entry in _there_now(place, lambda _: "")}
    return paths.__contains__


def _there_now(name: str, digest: Callable[[Path], str] = content_digest) -> list[Entry]:
    """The files that a name stands for now, oldest first."""
    try:
        files = sorted(filter(Path.is_file, expand([name])), key=lambda file: file.stat().st_mtime_ns)
        return [Entry(number, str(file), resolved_path(file), digest(file)) for number, file in enumerate(files)]
    except InputError:
        return []


class Held(NamedTuple):
    source: int  # a place in `Inventory.sources`
    entry: Entry


class Inventory:
    def __init__(self, transaction: Transaction, sources: Sequence[Source], given: Sequence[Input] = ()) -> None:
        self.sources = list(sources)
        self.entries = [listed_entries(transaction, source) or likely_entries(source, given) for source in sources]
        self.by_path: dict[str, list[Held]] = defaultdict(list)
        self.by_digest: dict[str, list[Held]] = defaultdict(list)
        for place, entries in enumerate(self.entries):
            for entry in entries:
                self.by_digest[entry.digest].append(Held(place, entry))
                if entry.path:
                    self.by_path[entry.path].append(Held(place, entry))


def common_name(names: Sequence[str]) -> str:
    """For a source of many files: the folder that holds them all."""
    if all(name.startswith(S3) for name in names):
        return S3 + posixpath.commonpath([name.removeprefix(S3) for name in names])
    try:
        return os.path.commonpath(names) or "."
    except ValueError:  # some are relative
        return os.path.commonpath([Path(name).absolute() for name in names])
