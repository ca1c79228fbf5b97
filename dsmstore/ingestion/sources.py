"""Adding tuple files to a store."""

import codecs
import itertools
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.engines.postgres import is_postgres
from dsmstore.errors import EmptyInputError, InputError, UsageError
from dsmstore.formats.files.identity import as_unicode, content_digest, resolved_path
from dsmstore.formats.files.s3 import Location, location
from dsmstore.formats.inputs.origins import origins
from dsmstore.formats.inputs.tuples import TupleBatch, TupleReader
from dsmstore.formats.tables.snapshots import Snapshot
from dsmstore.ingestion.bundles import bundle
from dsmstore.ingestion.inventory import MOST_APART, Entry, common_name, entries_of, with_entries
from dsmstore.ingestion.mixing import set_weighting
from dsmstore.ingestion.moving import follow_move
from dsmstore.ingestion.places import Places, absolute
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.skipped import SkippedRows
from dsmstore.ingestion.snapshots import replace_snapshot
from dsmstore.ingestion.source_changes import Fit, Mode, Scope, SourceChanges
from dsmstore.ingestion.spaces import known_weighting
from dsmstore.reporting import counted, listed, log, task
from dsmstore.storage.manifest import DEFAULT_SPACE, Manifest, Source
from dsmstore.storage.sorting.sorting import SortedTuples


@dataclass(frozen=True)
class IngestOptions:
    """The options of `ingest`, which `Store.ingest` describes."""

    weighting: str | None = None
    input_format: str | None = None
    columns: str | Sequence[str | int] | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    table: str | None = None
    query: str | None = None
    replace: bool = False
    append: bool = False
    sync: bool = False


class TupleFile:
    def __init__(self, file: Location) -> None:
        self.file, self.name, self.path = file, as_unicode(str(file)), resolved_path(file)

    @cached_property
    def digest(self) -> str:
        return content_digest(self.file)


@dataclass
class _Stream:
    """A pipe or a table of tuples. Its digest is known only after it has been read."""

    name: str
    digest: str
    options: dict[str, Any]
    path: str = ""


def ingest(folder: Path, session: Session, inputs: Sequence[Any], settings: IngestOptions) -> None:
    """Add all the inputs in one commit."""
    weighting = settings.weighting and known_weighting(settings.weighting)
    sources = list(origins(inputs, settings.input_format, settings.table, settings.query, session.resources))
    if not sources:
        raise UsageError("Give at least one file or table to ingest.")
    with revising(folder, session, create=True) as revision:
        follow_move(revision, inputs)
        named = {location(one) for one in inputs if isinstance(one, str | PathLike) and not is_postgres(one)}
        ingestion, files = _Ingestion(revision, settings, named), []
        for origin in sources:
            with origin as source:
                if resolved_path(source):
                    files.append(TupleFile(source))
                else:
                    ingestion.add_stream(source)
        if files:
            ingestion.add_files(files)
        if ingestion.empty and not ingestion.given:
            raise ingestion.empty[0]
        if empty := [one.file for one in ingestion.empty]:
            log.info(f"Passed over {counted(len(empty), 'empty file')}: {listed(empty)}.")
        set_weighting(revision, ingestion.given, weighting)
        before = revision.transaction.manifest
        revision.commit()
        if not weighting and revision.transaction.manifest.tuple_files() != before.tuple_files():
            _note_raw_counts(folder, revision.transaction.manifest)


def _note_raw_counts(folder: Path, manifest: Manifest) -> None:
    space, are_whole = manifest.space(DEFAULT_SPACE), all(one.weights != "fractional" for one in manifest.sources)
    if are_whole and space.recipe.weighting == "none" and space.files["weights"].rows:
        command = shlex.join(["dsmstore", "space", str(folder), DEFAULT_SPACE, "--weighting", "plmi"])
        log.info(f"The weights look like raw counts, and have no weighting. Measures work better after: {command}")


