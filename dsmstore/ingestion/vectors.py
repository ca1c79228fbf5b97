"""Adding, replacing and dropping named embeddings."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.vectors import open_vectors
from dsmstore.formats.tables.chunks import BadRow
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.spaces import NAME
from dsmstore.models.embeddings.settings import choose_settings
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.embeddings.table import Vectors, write_vectors
from dsmstore.models.spaces.space import OpenSpace
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_EMBEDDING, DEFAULT_SPACE, Embedding, Recipe
from dsmstore.storage.staleness import OWN_TAXONOMY, isa_digest, outside_inputs, space_record, text_digest

if TYPE_CHECKING:
    from dsmstore.models.embeddings.taxonomy import Taxonomy


class NewEmbedding:
    """An embedding that is being made. It reads its inputs from the store, which does not change until `commit`."""

    def __init__(
        self, revision: Revision, name: str, replace: bool = False, settings: dict[str, Any] | None = None
    ) -> None:
        if not NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name an embedding. Use up to 64 letters, digits, dots, - and _.")
        self.revision, self._name, self._replace = revision, name, replace
        self.settings = settings or {}  # the options that the user gave, to make it again with
        self.session, self.transaction = revision.session, revision.transaction

    def space(self, name: str = DEFAULT_SPACE) -> OpenSpace:
        self.transaction.checked(self.transaction.manifest.space(name).files.values())
        return OpenSpace(self.session, self.transaction.folder, self.transaction.manifest, name)

    def existing(self, name: str | None) -> tuple[Vectors, dict[str, Any]]:
        """Return the vectors of one of the store's embeddings, and its recipe with its name."""
        embedding = OpenEmbedding(self.session, self.transaction.folder, self.transaction.manifest, name)
        self.transaction.checked(embedding.require().files.values())
        return embedding.vectors.whole(), {"name": embedding.name, **embedding.require().recipe}

    def taxonomy(self, source: Any, encoding: str | None) -> "Taxonomy":
        """Read is-a pairs from a file or table. With None or "isa", take the store's own pairs."""
        from dsmstore.models.embeddings.taxonomy import own_taxonomy, read_taxonomy

        if source is None or (isinstance(source, str) and source == "isa"):
            self.transaction.checked(self.transaction.manifest.tuple_files())
            return own_taxonomy(self.space() if self.transaction.manifest.sources else None)
        return read_taxonomy(self.session, source, encoding)

    def record(self, taxonomy: "Taxonomy") -> dict[str, Any]:
        """Describe a taxonomy for a recipe. The store's own pairs get a digest, to notice when they change."""
        own = {"isa": isa_digest(self.transaction.manifest)} if taxonomy.name == OWN_TAXONOMY else {}
        return taxonomy.record | own

    def commit(self, vectors: Vectors, recipe: dict[str, Any]) -> None:
        self.add(vectors, recipe)
        self.revision.commit()

    def add(self, vectors: Vectors, recipe: dict[str, Any]) -> None:
        revision, dimensions = self.revision, vectors.matrix.shape[1]
        file = write_vectors(self.transaction, self.session, vectors)
        self._keep_the_old(recipe)
        verb = "Replaced" if self._name in revision.embeddings else "Added"
        revision.embeddings[self._name] = Embedding(dimensions, recipe, {"vectors": file}, self.settings)
        revision.recipes.setdefault(DEFAULT_SPACE, Recipe())
        log.info(
            f"{verb} the embedding {self._name}: {counted(file.rows, 'vector')}, {counted(dimensions, 'dimension')}."
        )

    def _keep_the_old(self, recipe: dict[str, Any]) -> None:
        """Before an embedding is replaced, rename it to NAME.1 if it came from files that the new one does not use."""
        embeddings = self.revision.embeddings
        old = None if self._replace else embeddings.get(self._name)
        if old and outside_inputs(old.recipe) - outside_inputs(recipe):
            name = next(free for n in itertools.count(1) if (free := f"{self._name[:56]}.{n}") not in embeddings)
            embeddings[name] = old
            cure = f"If it is not needed, run: dsmstore vectors drop {self.transaction.folder} {name}"
            log.info(f"The old embedding {self._name} came from outside the store, so it is kept as {name}. {cure}")


def own_text(revision: Revision) -> dict[str, Any]:
    """Return the part of a recipe that identifies the store's text, to notice when that changes."""
    return {"text": {"name": "of the store", "digest": text_digest(revision.sources, revision.terms)}}


@contextmanager
def new_embedding(
    folder: Path, session: Session, name: str, create: bool = False, replace: bool = False
) -> Iterator[NewEmbedding]:
    with revising(folder, session, create) as revision:
        yield NewEmbedding(revision, name, replace)


def import_vectors(
    folder: Path,
    session: Session,
    source: Any,
    name: str = DEFAULT_EMBEDDING,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    replace: bool = False,
) -> None:
    """Import a file of vectors. They are sorted on disk, so the file may be larger than the memory."""
    with new_embedding(folder, session, name, create=True, replace=replace) as new:
        table, path = open_vectors(source, session.resources, encoding), new.transaction.scratch()
        words, bad, dimensions = [], list[BadRow](), 0
        with path.open("wb") as file:
            for batch in table.batches(bad.append if skip_bad_rows else None):
                words.append(batch.words)
                file.write(np.ascontiguousarray(batch.matrix).data)
                dimensions = batch.matrix.shape[1]
        if not sum(map(len, words)):
            cause = f"all of its {counted(len(bad), 'row')} are bad" if bad else "it holds no vectors"
            raise InputError(table.name, cause, "Give a word and its numbers in each row")
        if bad:
            lines = listed([f"line {row.line} ({row.cause})" for row in bad[:3]], len(bad))
            log.warning(f"Skipped {counted(len(bad), 'bad row')} of {table.name}: {lines}.")
        vectors = Vectors(pa.concat_arrays(words), np.memmap(path, np.float32, "r").reshape(-1, dimensions))
        new.commit(vectors, {"method": "import", "file": {"name": table.name, "digest": table.digest}})


def svd_vectors(
    folder: Path, session: Session, name: str = "svd", space: str = DEFAULT_SPACE, dimensions: int = 300
) -> None:
    from dsmstore.models.embeddings.svd import reduce_space

    choose_settings(None, {"dimensions": dimensions})
    with new_embedding(folder, session, name) as new:
        new.settings = {"dimensions": int(dimensions)}
        vectors = reduce_space(new.space(space), dimensions)
        new.commit(vectors, {"method": "svd", "space": space_record(new.transaction.manifest, space)})


def retrofit_vectors(
    folder: Path,
    session: Session,
    taxonomy: Any = None,
    init: str | None = None,
    name: str = "retrofit",
    encoding: str | None = None,
) -> None:
    from dsmstore.models.embeddings.taxonomy import retrofit

    with new_embedding(folder, session, name) as new:
        vectors, record = new.existing(init)
        known = new.taxonomy(taxonomy, encoding)
        retrofit(vectors.matrix, known.among(session, vectors.words))
        new.commit(vectors, {"method": "retrofit", "taxonomy": new.record(known), "init": record})


def drop_vectors(folder: Path, session: Session, name: str) -> None:
    with revising(folder, session) as revision:
        revision.transaction.manifest.embedding(name)
        del revision.embeddings[name]
        revision.commit()
    log.info(f"Dropped the embedding {name}. `dsmstore vacuum` frees its file.")
