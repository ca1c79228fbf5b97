"""A store's next version, while it is being put together."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dsmstore.engines.duck import Session
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.reporting import counted, log
from dsmstore.spaces.build import build_space
from dsmstore.storage.manifest import DEFAULT_EMBEDDING, DEFAULT_SPACE, File, Manifest, Recipe, Source, fault
from dsmstore.storage.transaction import Transaction, writing
from dsmstore.tuples.files import read_tuples, write_tuples
from dsmstore.tuples.sorting import SortedTuples, sort_tuples
from dsmstore.updates.isa import build_isa


class Revision:
    """Change `sources`, `recipes` and `embeddings`, and `commit` rebuilds whatever that makes stale."""

    def __init__(self, transaction: Transaction, session: Session) -> None:
        self.transaction, self.session = transaction, session
        self.sources = list(transaction.manifest.sources)
        self.recipes = {name: space.recipe for name, space in transaction.manifest.spaces.items()}
        self.embeddings = dict(transaction.manifest.embeddings)
        self.terms = dict(transaction.manifest.terms)
        self._added: list[Source] = []
        self._last_added: tuple[Source, SortedTuples] | None = None

    def sort(self, batches: Iterable[TupleBatch]) -> SortedTuples:
        return sort_tuples(batches, self.transaction.scratch, self.session.resources)

    def has(self, source: Source) -> bool:
        """Whether the store has this source, and it is sound: so adding a damaged one again mends it."""
        same = [old for old in self.sources if (old.digest, old.options) == (source.digest, source.options)]
        stored = (file for old in same if old not in self._added for file in old.files.values())
        return bool(same) and not any(fault(self.transaction.folder, file) for file in stored)

    def add(self, source: Source, tuples: SortedTuples) -> None:
        """Add a source with its tuples, in place of any that has the same content or is an older snapshot."""
        self._write_last_added()
        source, rows = replace(source, files=dict(source.files)), len(tuples)
        others = [old for old in self.sources if not source.supersedes(old)]
        verb = "Added" if len(others) == len(self.sources) else "Replaced"
        repeats = f" ({counted(source.rows - rows, 'repeat')} summed)" if source.rows > rows else ""
        log.info(f"{verb} {source.name}: {counted(rows, 'tuple')} from {counted(source.rows, 'row')}{repeats}.")
        for old in others:
            if old.name == source.name and os.path.lexists(old.name):
                cure = f"If this one replaces it, run: dsmstore remove {self.transaction.folder} {old.id}"
                log.warning(f"The store also holds an earlier {old.name}, and the two add up. {cure}")
        self.sources, self._last_added = [*others, source], (source, tuples)
        self._added.append(source)

    def commit(self, rebuild: Iterable[str] = (), derive: bool = False) -> None:
        """`rebuild` names spaces to make afresh, and `derive` does that for the tables in `derived`."""
        old = self.transaction.manifest
        alone = self._last_added if self._last_added and self.sources == [self._last_added[0]] else None
        if not alone or self.sources[0].digest in {source.digest for source in old.sources}:
            self._write_last_added()
        kept = {
            name: space
            for name, space in old.spaces.items()
            if self.sources == old.sources and space.recipe == self.recipes.get(name) and name not in rebuild
        }
        new = replace(old, sources=self.sources, spaces=kept, embeddings=self.embeddings, terms=self.terms)
        if stale := [name for name in self.recipes if name not in kept]:
            if changed := derive or self.sources != old.sources:
                new = replace(new, derived=self._shared_forms())
            resources = self.session.resources
            tuples = alone[1] if alone else self.sort(read_tuples(self.transaction, new.tuple_files(), resources))
            with resources.meanwhile(self._write_last_added):
                if changed:
                    new = replace(new, derived=new.derived | build_isa(self.transaction, self.session, tuples))
                built = {one: build_space(self.transaction, self.session, tuples, self.recipes[one]) for one in stale}
            spaces = kept | built
            new = replace(new, tuples=len(tuples), spaces={name: spaces[name] for name in self.recipes})
        if derive or not old.hybrid or _read_by_hybrid(new) != _read_by_hybrid(old):
            new = replace(new, hybrid=self._hybrid_tables(new))
        if new != old or stale or self._added:
            self.transaction.commit(new)
        if stale and (repeats := sum(source.files["tuples"].rows for source in self.sources) - new.tuples):
            log.info(f"Summed {counted(repeats, 'repeat')} across sources.")
        for name in stale if self.sources or old.sources else ():
            _report(name, self.recipes[name], new.spaces[name].files["weights"].rows, new.tuples)

    def _hybrid_tables(self, new: Manifest) -> dict[str, File]:
        """What hybrid would otherwise work out at each question. `transaction.checked` finds the files of `new`."""
        return {}

    def _shared_forms(self) -> dict[str, File]:
        """Type counts do not add, so the forms that several sources have are taken back in a table of their own."""
        forms = [source.files["forms"] for source in self.sources if "forms" in source.files]
        if len(forms) < 2:
            return {}
        from dsmstore.updates.tallies import shared_forms

        overlap = self.sort(shared_forms(self.session, self.transaction.checked(forms)))
        return {"shared_forms": write_tuples(self.transaction, overlap, self.session.resources)} if len(overlap) else {}

    def _write_last_added(self) -> None:
        """It is put off, so that a store's only source is written while its spaces are built."""
        if self._last_added and "tuples" not in (files := self._last_added[0].files):
            files["tuples"] = write_tuples(self.transaction, self._last_added[1], self.session.resources)


@contextmanager
def revising(folder: Path, session: Session, create: bool = False) -> Iterator[Revision]:
    with writing(folder, create) as transaction:
        yield Revision(transaction, session)


def _read_by_hybrid(manifest: Manifest) -> list[object]:
    embedding = manifest.embeddings.get(DEFAULT_EMBEDDING)
    return [manifest.spaces.get(DEFAULT_SPACE), manifest.derived, manifest.terms, embedding and embedding.files]


def _report(name: str, recipe: Recipe, kept: int, tuples: int) -> None:
    log.info(f"Space {name} ({recipe.weighting}) keeps {kept:,} of {counted(tuples, 'tuple')}.")
