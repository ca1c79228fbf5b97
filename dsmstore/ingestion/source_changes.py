"""Comparing a command's files with those that the store holds, so that nothing is counted twice or lost unasked.

A file is known by its path and by its exact content. Nothing is guessed from how similar two files are.
"""

import os
from collections.abc import Callable, Container, Sequence
from enum import Enum, auto
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from dsmstore.errors import DamagedStoreError, InputError, UsageError
from dsmstore.formats.files.identity import EMPTY
from dsmstore.ingestion.cutting import can_cut, cut_source, relist_source
from dsmstore.ingestion.inventory import Held, Input, Inventory
from dsmstore.ingestion.places import exists
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import Source

Given = TypeVar("Given", bound=Input)
CHANGED_CURE = "Give --replace if the new content takes the place of the old, or --append to count both"


class Mode(Enum):
    """What the user allows a command to do with files that have changed or gone."""

    ADD = auto()
    REPLACE = auto()
    APPEND = auto()
    SYNC = auto()

    @classmethod
    def of(cls, replace: bool, append: bool, sync: bool) -> "Mode":
        if append and (replace or sync):
            raise UsageError(f"Give either --{'sync' if sync else 'replace'} or --append.")
        return cls.SYNC if sync else cls.REPLACE if replace else cls.APPEND if append else cls.ADD

    @property
    def replaces(self) -> bool:
        return self in (Mode.REPLACE, Mode.SYNC)


class Fit(Enum):
    """How a command's options compare with those of a source that has the same content."""

    SAME = auto()
    SAME_UNLESS_REPLACED = auto()  # it is read again only with --replace
    OTHER = auto()  # it is read again with the new options
    LOSES = auto()  # reading it again would lose something, such as its parse, so that needs --replace


class Scope(NamedTuple):
    """Which of the files that the store holds are covered by a command's arguments, and so are compared."""

    read: Container[str] = ()  # the paths that the command reads. --sync reads them all again
    is_nearby: Callable[[str], bool] = lambda _: False  # whether a missing file may now be one of the given files
    has_folders: bool = False  # whether it reads a folder, into which any missing file may have been moved
    unread: Container[str] = ()  # files that could not be read. The store keeps what it has of them
    is_corpus: bool = False  # whether the command reads text, or else tuples


