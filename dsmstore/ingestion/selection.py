"""Which files a command reads, and with which options. The store remembers both for the next command."""

import glob
import os
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from dsmstore.engines.postgres import is_postgres, without_password
from dsmstore.errors import InputError
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.formats.documents.folders import CorpusArgument, open_corpus
from dsmstore.formats.files.streams import STANDARD_INPUT
from dsmstore.formats.tables.layout import column_key
from dsmstore.ingestion.changed_tables import as_partial
from dsmstore.ingestion.cutting import relist_source
from dsmstore.ingestion.inventory import Inventory
from dsmstore.ingestion.places import Places, absolute, exists, is_there
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.source_changes import Scope
from dsmstore.ingestion.text_options import COLUMN_OPTIONS, Options, reading_of, shared_options
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import Origin, removal_mark


class Selection:
    """The inputs of one `build` or `extract`: `arguments` has the files of each, and `options` each file's options.

    `chosen` has the options that the user gave this time. An option that was left out keeps the value that it had for
    that file, or else for its folder, or else for all the store's text.
    """

    def __init__(self, revision: Revision, chosen: Options) -> None:
        self._revision, self._chosen, self._inventory = revision, chosen, Inventory(revision)
        self._origins = {origin.path: origin for origin in revision.origins}
        self._places = Places(self._origins)
        self._files: dict[str, Origin] = {}  # new named files. One that gives no text is tried again next time
        self._shared_options = shared_options(revision.sources, revision.finds_terms)
        self._paths: list[str] = []  # the paths of the arguments
        self._has_folders = False
        self.arguments: list[CorpusArgument] = []
        self.options: dict[CorpusInput, Options] = {}

    def add(self, corpus: Any, table: str | None = None) -> None:
        """Add what the user has named. Naming a document that was removed brings it back."""
        if not isinstance(corpus, str | PathLike) or str(corpus) == STANDARD_INPUT:
            self._open(corpus, "", table)
            return
        corpus = corpus if is_postgres(corpus) else self._table_of_removed_row(str(corpus))
        path = without_password(str(corpus)) if is_postgres(corpus) else absolute(corpus)
        tables = [one.options["table"] for one in self._origins.values() if _database_of(one) == path]
        for name in [table] if table or not tables else tables:
            self._open(corpus, path, name, is_named=True)

    def add_remembered(self) -> None:
        """Add every folder, file and table that the store remembers."""
        folders, inventory = self._places, self._inventory
        files = [held.entry.path for held in inventory.all if inventory.sources[held.source].is_corpus]
        for path in [*self._origins, *dict.fromkeys(path for path in files if path and path not in folders)]:
            origin = self._origins.get(path)
            if is_there(path):
                self._open(
                    (origin and _database_of(origin)) or path, path, origin.options.get("table") if origin else None
                )
            elif not any(held.source in inventory.unlisted for held in inventory.by_path.get(path, ())):
                self._paths.append(path)

    def change_all_options(self) -> None:
        """Save this command's options with every remembered folder, so that they apply to files added there later."""
        for origin in list(self._origins.values()):
            self._add_origin(replace(origin, options=origin.options | self._chosen))

    def scope(self) -> Scope:
        """Return which of the store's files this command covers, and which missing ones it may be seeing renamed."""
        folders = {path.rpartition(os.sep)[0] for path in self._paths if Path(path).is_file()}
        renamed = Places(path for path in self._origins if not is_there(path) and Path(path).parent.is_dir())

        def is_nearby(path: str) -> bool:
            return path.rpartition(os.sep)[0] in folders or (self._has_folders and path in renamed)

        return Scope(Places(self._paths), is_nearby, self._has_folders, is_corpus=True)

    def remember(self) -> None:
        """Record what the next `build` is to read again.

        A single file is left out once the store holds it, since its source has its path. A folder is forgotten if it
        is gone from the disk and the store has none of its files.
        """
        held = [one.entry.path for one in Inventory(self._revision).all]
        files, in_use = set(held), set(map(self._places.covering, held))
        self._revision.origins = [
            origin
            for path, origin in (self._origins | self._files).items()
            if (path not in files or _database_of(origin)) and (path in in_use or is_there(path))
        ]

    def _open(self, corpus: Any, path: str, table: str | None, is_named: bool = False) -> None:
        """List the files of one argument, with their names and options. `path` is empty for a pipe or a data frame."""
        reading = replace(reading_of(self._options_at(path)), table=table)
        name, inputs = open_corpus(corpus, self._revision.session.resources, reading)
        only = inputs[0] if [one.name for one in inputs] == [name] else None  # None for a folder or a glob
        if only and only.database:
            path, name = only.path, self._table_name(only)
            where = {"table": only.database.table} | ({"url": without_password(corpus)} if is_postgres(corpus) else {})
            self._add_origin(Origin(name, path, self._options_at(path) | where))
        elif only:
            path = only.path
            name = self._name(path, name)
            if path and path not in self._places and path not in self._inventory.by_path:
                self._files[path] = Origin(name, path, self._options_at(path))
        else:
            self._has_folders, name, inside = True, self._name(path, name), Places([path])
            for origin in [origin for origin in self._origins.values() if origin.path in inside]:
                self._add_origin(replace(origin, options=origin.options | self._chosen))
            self._add_origin(Origin(name, path, self._options_at(path)))
        self._paths.append(path)
        if is_named:
            self._revision.removed.discard(removal_mark(name))
        for one in inputs:
            one.name = name if only else self._name(one.path, one.name)
            self._set_options(one)
        self.arguments.append(CorpusArgument(name, self._not_removed(inputs, is_named and bool(only))))

    def _add_origin(self, origin: Origin) -> None:
        self._origins[origin.path] = origin
        self._places = Places(self._origins)

    def _origin_at(self, path: str) -> Origin | None:
        return self._origins.get(self._places.covering(path) or "")

    def _options_at(self, path: str) -> Options:
        origin = self._origin_at(path)
        return (origin.options if origin else self._shared_options) | self._chosen

    def _name(self, path: str, given: str) -> str:
        """Return a file's document name. It follows the remembered folder's name, however the path was typed."""
        if origin := self._origin_at(path):
            if path.startswith(origin.path + os.sep) and origin.name != ".":  # the usual case, without slow pathlib
                return origin.name.rstrip(os.sep) + path.removeprefix(origin.path)
            folder, name = PurePath(origin.path), PurePath(origin.name)
            while glob.has_magic(str(name)) and not exists(str(folder)):
                folder, name = folder.parent, name.parent
            with suppress(ValueError):
                return str(name / PurePath(path).relative_to(folder))
        return next((held.entry.name for held in self._inventory.by_path.get(path, ())), given)

    def _table_name(self, one: CorpusInput) -> str:
        """Return the prefix of a table's row names: FILE, or FILE#TABLE for a second table of the same file."""
        if one.path in self._origins:
            return self._origins[one.path].name
        is_taken = any(origin.name == one.name for origin in self._origins.values())
        return f"{one.name}#{one.database.table}" if is_taken and one.database else one.name

    def _set_options(self, one: CorpusInput) -> None:
        versions = [self._inventory.sources[held.source] for held in self._inventory.versions(one.path)]
        before = versions[-1].options if versions and versions[-1].is_corpus else None
        self.options[one] = options = before | self._chosen if before else self._options_at(one.path)
        if not before and one.is_table() and not any(map(options.get, COLUMN_OPTIONS)):
            options |= self._earlier_columns(one)
        one.reading = reading_of(options)
        if removed := self._revision.removed:
            marks = {mark.rpartition(":")[2] for mark in removed} if one.is_table() else removed
            one.is_removed = lambda name: removal_mark(name) in marks

    def _earlier_columns(self, one: CorpusInput) -> Options:
        """Return the text and id columns that the user last named for any table, if this new table has them all."""
        for source in reversed(self._inventory.sources if one.path else ()):
            texts, row_id = source.options.get("text_columns") or [], source.options.get("id_column")
            if names := [*texts, *filter(None, [row_id])]:
                has_them = set(map(column_key, names)) <= (one.column_keys() or set())
                return {"text_columns": texts, "id_column": row_id} if has_them else {}
        return {}

    def _not_removed(self, inputs: list[CorpusInput], is_named: bool) -> list[CorpusInput]:
        """Leave out the files that `remove` took out. A file that the user has named is let in again."""
        removed, left_out = self._revision.removed, set()
        for one in inputs if removed else ():
            if one.database or not one.path or self._inventory.versions(one.path):
                continue
            marks = {removal_mark(str(name)) for name in (one.name, *PurePath(one.name).parents)}
            with suppress(InputError):  # the file is named later, as one that cannot be read
                marks.add(digest := removal_mark(one.digest))
                if is_named:
                    removed.discard(digest)
            if not is_named and marks & removed:
                left_out.add(one)
        if left_out:
            names = listed(sorted(one.name for one in left_out))
            log.info(f"Left out {counted(len(left_out), 'file')} that you removed: {names}. Name one to add it again.")
        return [one for one in inputs if one not in left_out]

    def _table_of_removed_row(self, name: str) -> str:
        """For a removed row such as `shop.csv#17`, undo its removal and return `shop.csv`. Other names stay."""
        if "#" not in name or removal_mark(name) not in self._revision.removed or os.path.lexists(name):
            return name
        self._revision.removed -= {mark for mark in self._revision.removed if mark.startswith(removal_mark(name))}
        tables = [held for held in self._inventory.all if name.startswith(f"{held.entry.name}#")]
        for number, table in tables:  # so that the table counts as changed, and is compared row by row
            entries = [as_partial(entry) if entry == table else entry for entry in self._inventory.entries[number]]
            relist_source(self._revision, self._revision.sources[number], entries)
        self._inventory = Inventory(self._revision)
        return name.partition("#")[0]


def _database_of(origin: Origin) -> str | None:
    """Return the DuckDB file or the PostgreSQL URL of an origin that is a database's table."""
    table = origin.options.get("table")
    return table and (origin.options.get("url") or origin.path.removesuffix(f"#{table}"))
