"""Taking the words of removed text out of the embeddings that were derived from it."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.embeddings.stored import OpenEmbedding
from dsmstore.embeddings.table import VectorReader, Vectors, write_vectors
from dsmstore.engines.duck import Session
from dsmstore.formats.arrays import to_numpy
from dsmstore.reporting import log
from dsmstore.storage.staleness import derives_from
from dsmstore.updates.revision import Revision


def erase_words(revision: Revision, of_text: Sequence[pa.Array], of_tuples: pa.Array) -> None:
    """Leave each with only the words that the text or the tuples still have, or that came from elsewhere."""
    left = pa.concat_arrays([words.cast(pa.large_string()) for words in (*of_text, of_tuples)])
    for name, embedding in list(revision.embeddings.items()):
        is_of_space = derives_from(embedding.recipe, "space")
        if not is_of_space and not derives_from(embedding.recipe, "text"):
            continue
        words, matrix, counts = _read(revision, name)
        assert counts is not None
        stays = pc.is_in(words.cast(left.type), left)
        stays = stays if is_of_space else pc.or_(stays, counts.is_null())  # only a trained word has a count
        if not stays.true_count:
            del revision.embeddings[name]
            log.info(f"Dropped the embedding {name}, which had only words of that text.")
        elif stays.false_count:
            vectors = Vectors(words.filter(stays), matrix[to_numpy(stays)], counts.filter(stays))
            files = {"vectors": write_vectors(revision.transaction, revision.session, vectors)}
            revision.embeddings[name] = replace(embedding, files=files)


def _read(revision: Revision, name: str) -> Vectors:
    """In a session of its own, since a session has one embedding."""
    transaction, limits = revision.transaction, revision.session.resources
    transaction.checked(revision.embeddings[name].files.values())
    embedding = OpenEmbedding(
        Session(limits.threads, f"{limits.memory}B"), transaction.folder, transaction.manifest, name
    )
    embedding.has_warned = True  # the commit says that it is out of date
    return VectorReader(embedding).whole()
