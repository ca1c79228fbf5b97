"""An embedding of a store's words and terms by a pretrained encoder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dsmstore.arguments import Pathish, TermLists
from dsmstore.engines.duck import Session, read_parquet
from dsmstore.engines.scripts import compose
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.term_lists import given_lists
from dsmstore.ingestion.vectors import NewEmbedding, own_text
from dsmstore.models.embeddings.encoder import Encoder, load_encoder
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER, ENCODED, MULTILINGUAL_ENCODER
from dsmstore.models.embeddings.table import Vectors
from dsmstore.reporting import log, task
from dsmstore.storage.manifest import DEFAULT_SPACE, File
from dsmstore.storage.staleness import space_record

# Rarer words are encoded when they are asked about.
MOST_WORDS, MOST_ISA_WORDS = 50_000, 100_000
WORDLIKE = r"regexp_matches(word, '\pL')"
BLOCK_TEXTS = 1 << 12
MODEL_COPIES = 3  # of its weights: as read, in its graph, and in ONNX Runtime


def encode(folder: Path, session: Session, model: Pathish | None, terms: TermLists | None, name: str) -> None:
    given = [term for some in given_lists(terms, session.resources).values() for term in some]
    with revising(folder, session) as revision:
        made_from = {"space": space_record(revision.transaction.manifest, DEFAULT_SPACE)} if revision.sources else {}
        add_encoded(revision, model, given, name, made_from)
        revision.commit()


def add_encoded(
    revision: Revision,
    model: Pathish | None = None,
    given: list[str] | None = None,
    name: str = ENCODED,
    made_from: dict[str, Any] | None = None,
) -> None:
    """The caller commits. `made_from` goes into the recipe, to tell when the embedding is out of date."""
    new, words = NewEmbedding(revision, name), _words(revision, given or [])
    if not len(words):
        raise UsageError("The store has no words to encode. Give some with --terms FILE.")
    encoder = load_encoder(model or _usual_model(revision, name))
    needed = MODEL_COPIES * encoder.model.require_network().stat().st_size + 4 * len(words) * encoder.dimensions
    revision.session.resources.require(needed, f"Encoding {len(words):,} words with {encoder.model.name}")
    matrix = np.memmap(revision.transaction.scratch(), np.float32, "w+", shape=(len(words), encoder.dimensions))
    with task("Encoding", len(words)) as advance:
        for start in range(0, len(words), BLOCK_TEXTS):
            texts = words["key"][start : start + BLOCK_TEXTS].to_pylist()
            matrix[start : start + len(texts)] = encoder.encode(texts, revision.session.resources)
            advance(len(texts))
    new.add(Vectors(words["word"].combine_chunks(), matrix), _recipe(revision, encoder) | (made_from or {}))


def _usual_model(revision: Revision, name: str) -> str:
    """The model that made the embedding before, or else the one for the store's languages."""
    if (old := revision.embeddings.get(name)) and old.recipe.get("method") == "encode":
        model = str(old.recipe["model"]["name"])
    else:
        languages = {source.options.get("language_name", source.options.get("language")) for source in revision.sources}
        model = DEFAULT_ENCODER if languages <= {"en", None} else MULTILINGUAL_ENCODER
    log.info(f"Encoding with {model}.")
    return model


def _recipe(revision: Revision, encoder: Encoder) -> dict[str, Any]:
    recipe = {"method": "encode", "model": encoder.model.record()}
    return recipe | (own_text(revision) if any(source.keeps_text for source in revision.sources) else {})


def _words(revision: Revision, given: list[str]) -> pa.Table:
    """word and key: one spelling for each key, without a part of speech."""
    session = revision.session.fork()
    session.attach("given_terms", to_table(term=to_texts(given)))
    lists = []
    for priority, query in enumerate([*_own_words(revision), "FROM given_terms"]):
        keys = session.arrow(compose("FROM lookup_keys", asked=f"SELECT DISTINCT term FROM ({query}) AS listed(term)"))
        session.attach(f"keys_{priority}", keys)
        lists.append(f"SELECT if(pos IS NULL, word, key) AS word, key, {priority} AS priority FROM keys_{priority}")
    spelling = "first(word ORDER BY priority, word <> key, word) AS word"
    listed = f"({' UNION ALL '.join(lists)}) WHERE key <> ''"
    return session.arrow(f"SELECT {spelling}, key FROM {listed} GROUP BY key ORDER BY key")


def _own_words(revision: Revision) -> Iterator[str]:
    """Queries for the commonest words of the tuples, the is-a pairs and the other embeddings, and for all terms."""

    def read(*files: File) -> str:
        return read_parquet(revision.transaction.checked(files))

    def commonest(words: str, most: int) -> str:
        return f"SELECT word FROM ({words}) GROUP BY word HAVING {WORDLIKE} ORDER BY count(*) DESC, word LIMIT {most}"

    if files := revision.written_tuples():
        tuples = read(*files)
        yield commonest(f"FROM {tuples} WHERE link <> 'isa'", MOST_WORDS)
        yield commonest(f"SELECT unnest([word, context]) AS word FROM {tuples} WHERE link = 'isa'", MOST_ISA_WORDS)
    for embedding in revision.embeddings.values():
        if embedding.recipe.get("method") != "encode":
            yield f"SELECT word FROM {read(embedding.files['vectors'])} WHERE {WORDLIKE} AND position < {MOST_WORDS}"
    if "terms" in revision.terms:
        yield f"SELECT word FROM {read(revision.terms['terms'])} WHERE is_chosen"
    if "listed" in revision.terms:
        yield f"SELECT term FROM {read(revision.terms['listed'])}"