class _Ingestion:
    """One run of `ingest`. `named` has the files and folders that the user typed."""

    def __init__(self, revision: Revision, settings: IngestOptions, named: set[Location]) -> None:
        self._revision, self._settings, self._named = revision, settings, named
        columns = settings.columns.split(",") if isinstance(settings.columns, str) else settings.columns
        self._columns = [str(name).strip() for name in columns or ()] or None
        self.given: set[str] = set()  # the digests of the sources that the command names
        self._mode = Mode.of(settings.replace, settings.append, settings.sync)
        self._told: set[str] = set()
        self.empty: list[EmptyInputError] = []

    def add_files(self, files: list[TupleFile]) -> None:
        changes = SourceChanges(self._revision, files, self._fit, self._mode, self._scope())
        changes.refuse_possible_renames(new := changes.new)
        self._report(changes)
        if len(new) > MOST_APART:
            self._add_bundle(new)
            return
        for one in new:
            with self._passing_over_empty(one):
                source, tuples = self._read(one.file)
                self._add(replace(source, name=one.name, path=one.path), tuples)

    def add_stream(self, given: Any) -> None:
        """Add a pipe, a data frame or a table. It is read first, and only then compared with the store."""
        source, tuples = self._read(given)
        if isinstance(given, Snapshot):
            source = replace(source, options=source.options | {"place": given.place})
            members = [TupleFile(location(name)) for _, name in given.files]
            if not replace_snapshot(self._revision, source, tuples, members, self._mode):
                self.given.add(source.digest)
                return
            if members:
                self._add(with_entries(self._revision.transaction, source, entries_of(members)), tuples)
                return
        read = _Stream(source.name, source.digest, source.options)
        changes = SourceChanges(self._revision, [read], lambda _, old: _compared(read.options, old), self._mode)
        self._report(changes)
        if changes.new:
            self._add(source, tuples)

    def _scope(self) -> Scope:
        """Return which of the store's files this command covers, and which missing ones it may be seeing renamed."""
        named = [Path(absolute(one)) for one in self._named if isinstance(one, Path)]
        with_files, with_folders = ({one.parent for one in named if test(one)} for test in (Path.is_file, Path.is_dir))

        def is_nearby(path: str) -> bool:
            folders = Path(path).parents
            return folders[0] in with_files or any(one.parent in with_folders and not one.exists() for one in folders)

        return Scope(Places(map(str, named)), is_nearby)

    def _report(self, changes: SourceChanges[Any]) -> None:
        self.given |= {source.digest for source in changes.known}
        changes.report(bool(changes.new))

    def _fit(self, one: TupleFile, source: Source) -> Fit:
        if "rows" in source.files:
            return _compared(self._bundle_options(), source)
        return _compared(self._options(self._reader(one.file)), source)

    def _bundle_options(self) -> dict[str, Any]:
        """Return the options to record for a source of many files, each of which may have its own layout."""
        return self._encoding() | {"columns": self._columns, "format": self._settings.input_format}

    def _options(self, reader: TupleReader) -> dict[str, Any]:
        return self._encoding() | reader.options

    def _encoding(self) -> dict[str, Any]:
        return {"encoding": codecs.lookup(self._settings.encoding or "utf-8").name}

    def _reader(self, given: Any) -> TupleReader:
        settings, resources = self._settings, self._revision.session.resources
        return TupleReader(given, resources, settings.input_format, self._columns, settings.encoding, self._told)

    def _read(self, given: Any) -> tuple[Source, SortedTuples]:
        reader = self._reader(given)
        with SkippedRows(self._revision.transaction, self._settings.skip_bad_rows) as skipped:
            tuples = self._revision.sort(reader.batches(skipped.callback()))
        name, digest = reader.table.name, reader.table.digest
        skipped.require_some(name, len(tuples))
        weights = _kind_of_weights(reader.has_weights, tuples)
        return Source(name, digest, self._options(reader), tuples.given, weights, skipped.seal(), ""), tuples

    def _add_bundle(self, files: list[TupleFile]) -> None:
        """Add many files as one source."""
        entries, weighted = list[Entry](), set[bool]()

        def batches() -> Iterator[tuple[int, TupleBatch]]:
            with task("Reading files", len(files)) as advance:
                for number, one in enumerate(files):
                    with self._passing_over_empty(one):
                        reader = self._reader(one.file)
                        yield from zip(itertools.repeat(number), reader.batches(skipped.callback(one.name)))
                        entries.append(Entry(number, one.name, one.path, reader.table.digest))
                        weighted.add(reader.has_weights)
                    advance(1)

        with SkippedRows(self._revision.transaction, self._settings.skip_bad_rows) as skipped:
            rows, tuples = bundle(self._revision, batches())
        if entries:
            skipped.require_some(name := common_name([one.name for one in files]), len(tuples))
            if len(weighted) > 1 and not tuples.whole:
                cause = "some of its files have ready-made weights, and others have none, so their rows are raw counts"
                raise InputError(name, cause, "If both are of one kind, give every row a weight")
            weights = _kind_of_weights(all(weighted), tuples)
            source = Source(name, "", self._bundle_options(), tuples.given, weights, {"rows": rows} | skipped.seal())
            self._add(with_entries(self._revision.transaction, source, entries), tuples)

    @contextmanager
    def _passing_over_empty(self, one: TupleFile) -> Iterator[None]:
        """Skip an empty file in a folder, as Spark and Hadoop leave them. An empty file that was named is an error."""
        try:
            yield
        except EmptyInputError as error:
            if one.file in self._named:
                raise
            self.empty.append(error)

    def _add(self, source: Source, tuples: SortedTuples) -> None:
        self._revision.add(source, tuples)
        self.given.add(source.digest)
        if bad := source.files.get("skipped"):
            where = self._revision.transaction.folder / bad.path
            log.warning(f"Skipped {counted(bad.rows, 'bad row')} of {source.name}, saved in {where}")


def _compared(options: dict[str, Any], source: Source) -> Fit:
    if source.is_corpus:
        return Fit.LOSES
    return Fit.SAME if options | {"place": None} == source.options | {"place": None} else Fit.OTHER


def _kind_of_weights(has_weights: bool, tuples: SortedTuples) -> str:
    return "counted" if not has_weights else "whole" if tuples.whole else "fractional"
