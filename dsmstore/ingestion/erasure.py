"""Taking the words of removed text out of the embeddings that were derived from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import to_numpy
from dsmstore.ingestion.revision import Revision
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.embeddings.table import VectorReader, Vectors, write_vectors
from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import DEFAULT_SPACE, File
from dsmstore.storage.staleness import has_words_of_store, outside_inputs
from dsmstore.storage.tables import read_table


def erase_words(revision: Revision, of_text: Sequence[pa.Array], of_tuples: pa.Array) -> None:
    """A word goes if it came from the store, and neither the text, the terms nor the tuples have it now."""
    old = revision.transaction.manifest
    derived = {name: one for name, one in revision.embeddings.items() if has_words_of_store(one.recipe, old.sources)}
    if not derived:
        return
    listings = [old.space(DEFAULT_SPACE).files["words"], old.derived.get("isa_words"), old.terms.get("terms")]
    before = _spellings(_words_in(revision, listings))
    left = _spellings([*of_text, of_tuples, *_words_in(revision, [revision.terms.get("terms")])])
    for name, embedding in derived.items():
        words, matrix, counts = _read(revision, name)
        assert counts is not None
        was_ours = pc.is_in(words.cast(before.type), before)
        if _counts_only_ours(embedding.recipe):
            was_ours = pc.or_(was_ours, counts.is_valid())
        stays = pc.or_(pc.invert(was_ours), pc.is_in(words.cast(left.type), left))
        if not stays.true_count:
            del revision.embeddings[name]
            log.info(f"Dropped the embedding {name}, which had only words of that text.")
        elif stays.false_count:
            vectors = Vectors(words.filter(stays), matrix[to_numpy(stays)], counts.filter(stays))
            files = {"vectors": write_vectors(revision.transaction, revision.session, vectors)}
            revision.embeddings[name] = replace(embedding, files=files)
            log.info(f"Erased {counted(stays.false_count, 'word')} of that text from the embedding {name}.")


def _counts_only_ours(recipe: Mapping[str, Any]) -> bool:
    """Whether each word with a frequency was met in the store, and not in a corpus that it was only shown."""
    return _counts_only_ours(recipe["init"]) if recipe.get("method") == "retrofit" else not outside_inputs(recipe)


def _words_in(revision: Revision, files: Sequence[File | None]) -> list[pa.Array]:
    paths = revision.transaction.checked(filter(None, files))
    return [read_table(path, ["word"])["word"].combine_chunks() for path in paths]


def _spellings(lists: Sequence[pa.Array]) -> pa.Array:
    """Words, and each without its part of speech too, as `encode` has it."""
    words = pa.concat_arrays([some.cast(pa.large_string()) for some in lists])
    return pa.concat_arrays([words, pc.utf8_lower(pc.replace_substring_regex(words, "-[a-z]$", ""))])


def _read(revision: Revision, name: str) -> Vectors:
    """In a session of its own, since a session has one embedding."""
    transaction, limits = revision.transaction, revision.session.resources
    transaction.checked(revision.embeddings[name].files.values())
    embedding = OpenEmbedding(
        Session(limits.threads, f"{limits.memory}B"), transaction.folder, transaction.manifest, name
    )
    embedding.has_warned = True  # the commit says that it is out of date
    return VectorReader(embedding).whole()