class SourceChanges(Generic[Given]):
    """Works out which of the `given` files are `new`, and takes whatever they replace out of the revision.

    `fit` compares the options for a given file with those of a source. `has_rows` says whether a file is a table.
    """

    def __init__(
        self,
        revision: Revision,
        given: Sequence[Given],
        fit: Callable[[Given, Source], Fit],
        mode: Mode,
        scope: Scope = Scope(),  # noqa: B008
        has_rows: Callable[[Given], bool] = lambda _: False,
    ) -> None:
        self._revision, self._fit, self._mode, self._scope = revision, fit, mode, scope
        self._inventory = inventory = Inventory(revision, given)
        self._dropped: set[Held] = set()  # to be taken out of the store
        self._passed: dict[Held, Given] = {}  # given again, unchanged
        self._copies: list[tuple[str, Held | Given]] = []  # a given file's name, and the file that it is a copy of
        self._gone: list[Held] = []  # missing from the disk, and kept in the store
        self._is_sound = cache(self._has_no_fault)
        self.known: list[Source] = []  # the sources that already hold some of the given files
        self.changed_tables: list[Given] = []  # the caller compares these row by row
        self.new = given = list({one.path or id(one): one for one in given}.values())
        if len(given) == 1 and not inventory.sources:  # so that a large file is not read for its digest alone
            return
        self._find_changed(given, has_rows)
        self._find_gone(given)
        firsts: dict[str, Given] = {}
        others = [one for one in given if one not in self.changed_tables]
        new = {id(one) for one in others if self._is_new(one) and not self._is_repeat(one, firsts)}
        held = {*self._passed, *(twin for _, twin in self._copies if isinstance(twin, Held))}
        self.known = [inventory.sources[number] for number in sorted({one.source for one in held})]
        new |= {id(one) for one in self._drop()}
        # If a source's list of files is damaged, any of the given files might be in it.
        revision.transaction.checked(one.files["files"] for one in revision.sources if "files" in one.files)
        self.new = [one for one in given if id(one) in new]

    @property
    def replaced_paths(self) -> set[str]:
        return {held.entry.path for held in self._dropped}

    def refuse_possible_renames(self, added: Sequence[Given]) -> None:
        """Stop if some files are gone and others are new. The new ones may be the old ones, renamed and edited."""
        new = [one.name for one in added if one.path and not self._inventory.versions(one.path)]
        if new and self._gone and self._mode is not Mode.APPEND:
            gone = listed(sorted({held.entry.name for held in self._gone}))
            is_in_reach = all(map(self._is_synced, self._gone))
            sync = "give --sync" if is_in_reach else f"run: dsmstore build {self._revision.transaction.folder} --sync"
            cure = f"To keep what is gone, give --append. If it was renamed or deleted, {sync}"
            raise InputError(listed(new), f"the store does not have this yet, and has {gone}, which is gone", cure)

    def report(self, has_added: bool) -> None:
        given = {one.path for one in self.new}
        replaced = {held.entry.name for held in self._dropped if held.entry.path in given}
        if replaced and self._mode is not Mode.SYNC:
            log.info(f"Replaced {listed(sorted(replaced))}.")
        if dropped := {held.entry.name for held in self._dropped if held.entry.path not in given}:
            log.info(f"Dropped {listed(sorted(dropped))}.")
        if passed := [one for one in self._passed.values() if one.path not in given]:
            which = passed[0].name if len(passed) == 1 else f"{len(passed):,} of these files"
            log.info(f"The store already has {which}{'' if has_added else ': nothing to add'}.")
        if self._copies:
            names = [f"{name} (as {(of.entry if isinstance(of, Held) else of).name})" for name, of in self._copies]
            cure = "To count it again, give --append. If it was renamed, --sync gives it its new name"
            log.warning(f"The store already has the content of {listed(names, most=3)}. {cure}.")
        if gone := sorted({held.entry.name for held in self._gone if self._is_synced(held)}):
            cure = "" if self._mode is Mode.APPEND else " To drop what is gone, give --sync."
            log.warning(f"The store keeps {counted(len(gone), 'file')} that the disk has lost: {listed(gone)}.{cure}")

    def _find_changed(self, given: Sequence[Given], has_rows: Callable[[Given], bool]) -> None:
        """Drop the earlier versions of changed files if the mode allows that. By default, refuse such files."""
        changed = []
        for one in given:
            versions = self._inventory.versions(one.path)
            others = [held for held in versions if held.entry.digest != one.digest]
            sources = [self._inventory.sources[held.source] for held in others]
            if self._mode.replaces:
                self._dropped.update(others)
                if unread := [held for held in others if held.entry.path != one.path and not self._is_read(held)]:
                    cause = f"the store cannot take it out of {unread[0].entry.name}, whose files it does not list"
                    raise InputError(one.name, cause, f"Give all of {unread[0].entry.name} with --replace")
            elif not others or others != versions:
                continue
            elif has_rows(one) and all(old.keeps_text and self._fit(one, old) is Fit.SAME for old in sources):
                self.changed_tables.append(one)
            elif self._mode is Mode.ADD:
                changed.append(others[0].entry.name)
        if changed := list(dict.fromkeys(changed)):
            also = f", as {'has' if len(changed) == 2 else 'have'} {listed(changed[1:])}" if changed[1:] else ""
            raise InputError(changed[0], f"it has changed since the store took it in{also}", CHANGED_CURE)

    def _find_gone(self, given: Sequence[Given]) -> None:
        """Find the store's files that are no longer on the disk. One whose content is in a given file was renamed."""
        paths, digests = {one.path for one in given}, {one.digest for one in given}
        for held in self._inventory.all:
            path = held.entry.path
            if self._inventory.sources[held.source].is_corpus != self._scope.is_corpus or path in self._scope.unread:
                continue
            is_known = held.source not in self._inventory.unlisted and not held.entry.is_kept
            is_gone = is_known and path not in paths and not exists(path)
            if self._mode is Mode.SYNC and (self._is_read(held) or (is_gone and self._is_synced(held))):
                self._dropped.add(held)
            elif is_gone and held.entry.digest not in digests:
                may_have_moved_in = self._scope.has_folders and exists(path.rpartition(os.sep)[0])
                self._gone += [held] if self._is_synced(held) or may_have_moved_in else []

    def _is_read(self, held: Held) -> bool:
        return held.entry.path in self._scope.read

    def _is_synced(self, held: Held) -> bool:
        """Say whether this command would drop a missing file if it were given --sync."""
        return self._is_read(held) or self._scope.is_nearby(held.entry.path)

    def _is_new(self, one: Given) -> bool:
        """Say whether a file must be read. If the store read its content with other options, drop that reading."""
        twins = [held for held in self._inventory.by_digest.get(one.digest, []) if held not in self._dropped]
        itself = [held for held in twins if one.path and held.entry.path == one.path]
        if self._mode is Mode.APPEND:  # a copy counts again, but a document that was only renamed does not
            twins = [held for held in twins if self._scope.is_corpus and not exists(held.entry.path)]
        fits = {held: self._fit(one, self._inventory.sources[held.source]) for held in itself or twins}
        for held, fit in fits.items():
            is_same = fit is Fit.SAME or (fit is Fit.SAME_UNLESS_REPLACED and not self._mode.replaces)
            if is_same and self._is_sound(held.source):
                if itself or not one.path:
                    self._passed[held] = one
                else:
                    self._copies.append((one.name, held))
                return False
        if self._mode is Mode.APPEND and any(self._can_be_appended(held, fit) for held, fit in fits.items()):
            return True
        if Fit.LOSES in fits.values() and not self._mode.replaces:
            cause = "the store read it with other options, and reading it again would lose what those gave"
            raise InputError(one.name, cause, "Give --replace to drop that, or --append to count both")
        self._dropped.update(fits)
        return True

    def _can_be_appended(self, held: Held, fit: Fit) -> bool:
        """Say whether --append may add a held file again: yes with other columns, no with another window size."""
        return fit is Fit.LOSES or (fit is Fit.OTHER and not self._inventory.sources[held.source].keeps_text)

    def _is_repeat(self, one: Given, firsts: dict[str, Given]) -> bool:
        """Say whether an earlier file of this command has the same content."""
        first = firsts.setdefault(one.digest, one)
        if first is one or self._mode is Mode.APPEND or one.digest == EMPTY:
            return False
        is_held = any(held.entry.digest == one.digest for held in self._inventory.versions(one.path))
        if is_held and self._mode is not Mode.SYNC:  # a copy that was appended, and now gets other options
            return False
        self._copies.append((one.name, first))
        return True

    def _drop(self) -> list[Given]:
        """Remove the dropped files from their sources, and mark the files that are missing but kept by --append.

        Return the files to read again: a source that keeps no text has only total counts, so it must be counted anew.
        """
        again: list[Given] = []
        kept = set(self._gone) if self._mode is Mode.APPEND else set()
        for number in sorted({held.source for held in self._dropped | kept}):
            source = self._inventory.sources[number]
            files = [Held(number, entry) for entry in self._inventory.entries[number]]
            staying = [held for held in files if held not in self._dropped]
            if not can_cut(source) and staying != files and all(held in self._passed for held in staying):
                again += [self._passed[held] for held in staying]
                staying = []
            entries = [held.entry._replace(is_kept=True) if held in kept else held.entry for held in staying]
            (relist_source if staying == files else cut_source)(self._revision, source, entries)
        return again

    def _has_no_fault(self, number: int) -> bool:
        """Say whether a source's tables are sound. If not, its files are read again, which repairs it."""
        try:
            self._revision.transaction.checked(self._inventory.sources[number].files.values())
        except DamagedStoreError:
            return False
        return True
