"""The next version of a store, while a command is putting it together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path

import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.formats.inputs.tuples import TupleBatch
from dsmstore.ingestion.isa import build_isa
from dsmstore.models.embeddings.stored import usual_embedding
from dsmstore.models.spaces.build import build_space
from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import DEFAULT_SPACE, PRIOR_EMBEDDING, File, Manifest, Source
from dsmstore.storage.sorting.sorting import SortedTuples, sort_tuples
from dsmstore.storage.staleness import stale_warning, with_spaces_remade
from dsmstore.storage.transaction import Transaction, writing
from dsmstore.storage.tuple_files import read_tuples, write_tuples


class Revision:
    """Change its attributes, such as `sources` or `embeddings`. `commit` then rebuilds whatever depends on them."""

    def __init__(self, transaction: Transaction, session: Session) -> None:
        self.transaction, self.session, old = transaction, session, transaction.manifest
        self.recipes = {name: space.recipe for name, space in old.spaces.items()}
        # These are copies of the manifest's fields of the same names.
        self.sources, self.origins, self.removed = list(old.sources), list(old.origins), set(old.removed)
        self.text, self.terms, self.embeddings = dict(old.text), dict(old.terms), dict(old.embeddings)
        self.decisions, self.taxonomy = old.decisions, dict(old.taxonomy)
        self.home, self.moved_lists = old.home, dict(old.moved_lists)
        self.finds_terms, self.needs_rebuild = old.finds_terms, old.needs_rebuild
        self._unwritten: tuple[dict[str, File], SortedTuples] | None = None  # see `_write_tuples`

    def draft(self) -> Manifest:
        """Return the manifest with the changes so far. Its spaces and other derived tables are still the old ones."""
        changes = {field.name: vars(self)[field.name] for field in fields(Manifest) if field.name in vars(self)}
        changes["removed"] = sorted(self.removed)
        return replace(self.transaction.manifest, **changes)

    def sort(self, batches: Iterable[TupleBatch]) -> SortedTuples:
        return sort_tuples(batches, self.transaction.scratch, self.session.resources)

    def write(self, source: Source, tuples: SortedTuples) -> File:
        """Write a new source's tuples now, for a caller that must read them before the source is added."""
        if "tuples" not in source.files:
            source.files["tuples"] = write_tuples(self.transaction, tuples, self.session.resources)
        return source.files["tuples"]

    def add(self, source: Source, tuples: SortedTuples) -> None:
        """Add a source that has tuples of its own."""
        self._write_tuples()
        source, rows = replace(source, files=dict(source.files)), len(tuples)
        repeats = f" ({counted(source.rows - rows, 'repeat')} summed)" if source.rows > rows else ""
        log.info(f"Added {source.name}: {counted(rows, 'tuple')} from {counted(source.rows, 'row')}{repeats}.")
        self.sources.append(source)
        self._unwritten = None if "tuples" in source.files else (source.files, tuples)

    def drop(self, source: Source, successor: Source | None = None) -> None:
        """Take a source out, or put `successor` in its place."""
        place = next(place for place, one in enumerate(self.sources) if one is source)
        self.sources[place : place + 1] = [successor] if successor else []

    def set_text(self, files: dict[str, File], tuples: SortedTuples) -> None:
        """Replace the tables and tuples that are derived from all the kept text."""
        self._write_tuples()
        self.text, self._unwritten = files, (files, tuples) if len(tuples) else None

    def written_tuples(self) -> list[File]:
        """Return the files of all the sources' tuples, as they will be committed."""
        self._write_tuples()
        return replace(self.draft(), derived={}).tuple_files()

    def commit(
        self,
        rebuild: Iterable[str] = (),
        derive: bool = False,
        erase: Callable[[pa.Array], None] | None = None,
        report_stale: bool = True,
    ) -> None:
        """Rebuild what is out of date, and commit if anything has changed.

        `rebuild` names spaces to build even if they are up to date, and `derive` does that for the is-a tables. When
        text is removed, `erase` is called with the words that remain, and may change `embeddings`.
        """
        old, new, resources = self.transaction.manifest, self.draft(), self.session.resources
        changed = derive or self._unwritten is not None or new.tuple_files() != old.tuple_files()
        changed |= erase is not None or new.sentence_files() != old.sentence_files()
        # If the new tuples are the only ones, the spaces are built straight from them, without another sort.
        alone = self._unwritten[1] if self._unwritten and not replace(new, derived={}).tuple_files() else None
        if alone is None:
            self._write_tuples()
        kept = {
            name: space
            for name, space in old.spaces.items()
            if not changed and space.recipe == self.recipes.get(name) and name not in rebuild
        }
        new = replace(new, spaces=kept)
        with resources.meanwhile(self._write_tuples):
            if stale := [name for name in self.recipes if name not in kept]:
                if changed:
                    new = replace(new, derived=self._shared_forms(new.form_files()))
                tuples = (
                    self.sort(read_tuples(self.transaction, new.tuple_files(), resources)) if alone is None else alone
                )
                new = self._with_spaces(new, tuples, stale, with_isa=changed)
                if erase:
                    erase(tuples.words)
            if derive or not old.hybrid or _read_by_hybrid(new) != _read_by_hybrid(old):
                from dsmstore.discovery.hybrid.indexing import write_index

                new = replace(new, hybrid=write_index(self.transaction, self.session, new))
        new = replace(new, embeddings=with_spaces_remade(old, new))
        if new != old or stale or self.transaction.mends(new):
            self.transaction.commit(new, erases=erase is not None)
        _report(old, new, stale)
        for name in new.embeddings if stale and report_stale else ():
            if name != PRIOR_EMBEDDING and (warning := stale_warning(self.transaction.folder, new, name)):
                log.warning(warning)

    def _with_spaces(self, new: Manifest, tuples: SortedTuples, stale: list[str], with_isa: bool) -> Manifest:
        """Build the stale spaces. The is-a tables use only one core, so they are built at the same time."""
        derived = dict(new.derived)

        def add_isa() -> None:
            if with_isa:
                derived.update(build_isa(self.transaction, self.session, tuples, new.sentence_files()))

        with self.session.resources.meanwhile(add_isa):
            built = {name: build_space(self.transaction, self.session, tuples, self.recipes[name]) for name in stale}
        spaces = {name: built.get(name) or new.spaces[name] for name in self.recipes}
        return replace(new, tuples=len(tuples), spaces=spaces, derived=derived)

    def _shared_forms(self, forms: list[File]) -> dict[str, File]:
        """Return negative weights that cancel the double counting of a word form that occurs in several sources."""
        if len(forms) < 2:
            return {}
        from dsmstore.ingestion.tallies import shared_forms

        overlap = self.sort(shared_forms(self.session, self.transaction.checked(forms)))
        return {"shared_forms": write_tuples(self.transaction, overlap, self.session.resources)} if len(overlap) else {}

    def _write_tuples(self) -> None:
        """Write the last tuples that were added, and list them among their owner's files.

        This is put off for as long as possible, so that it can run while the spaces are built.
        """
        if self._unwritten:
            (files, tuples), self._unwritten = self._unwritten, None
            files["tuples"] = write_tuples(self.transaction, tuples, self.session.resources)


@contextmanager
def revising(folder: Path, session: Session, create: bool = False) -> Iterator[Revision]:
    with writing(folder, create) as transaction:
        yield Revision(transaction, session)


def _read_by_hybrid(manifest: Manifest) -> list[object]:
    """Return the parts of a store that hybrid's index is made from."""
    embedding = manifest.embeddings.get(usual_embedding(manifest))
    return [manifest.spaces.get(DEFAULT_SPACE), manifest.derived, manifest.terms, embedding and embedding.files]


def _report(old: Manifest, new: Manifest, built: list[str]) -> None:
    if built and (repeats := sum(file.rows for file in replace(new, derived={}).tuple_files()) - new.tuples):
        log.info(f"Summed {counted(repeats, 'repeat')} across sources.")
    for name in built if new.sources or old.sources else ():
        space, tuples = new.spaces[name], counted(new.tuples, "tuple")
        log.info(f"Space {name} ({space.recipe.weighting}) keeps {space.files['weights'].rows:,} of {tuples}.")
