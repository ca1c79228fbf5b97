"""Taking the words of removed text out of the embeddings that were derived from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import to_numpy, to_texts
from dsmstore.ingestion.revision import Revision
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.embeddings.table import Vectors, write_vectors
from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import DEFAULT_SPACE, File
from dsmstore.storage.staleness import has_outside_words, has_words_of_store, outside_inputs
from dsmstore.storage.tables import read_table


def erase_words(revision: Revision, text_words: Sequence[pa.Array], tuple_words: pa.Array) -> None:
    """Erase each word that an embedding got from the store, unless the text, the terms or the tuples still have it."""
    old = revision.transaction.manifest
    derived = {name: one for name, one in revision.embeddings.items() if has_words_of_store(one.recipe, old.sources)}
    if not derived:
        return
    listings = [old.space(DEFAULT_SPACE).files["words"], old.derived.get("isa_words"), old.terms.get("terms")]
    before = _spellings(_words_in(revision, listings))
    left = _spellings([*text_words, tuple_words, *_words_in(revision, [revision.terms.get("terms")])])
    imported = [one.files["vectors"] for name, one in revision.embeddings.items() if name not in derived]
    for name, embedding in derived.items():
        words, matrix, counts = _read(revision, name)
        assert counts is not None
        stays = pc.is_in(words.cast(left.type), left)
        if embedding.recipe["method"] == "encode":  # it also encodes the other embeddings' words, and given terms
            given = _spellings([*_words_in(revision, imported), to_texts(embedding.settings.get("terms", []))])
            stays = pc.or_(stays, pc.is_in(words.cast(given.type), given))
        elif has_outside_words(embedding.recipe, old.sources):
            came_from_store = pc.is_in(words.cast(before.type), before)
            if _counts_only_own_text(embedding.recipe):
                came_from_store = pc.or_(came_from_store, counts.is_valid())
            stays = pc.or_(stays, pc.invert(came_from_store))
        if not stays.true_count:
            del revision.embeddings[name]
            log.info(f"Dropped the embedding {name}, which had only words of that text.")
        elif stays.false_count:
            vectors = Vectors(words.filter(stays), matrix[to_numpy(stays)], counts.filter(stays))
            files = {"vectors": write_vectors(revision.transaction, revision.session, vectors)}
            revision.embeddings[name] = replace(embedding, files=files)
            log.info(f"Erased {counted(stays.false_count, 'word')} of that text from the embedding {name}.")


def _counts_only_own_text(recipe: Mapping[str, Any]) -> bool:
    """Say whether every word that has a frequency was counted in the store's text, and not in an outside corpus."""
    return _counts_only_own_text(recipe["init"]) if recipe.get("method") == "retrofit" else not outside_inputs(recipe)


def _words_in(revision: Revision, files: Sequence[File | None]) -> list[pa.Array]:
    paths = revision.transaction.checked(filter(None, files))
    return [read_table(path, ["word"])["word"].combine_chunks() for path in paths]


def _spellings(lists: Sequence[pa.Array]) -> pa.Array:
    """Return the words, and also each in lower case without its part of speech, as `encode` spells it."""
    words = pa.concat_arrays([some.cast(pa.large_string()) for some in lists])
    return pa.concat_arrays([words, pc.utf8_lower(pc.replace_substring_regex(words, "-[a-z]$", ""))])


def _read(revision: Revision, name: str) -> Vectors:
    """Read an embedding whole. This opens a new session, since a session can hold only one embedding."""
    transaction, limits = revision.transaction, revision.session.resources
    transaction.checked(revision.embeddings[name].files.values())
    embedding = OpenEmbedding(
        Session(limits.threads, f"{limits.memory}B"), transaction.folder, transaction.manifest, name
    )
    embedding.has_warned = True  # the commit says that it is out of date
    return embedding.vectors.whole()
