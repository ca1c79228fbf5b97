"""The files that a store was made from, each known by its path and by the hash of its content."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.formats.files.identity import combined_digest
from dsmstore.ingestion.places import Places
from dsmstore.ingestion.revision import Revision
from dsmstore.storage import migration
from dsmstore.storage.manifest import Source
from dsmstore.storage.parquet import TableWriter, row_groups
from dsmstore.storage.transaction import Transaction

TEXTS = ("name", "path", "digest")
SCHEMA = pa.schema({"file": pa.int64()} | dict.fromkeys(TEXTS, pa.large_string()) | {"is_kept": pa.bool_()})
S3 = "s3://"
MOST_APART = 32  # more files than this in one command become one source, so that the manifest stays small


class Input(Protocol):
    """A file, pipe or table that a command was given."""

    name: str
    path: str  # absolute; empty for a pipe or a data frame

    @property
    def digest(self) -> str: ...


class Entry(NamedTuple):
    """The record of one file of a source: its name, its path and the digest of its content."""

    file: int  # its number in the source's tables
    name: str  # as the user gave it
    path: str
    digest: str
    is_kept: bool = False  # it is gone from the disk, and the user chose to keep it with --append


class Held(NamedTuple):
    """A file that the store holds, with the source that it belongs to."""

    source: int  # an index into `Inventory.sources`
    entry: Entry


class Inventory:
    """The files of a revision's sources, by path and by digest. It does not follow later changes to the revision."""

    def __init__(self, revision: Revision, given: Sequence[Input] = ()) -> None:
        """`given` are the files that the command reads."""
        self.unlisted: dict[int, Places] = {}  # for a source without a list of files, the folder that it came from
        self.entries = [
            listed_entries(revision.transaction, source) or self._without_listing(revision, number, given)
            for number, source in enumerate(revision.sources)
        ]
        self.sources = list(revision.sources)
        self.all = [Held(number, entry) for number, entries in enumerate(self.entries) for entry in entries]
        self.by_path: dict[str, list[Held]] = defaultdict(list)
        self.by_digest: dict[str, list[Held]] = defaultdict(list)
        for held in self.all:
            self.by_digest[held.entry.digest].append(held)
            if held.entry.path:
                self.by_path[held.entry.path].append(held)

    def versions(self, path: str) -> list[Held]:
        """Return what the store holds of the file at this path. There are several versions only after --append."""
        folders = [Held(number, self.entries[number][0]) for number, place in self.unlisted.items() if path in place]
        return self.by_path.get(path) or folders

    def _without_listing(self, revision: Revision, number: int, given: Sequence[Input]) -> list[Entry]:
        """Return the entries of a source that has no list of its files, because it is of format 1 or is damaged.

        The source's digest covers all its files. If the given files have that digest, they become its list.
        Otherwise one entry stands for the whole source.
        """
        source = revision.sources[number]
        remembered = (origin.path for origin in revision.origins if origin.name == source.name)
        path = next(remembered, None) or migration.path_of_name(
            source.name, Path(revision.home), [one.path for one in given]
        )
        for files in ([one for one in given if one.path in Places([path])], given) if source.is_corpus else ():
            if files and combined_digest(one.digest for one in files) == source.digest:
                if source.keeps_text:
                    break  # its sentences refer to files by number, and those numbers were in the damaged list
                revision.sources[number] = with_entries(revision.transaction, source, entries_of(files))
                return entries_of(files)
        self.unlisted[number] = Places([path])
        return [Entry(0, source.name, path, source.digest)]


def entries_of(inputs: Iterable[Input]) -> list[Entry]:
    return [Entry(number, one.name, one.path, one.digest) for number, one in enumerate(inputs)]


def with_entries(transaction: Transaction, source: Source, entries: Sequence[Entry]) -> Source:
    """Return the source with a record of its files. A source that is one file needs no table for that."""
    numbers, names, paths, digests, kept = map(list, zip(*entries, strict=True))
    files = {role: file for role, file in source.files.items() if role != "files"}
    source = replace(source, digest=source.digest or combined_digest(digests), files=files)
    if list(entries) == [Entry(0, source.name, paths[0], source.digest)]:
        return replace(source, path=paths[0])
    texts = dict(zip(TEXTS, map(to_texts, (names, paths, digests)), strict=True))
    writer = TableWriter(transaction, "files", SCHEMA, dict.fromkeys(SCHEMA.names, "PLAIN"), zstd=3)
    writer.add(to_table(file=np.array(numbers), **texts, is_kept=np.array(kept)))
    return replace(source, path="", files=files | {"files": writer.seal()})


def common_name(names: Sequence[str]) -> str:
    """Name a source of many files after the folder that holds them all."""
    if all(name.startswith(S3) for name in names):
        return S3 + posixpath.commonpath([name.removeprefix(S3) for name in names])
    try:
        return os.path.commonpath(names) or "."
    except ValueError:  # some names are relative, and others absolute
        return os.path.commonpath([Path(name).absolute() for name in names])


def listed_entries(transaction: Transaction, source: Source) -> list[Entry]:
    """Return the files that a source records. The result is empty if it has no such list, or the list is damaged."""
    if "files" not in source.files:
        return [] if source.path is None else [Entry(0, source.name, source.path, source.digest)]
    try:
        (path,) = transaction.checked([source.files["files"]])
    except DamagedStoreError:
        return []
    return [Entry(*row) for rows in row_groups(path) for row in zip(*rows.to_pydict().values(), strict=True)]
