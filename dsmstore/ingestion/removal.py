"""Taking sources, files, documents and lists of terms out of a store."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.files.identity import as_unicode
from dsmstore.ingestion.cutting import cut_source
from dsmstore.ingestion.inventory import Held, Inventory
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.term_lists import keep_lists, kept_lists
from dsmstore.reporting import listed, log
from dsmstore.storage.locating import fault


def remove(folder: Path, session: Session, *names: str) -> None:
    """Each name is a source's id, the path or name of a file or a folder, or a document's name."""
    with revising(folder, session) as revision:
        old, removal = revision.transaction.manifest, _Removal(revision)
        for name in names:
            removal.choose(as_unicode(name))
        removal.apply()
        corpora = [source for source in revision.sources if source.is_corpus]
        lost_text = corpora != [source for source in old.sources if source.is_corpus]
        erase = None
        if lost_text or revision.terms != old.terms:
            from dsmstore.ingestion.derivation import Derivation
            from dsmstore.ingestion.erasure import erase_words

            (derivation := Derivation(revision)).update()
            if lost_text:
                erase = partial(erase_words, revision, [corpus.words for corpus in derivation.corpora()])
        revision.commit(erase=erase)
    outcome = "erases its text from the disk" if lost_text else "frees the space"
    log.info(f"Removed {listed(names)}. `dsmstore vacuum` {outcome}.")


class _Removal:
    def __init__(self, revision: Revision) -> None:
        self._revision, self._inventory = revision, Inventory(revision.transaction, revision.sources)
        self._all = [Held(place, entry) for place, some in enumerate(self._inventory.entries) for entry in some]
        self._files: set[Held] = set()
        self._documents: dict[int, set[str]] = defaultdict(set)

    def choose(self, name: str) -> None:
        if name and (files := self._named(name)):
            self._files.update(files)
        elif name == "decisions" and self._has_damaged_decisions():
            self._revision.decisions = None
        elif not self._choose_document(name) and not self._drop_list(name):
            choices = [f"{source.name} (id {source.id})" for source in self._inventory.sources]
            raise unknown_choice("source", name, choices or ["none yet"])

    def apply(self) -> None:
        for place in sorted({held.source for held in self._files} | self._documents.keys()):
            staying = [entry for entry in self._inventory.entries[place] if Held(place, entry) not in self._files]
            cut_source(self._revision, self._inventory.sources[place], staying, self._documents.get(place, ()))

    def _has_damaged_decisions(self) -> bool:
        file = self._revision.decisions
        return file is not None and fault(self._revision.transaction.folder, file) is not None

    def _named(self, name: str) -> list[Held]:
        sources, path = self._inventory.sources, os.path.realpath(name)
        if places := [place for place, source in enumerate(sources) if source.id == name]:
            return [held for held in self._all if held.source == places[-1]]  # an equal one that was appended stays
        if files := self._inventory.by_path.get(path):
            return self._one_file(name, files)
        if inside := [held for held in self._all if held.entry.path.startswith(os.path.join(path, ""))]:  # noqa: PTH118
            return inside
        named = [held for held in self._all if name in (held.entry.name, Path(held.entry.name).name)]
        if named:
            return self._one_file(name, named)
        places = [place for place, source in enumerate(sources) if name in (source.name, Path(source.name).name)]
        self._refuse_several(name, [f"{sources[place].name} (id {sources[place].id})" for place in places])
        return [held for held in self._all if held.source in places]

    def _one_file(self, name: str, files: list[Held]) -> list[Held]:
        """Versions of a file that are sources of their own have ids. Those inside larger sources all go."""
        sources, entries = self._inventory.sources, self._inventory.entries
        alone = [f"{entry.name} (id {sources[place].id})" for place, entry in files if len(entries[place]) == 1]
        self._refuse_several(name, alone + sorted({entry.path for place, entry in files if len(entries[place]) > 1}))
        return files

    def _refuse_several(self, name: str, choices: Sequence[str]) -> None:
        if len(choices) > 1:
            raise UsageError(f"Several sources are named {name!r}. Give the id or path of one: {listed(choices)}.")

    def _choose_document(self, name: str) -> bool:
        """One of many in a file, such as a row of a table."""
        found = False
        for place, source in enumerate(self._inventory.sources):
            if source.keeps_text and "#" in name:
                (path,) = self._revision.transaction.checked([source.files["text"]])
                batches = pq.ParquetFile(pa.OSFile(str(path))).iter_batches(columns=["document"])
                if any(pc.any(pc.equal(rows["document"], to_texts([name])[0])).as_py() for rows in batches):
                    self._documents[place].add(name)
                    found = True
        return found

    def _drop_list(self, name: str) -> bool:
        lists = kept_lists(self._revision)
        paths = [path for path in lists if path and (path == os.path.realpath(name) or Path(path).name == name)]
        self._refuse_several(name, paths)
        if paths:
            del lists[paths[0]]
            keep_lists(self._revision, lists)
        return bool(paths)
