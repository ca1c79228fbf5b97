"""Taking sources, folders, files, rows and lists of terms out of a store."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.documents.rows import row_content
from dsmstore.formats.files.identity import as_unicode, content_digest
from dsmstore.ingestion.cutting import cut_source
from dsmstore.ingestion.inventory import Held, Inventory
from dsmstore.ingestion.moving import follow_move
from dsmstore.ingestion.places import Places, absolute, exists
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.term_lists import keep_lists, kept_lists
from dsmstore.reporting import listed, log
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import removal_mark


def remove(folder: Path, session: Session, *names: str) -> None:
    """Each name is a source's id, the path or name of a file or a folder, or a document's name."""
    with revising(folder, session) as revision:
        follow_move(revision)
        removal, erase = _Removal(revision), None
        corpora = [source for source in revision.sources if source.is_corpus]
        for name in names:
            removal.choose(as_unicode(name))
        removal.apply()
        lost_text = corpora != [source for source in revision.sources if source.is_corpus]
        if lost_text or revision.terms != revision.transaction.manifest.terms:
            from dsmstore.ingestion.derivation import Derivation
            from dsmstore.ingestion.erasure import erase_words

            (derivation := Derivation(revision)).update()
            if lost_text:
                erase = partial(erase_words, revision, [corpus.words for corpus in derivation.corpora()])
        warning = None
        if lost_text and (revision.decisions or revision.taxonomy):
            from dsmstore.ingestion.traces import clear_traces

            warning = clear_traces(revision)
        revision.commit(erase=erase)
    outcome = "erases its text from the disk" if lost_text else "frees the space"
    log.info(f"Removed {listed(names)}. `dsmstore vacuum` {outcome}.")
    if warning:
        log.warning(warning)


class _Removal:
    """`choose` finds what each name stands for, and `apply` takes it all out of the revision.

    The manifest keeps a hash of each removed document's name and content, so that `build` does not add it again.
    """

    def __init__(self, revision: Revision) -> None:
        self._revision, self._inventory = revision, Inventory(revision)
        self._files: set[Held] = set()
        self._in_folders: set[Held] = set()  # these are marked through their folder, and not one by one
        self._rows: dict[int, set[str]] = defaultdict(set)  # by source

    def choose(self, name: str) -> None:
        ways = self._by_id, self._by_path, self._by_name, self._by_row, self._by_list, self._by_content
        if name == "decisions" and self._has_damaged_decisions():
            self._revision.decisions = None
        elif name == "taxonomy" and self._revision.taxonomy and not Path(name).exists():
            self._revision.taxonomy = {}
        elif not name or not any(choose(name) for choose in ways):
            choices = [f"{source.name} (id {source.id})" for source in self._inventory.sources]
            raise unknown_choice("source", name, choices or ["none yet"])

    def apply(self) -> None:
        inventory, revision = self._inventory, self._revision
        staying = [held.entry for held in inventory.all if held not in self._files]
        paths, digests = {entry.path for entry in staying}, {entry.digest for entry in staying}
        for number, entry in self._files - self._in_folders:
            if inventory.sources[number].is_corpus and entry.path:
                revision.removed |= {removal_mark(entry.name)} if entry.path not in paths else set()
                revision.removed |= {removal_mark(entry.digest)} if entry.digest not in digests else set()
        gone = {held.entry.path for held in self._files} - paths
        revision.origins = [origin for origin in revision.origins if origin.path not in gone]
        for number in sorted({held.source for held in self._files} | self._rows.keys()):
            entries = [entry for entry in inventory.entries[number] if Held(number, entry) not in self._files]
            cut_source(revision, inventory.sources[number], entries, self._rows.get(number, ()))

    def _has_damaged_decisions(self) -> bool:
        file = self._revision.decisions
        return file is not None and fault(self._revision.transaction.folder, file) is not None

    def _by_id(self, name: str) -> bool:
        """Choose a source by its id. A copy that was appended has the id of its original, and is chosen first."""
        numbers = [number for number, source in enumerate(self._inventory.sources) if source.id == name][-1:]
        return self._take_sources(numbers)

    def _by_path(self, name: str) -> bool:
        path = absolute(name)
        return self._take_file(name, self._inventory.by_path.get(path, [])) or self._take_folder(path)

    def _by_name(self, name: str) -> bool:
        """Choose by the name that `info` shows, such as `docs/a.txt`, or by its last part, such as `a.txt`."""
        wanted = {name, str(PurePath(name))}

        def is_named(other: str) -> bool:
            return not wanted.isdisjoint((other, PurePath(other).name))

        if self._take_file(name, [held for held in self._inventory.all if is_named(held.entry.name)]):
            return True
        folders = [origin.path for origin in self._revision.origins if is_named(origin.name)]
        sources = {number: source for number, source in enumerate(self._inventory.sources) if is_named(source.name)}
        _refuse_several(name, folders or [f"{source.name} (id {source.id})" for source in sources.values()])
        return self._take_folder(folders[0]) if folders else self._take_sources(list(sources))

    def _by_row(self, name: str) -> bool:
        """Choose one of many documents in a file, such as `shop.csv#17`. It is marked by its name and by its text."""
        for number, source in enumerate(self._inventory.sources):
            if source.keeps_text and "#" in name:
                text = read_parquet(self._revision.transaction.checked([source.files["text"]]))
                query = f"SELECT file, string_agg(sentence, '' ORDER BY position) FROM {text} WHERE document = $name"
                for file, row in self._revision.session.fork().fetch(f"{query} GROUP BY file", name=name):
                    table = next((one.name for one in self._inventory.entries[number] if one.file == file), "")
                    mark = removal_mark(name)
                    self._revision.removed |= {mark, f"{mark}:{removal_mark(row_content(table, row))}"}
                    self._rows[number].add(name)
        return any(name in rows for rows in self._rows.values())

    def _by_list(self, name: str) -> bool:
        lists = kept_lists(self._revision)
        paths = [path for path in lists if path and (path == absolute(name) or Path(path).name == name)]
        _refuse_several(name, paths)
        if paths:
            del lists[paths[0]]
            keep_lists(self._revision, lists)
        return bool(paths)

    def _by_content(self, name: str) -> bool:
        """Choose a file that was renamed after it was added. The store knows it only by its old name and its digest."""
        twins = self._inventory.by_digest.get(content_digest(Path(name)), []) if Path(name).is_file() else []
        return self._take_file(name, [held for held in twins if not exists(held.entry.path)])

    def _take_file(self, name: str, versions: list[Held]) -> bool:
        """Choose every version of a document. If a tuple file has several versions, ask for the id of one."""
        sources, entries = self._inventory.sources, self._inventory.entries
        choices = {
            entry.path
            if entry.path and (sources[number].is_corpus or len(entries[number]) > 1)
            else f"{entry.name} (id {sources[number].id})"
            for number, entry in versions
        }
        _refuse_several(name, sorted(choices))
        self._files.update(versions)
        return bool(versions)

    def _take_folder(self, path: str) -> bool:
        revision, folder = self._revision, Places([path])
        inside = [held for held in self._inventory.all if held.entry.path in folder]
        origins = [origin for origin in revision.origins if origin.path in folder]
        revision.origins = [origin for origin in revision.origins if origin not in origins]
        for origin in revision.origins:  # `build` still reads a folder that contains this one, and must skip it
            if inside and PurePath(path).is_relative_to(origin.path):
                revision.removed.add(removal_mark(str(origin.name / PurePath(path).relative_to(origin.path))))
        self._files.update(inside)
        self._in_folders.update(inside)
        return bool(inside or origins)

    def _take_sources(self, numbers: list[int]) -> bool:
        files = [held for held in self._inventory.all if held.source in numbers]
        for origin in self._revision.origins:
            folder = Places([origin.path])
            if files and files == [held for held in self._inventory.all if held.entry.path in folder]:
                return self._take_folder(origin.path)
        self._files.update(files)
        return bool(files)


def _refuse_several(name: str, choices: Sequence[str]) -> None:
    if len(choices) > 1:
        raise UsageError(f"Several sources are named {name!r}. Give the id or path of one: {listed(choices)}.")
