"""Which of a command's files are added, passed over or refused. Nothing counts twice, or is lost, unasked."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cache
from typing import Generic, TypeVar

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.files.identity import EMPTY
from dsmstore.ingestion.cutting import can_cut, cut_source
from dsmstore.ingestion.inventory import Held, Input, Inventory
from dsmstore.ingestion.moves import follow_moves
from dsmstore.ingestion.revision import Revision
from dsmstore.reporting import listed, log
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import Source

Given = TypeVar("Given", bound=Input)


class Fit(Enum):
    """How the options of a command compare with those of a source that has the same content."""

    SAME = auto()
    SAME_UNLESS_REPLACED = auto()  # reading it again might give more, such as its text
    OTHER = auto()  # the new reading takes the old one's place
    LOSES = auto()  # and the store could not make the old one again


class Admission(Generic[Given]):
    """`admit` takes from the revision whatever the files that it returns will replace."""

    def __init__(self, revision: Revision, fit: Callable[[Given, Source], Fit], replace: bool, append: bool) -> None:
        if replace and append:
            raise UsageError("Give either --replace or --append.")
        self._revision, self._fit, self._replace, self._append = revision, fit, replace, append
        self._dropped: set[Held] = set()
        self._passed: dict[Held, Given] = {}
        self._copies: list[tuple[str, str]] = []
        self._is_sound = cache(self._has_no_fault)
        self.known: list[Source] = []  # the sources that have the files which were passed over
        self.unnamed: list[Source] = []  # those that have a file which the command does not name
        self.familiar: set[str] = set()  # the paths of the given files that the store had, by path or by content
        self._named: set[Held] = set()

    def admit(self, given: Sequence[Given]) -> list[Given]:
        given = list({one.path or id(one): one for one in given}.values())
        if len(given) == 1 and not self._revision.sources:  # so a large file is not read for its digest alone
            return list(given)
        self._inventory = Inventory(self._revision.transaction, self._revision.sources, given)
        if follow_moves(self._revision, self._inventory, given):
            self._inventory = Inventory(self._revision.transaction, self._revision.sources, given)
        paths, digests = self._inventory.by_path, self._inventory.by_digest
        self.familiar = {one.path for one in given if one.path in paths or one.digest in digests}
        self._settle_changed(given)
        firsts: dict[str, Given] = {}
        new = {id(one) for one in given if self._is_new(one) and not self._is_repeat(one, firsts)}
        new |= {id(one) for one in self._drop()}
        for place, source in enumerate(self._inventory.sources):
            files = {Held(place, entry) for entry in self._inventory.entries[place]}
            self.known += [source] if files & self._named else []
            self.unnamed += [source] if files - self._named - self._dropped else []
        # With a damaged list of files, any of these might be among them.
        self._revision.transaction.checked(one.files["files"] for one in self._revision.sources if "files" in one.files)
        self._report([one for one in self._passed.values() if id(one) not in new], bool(new))
        return [one for one in given if id(one) in new]

    def _settle_changed(self, given: Sequence[Given]) -> None:
        changed, namesakes = [], []
        elsewhere = {entry.name: entry for entries in self._inventory.entries for entry in entries if entry.path}
        for one in given:
            versions = self._inventory.by_path.get(one.path, [])
            others = [held for held in versions if held.entry.digest != one.digest]
            if self._replace:
                self._dropped.update(others)
            elif others and others == versions and not self._append:
                if not others[0].entry.digest:
                    raise _unlisted(self._inventory.sources[others[0].source])
                changed.append(one.name)
            elif not versions and one.name in elsewhere and elsewhere[one.name].digest != one.digest:
                namesakes.append(elsewhere[one.name].path)
        if namesakes and not self._append:
            cure = f"If this takes its place, run: dsmstore remove {self._revision.transaction.folder} {namesakes[0]}"
            log.warning(f"The store also has {listed(namesakes)}, by the same name, and the two add up. {cure}")
        if changed:
            also = f", as {'has' if len(changed) == 2 else 'have'} {listed(changed[1:])}" if changed[1:] else ""
            cure = "Give --replace if the new content takes the place of the old, or --append to count both"
            raise InputError(changed[0], f"it has changed since the store took it in{also}", cure)

    def _is_new(self, one: Given) -> bool:
        twins = [held for held in self._inventory.by_digest.get(one.digest, []) if held not in self._dropped]
        itself = [held for held in twins if one.path and held.entry.path == one.path]
        twins = itself or ([] if self._append else twins)
        fits = {held: self._fit(one, self._inventory.sources[held.source]) for held in twins}
        for held, fit in fits.items():
            is_same = fit is Fit.SAME or (fit is Fit.SAME_UNLESS_REPLACED and not self._replace)
            if is_same and self._is_sound(held.source):
                if itself or not one.path:
                    self._passed[held] = one
                else:
                    self._copies.append((one.name, held.entry.name))
                self._named.add(held)
                return False
        if self._append and any(self._is_another_reading(held, fit) for held, fit in fits.items()):
            return True
        if Fit.LOSES in fits.values() and not self._replace:
            cause = "the store has it with other options, and could not make again what those gave"
            raise InputError(one.name, cause, "Give --replace to drop that, or --append to count both")
        self._dropped.update(twins)
        return True

    def _is_another_reading(self, held: Held, fit: Fit) -> bool:
        """Such as other columns of a table. The same text with other options would only count twice."""
        return fit is Fit.LOSES or (fit is Fit.OTHER and not self._inventory.sources[held.source].keeps_text)

    def _is_repeat(self, one: Given, firsts: dict[str, Given]) -> bool:
        """Whether an earlier file of this command has the same content."""
        first = firsts.setdefault(one.digest, one)
        is_held = any(held.entry.digest == one.digest for held in self._inventory.by_path.get(one.path, []))
        if first is one or self._append or one.digest == EMPTY or is_held:
            return False
        self._copies.append((one.name, first.name))
        return True

    def _drop(self) -> list[Given]:
        """Take the dropped files out. Gives the others of any source that can only be read again whole."""
        again: list[Given] = []
        for place in sorted({held.source for held in self._dropped}):
            source = self._inventory.sources[place]
            files = [Held(place, entry) for entry in self._inventory.entries[place]]
            staying = [held for held in files if held not in self._dropped]
            if not can_cut(source) and all(held in self._passed for held in staying):
                again += [self._passed[held] for held in staying]
                staying = []
            cut_source(self._revision, source, [held.entry for held in staying])
        if self._dropped:
            log.info(f"Replacing {listed(sorted({held.entry.name for held in self._dropped}))}.")
        return again

    def _has_no_fault(self, place: int) -> bool:
        """So that adding a damaged source again mends it."""
        folder = self._revision.transaction.folder
        return not any(fault(folder, file) for file in self._inventory.sources[place].files.values())

    def _report(self, passed: Sequence[Given], has_new: bool) -> None:
        if passed:
            which = passed[0].name if len(passed) == 1 else f"{len(passed):,} of these files"
            log.info(f"The store already has {which}{'' if has_new else ': nothing to add'}.")
        if self._copies:
            copies = listed([f"{name} (as {other})" for name, other in self._copies], most=3)
            log.warning(f"The store already has the content of {copies}. To count it again, give --append.")


def _unlisted(source: Source) -> InputError:
    cause = "its files have changed since the store took them in, and the store cannot tell which"
    return InputError(source.name, cause, "Give them all with --replace, or only the new ones with --append")
