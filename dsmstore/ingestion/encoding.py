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
from dsmstore.models.embeddings.encoder import Encoder, PriorEncoder, load_encoder, reload_encoder
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER, ENCODED, MULTILINGUAL_ENCODER, PRIOR_MODEL
from dsmstore.models.embeddings.table import Vectors
from dsmstore.reporting import log, task
from dsmstore.storage.manifest import DEFAULT_SPACE, PRIOR_EMBEDDING, File
from dsmstore.storage.staleness import has_outside_words, is_plain_training, space_record

# Rarer words are encoded when they are asked about.
MOST_WORDS, MOST_ISA_WORDS = 50_000, 100_000
PRIOR_TERMS = 2000
WORDLIKE = r"regexp_matches(word, '\pL')"
BLOCK_TEXTS = 1 << 12
MODEL_COPIES = 3  # a model's weights are in memory three times: as read, in its graph, and in ONNX Runtime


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
    """Encode the store's words and the `given` terms, which are by default those given before. The caller commits.

    `made_from` goes into the recipe, to tell when the embedding is out of date.
    """
    old = revision.embeddings.get(name)
    given = given or (old.settings.get("terms", []) if old else [])
    words = _words(revision, list(_own_words(revision)), given)
    if not len(words):
        raise UsageError("The store has no words to encode. Give some with --terms FILE.")
    new = NewEmbedding(revision, name, settings={"terms": given} if given else None)
    _add(new, load_encoder(model) if model else _usual_encoder(revision, name), words, made_from)


def update_prior(revision: Revision) -> None:
    """Update the embedding `prior`, which holds the built-in model's vectors for an English store's best terms."""
    old, encoder = revision.embeddings.get(PRIOR_EMBEDDING), PriorEncoder()
    is_users = old is not None and old.recipe.get("model", {}).get("name") != PRIOR_MODEL
    if is_users or (old is not None and old.recipe == _recipe(revision, encoder)):
        return
    revision.embeddings.pop(PRIOR_EMBEDDING, None)
    if _is_english(revision) and "terms" in revision.terms:
        terms = read_parquet(revision.transaction.checked([revision.terms["terms"]]))
        best = f"SELECT word FROM {terms} ORDER BY score DESC, word LIMIT {PRIOR_TERMS}"
        if len(words := _words(revision, [best], [])):
            _add(NewEmbedding(revision, PRIOR_EMBEDDING), encoder, words)


def _add(
    new: NewEmbedding, encoder: Encoder | PriorEncoder, words: pa.Table, made_from: dict[str, Any] | None = None
) -> None:
    recipe, resources = _recipe(new.revision, encoder), new.session.resources
    needed = MODEL_COPIES * encoder.file_bytes + 4 * len(words) * encoder.dimensions
    resources.require(needed, f"Encoding {len(words):,} words with {recipe['model']['name']}")
    matrix = np.memmap(new.transaction.scratch(), np.float32, "w+", shape=(len(words), encoder.dimensions))
    with task("Encoding", len(words)) as advance:
        for start in range(0, len(words), BLOCK_TEXTS):
            texts = words["key"][start : start + BLOCK_TEXTS].to_pylist()
            matrix[start : start + len(texts)] = encoder.encode(texts, resources)
            advance(len(texts))
    new.add(Vectors(words["word"].combine_chunks(), matrix), recipe | (made_from or {}))


def _usual_encoder(revision: Revision, name: str) -> Encoder | PriorEncoder:
    """The model that made the embedding before, or else the one for the store's languages."""
    if (old := revision.embeddings.get(name)) and old.recipe.get("method") == "encode":
        log.info(f"Encoding with {old.recipe['model']['name']}.")
        return reload_encoder(old.recipe["model"])
    model = DEFAULT_ENCODER if _is_english(revision) else MULTILINGUAL_ENCODER
    log.info(f"Encoding with {model}.")
    return load_encoder(model)


def _is_english(revision: Revision) -> bool:
    languages = {source.options.get("language_name", source.options.get("language")) for source in revision.sources}
    return languages <= {"en", None}


def _recipe(revision: Revision, encoder: Encoder | PriorEncoder) -> dict[str, Any]:
    recipe = {"method": "encode", "model": encoder.record()}
    return recipe | (own_text(revision) if any(source.keeps_text for source in revision.sources) else {})


def _words(revision: Revision, queries: list[str], given: list[str]) -> pa.Table:
    """Return the words to encode, with the columns `word` and `key`. `Lion`, `lion` and `lion-n` give one row."""
    session = revision.session.fork()
    session.attach("given_terms", to_table(term=to_texts(given)))
    lists = []
    for priority, query in enumerate([*queries, "FROM given_terms"]):
        keys = session.arrow(compose("FROM lookup_keys", asked=f"SELECT DISTINCT term FROM ({query}) AS listed(term)"))
        session.attach(f"keys_{priority}", keys)
        lists.append(f"SELECT if(pos IS NULL, word, key) AS word, key, {priority} AS priority FROM keys_{priority}")
    spelling = "first(word ORDER BY priority, word <> key, word) AS word"
    listed = f"({' UNION ALL '.join(lists)}) WHERE key <> ''"
    return session.arrow(f"SELECT {spelling}, key FROM {listed} GROUP BY key ORDER BY key")


def _own_words(revision: Revision) -> Iterator[str]:
    """Return SQL queries for the words to encode: the commonest of the tuples, is-a pairs and embeddings, and terms."""

    def read(*files: File) -> str:
        return read_parquet(revision.transaction.checked(files))

    def commonest(words: str, most: int) -> str:
        return f"SELECT word FROM ({words}) GROUP BY word HAVING {WORDLIKE} ORDER BY count(*) DESC, word LIMIT {most}"

    if files := revision.written_tuples():
        tuples = read(*files)
        yield commonest(f"FROM {tuples} WHERE link <> 'isa'", MOST_WORDS)
        yield commonest(f"SELECT unnest([word, context]) AS word FROM {tuples} WHERE link = 'isa'", MOST_ISA_WORDS)
    for embedding in revision.embeddings.values():
        # Other kinds of embedding add no words, and during a build they may still have the words of replaced text.
        if is_plain_training(embedding.recipe) or has_outside_words(embedding.recipe):
            yield f"SELECT word FROM {read(embedding.files['vectors'])} WHERE {WORDLIKE} AND position < {MOST_WORDS}"
    if "terms" in revision.terms:
        yield f"SELECT word FROM {read(revision.terms['terms'])} WHERE is_chosen"
    if "listed" in revision.terms:
        yield f"SELECT term FROM {read(revision.terms['listed'])}"
