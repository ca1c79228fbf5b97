"""The lists of terms that the user gave with --terms. The store keeps them, and applies them to all its text."""

from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.formats.files.identity import resolved_path
from dsmstore.formats.files.s3 import Location
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources
from dsmstore.storage.parquet import row_groups, write_table

Lists = dict[str, list[str]]  # the terms of each file, by its path. Terms that came from no file are under ""
SCHEMA = pa.schema({"list": pa.large_string(), "term": pa.large_string()})


def given_lists(given: Any, resources: Resources) -> Lists:
    """Read the value of --terms: a file or table, or a list of files, tables and lists of strings."""
    lists: Lists = {}
    for source in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        path = resolved_path(Path(source)) if isinstance(source, str | PathLike) else ""
        is_list = isinstance(source, list | tuple | set)
        lists.setdefault(path, []).extend(map(str, source) if is_list else read_terms(source, resources).to_pylist())
    return lists


def kept_lists(revision: Revision) -> Lists:
    """Return the store's lists, each under the path where its file is now."""
    return {revision.moved_lists.get(path, path): terms for path, terms in _as_written(revision).items()}


def list_paths(revision: Revision) -> dict[str, str]:
    """Map the path under which each list was written to the path where its file is now."""
    with suppress(DamagedStoreError):  # whatever needs the lists will report it
        return {path: revision.moved_lists.get(path, path) for path in _as_written(revision)}
    return {}


def _as_written(revision: Revision) -> Lists:
    file = revision.terms.get("listed")
    return read_lists(*revision.transaction.checked([file])) if file else {}


def read_lists(path: Location) -> Lists:
    return {rows["list"][0].as_py(): rows["term"].to_pylist() for rows in row_groups(path)}


def add_lists(revision: Revision, given: Lists, replace: bool) -> None:
    """Add lists to the store. Terms that a list has lost since it was last given stay, unless `replace` is set."""
    if not given:
        return
    try:
        lists = kept_lists(revision)
    except DamagedStoreError:
        if not replace:
            raise
        lists = {}
    before = dict(lists)
    for path, terms in given.items():
        gone = set() if replace else set(lists.get(path, ())) - set(terms)
        if gone and path:
            log.warning(f"The store keeps {counted(len(gone), 'term')} that {path} has lost. --replace drops them.")
        lists[path] = sorted({*terms, *gone})
    if lists != before:
        keep_lists(revision, lists)


def keep_lists(revision: Revision, lists: Lists) -> None:
    def groups() -> Iterator[pa.Table]:
        for path, terms in sorted(lists.items()):
            yield to_table(list=pa.repeat(to_texts([path])[0], len(terms)), term=to_texts(terms))

    revision.terms.pop("listed", None)
    revision.moved_lists = {}
    if any(lists.values()):
        revision.terms["listed"] = write_table(revision.transaction, "listed", SCHEMA, groups(), {"term": "PLAIN"})
