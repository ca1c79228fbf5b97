"""Training an embedding by skip-gram on a corpus, optionally guided by a taxonomy."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.extraction.reader import Corpus
from dsmstore.extraction.tokenised import Stored
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.ingestion.derivation import Derivation
from dsmstore.ingestion.outside_text import read_corpus
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.vectors import NewEmbedding, new_embedding, own_text
from dsmstore.models.embeddings.hypervec import FLAT, hierarchy_of
from dsmstore.models.embeddings.sentences import Sentences, tokens_of
from dsmstore.models.embeddings.settings import METHODS, Settings, choose_settings
from dsmstore.models.embeddings.skipgram import SkipGram, threads_for
from dsmstore.models.embeddings.table import Vectors, look_up
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import DEFAULT_EMBEDDING, read_manifest
from dsmstore.storage.sorting.vocabulary import Vocabulary

if TYPE_CHECKING:
    from dsmstore.models.embeddings.taxonomy import Taxonomy

BYTES_PER_WORD = 1000  # memory for a word's spellings and the rarer words, beside its vectors
TINY_CORPUS = 1000  # sentences. In a smaller text, hardly any word would reach the usual --min-count
READING = ("terms", "language", "keep_case", "keep_plurals", "input_format", "text_column", "encoding")


def train(
    folder: Path,
    session: Session,
    corpora: Sequence[Any],
    *,
    name: str | None = None,
    preset: str | None = None,
    method: str = "sgns",
    taxonomy: Any = None,
    init: str | None = None,
    replace: bool = False,
    **options: Any,
) -> None:
    """`options` are those of `read_corpus`, and the fields of `Settings`. With no corpora it reads the store's text.

    A setting that is left out is as it was for the embedding of this name, unless a `preset` is given.
    """
    reading = {option: options.pop(option) for option in READING if option in options}
    method = method.lower()
    choose_settings(preset, options)
    chosen = {
        key: value for key, value in (options | {"preset": preset and preset.lower()}).items() if value is not None
    }
    chosen = {key: value.item() if isinstance(value, np.generic) else value for key, value in chosen.items()}
    _check(method, taxonomy)
    # With --init, choose a name that does not overwrite the starting embedding.
    name = name or (DEFAULT_EMBEDDING if init is None else "refined" if init == method else method)
    is_own = not corpora and method != "walks"
    if is_own:
        _check_own_text(folder, reading)
    with new_embedding(folder, session, name, init is None, replace) as new:
        old = new.revision.embeddings.get(name)
        is_as_before = old and old.recipe["method"] == method and not preset and ("init" in old.recipe) == bool(init)
        new.settings = (old.settings if old and is_as_before else {}) | chosen
        options = dict(new.settings)
        preset = options.pop("preset", None if method == "sgns" else "topical")
        settings = choose_settings(preset, options)
        recipe: dict[str, Any] = {"method": method, "preset": preset}
        start = known = None
        if init is not None:
            start, recipe["init"] = new.existing(init)
            if chosen.get("dimensions") not in (None, width := start.matrix.shape[1]):
                raise UsageError(f"The embedding {init} has {width} dimensions. Leave --dimensions out.")
            settings = choose_settings(preset, options | {"dimensions": width})
        if method != "sgns":
            known = new.taxonomy(taxonomy, reading.get("encoding"))
            recipe["taxonomy"] = new.record(known)
        texts: list[Corpus] = []
        if is_own:
            texts, recipe = Derivation(new.revision).corpora(), recipe | own_text(new.revision)
        elif corpora:
            corpus, record = read_corpus(corpora, new.transaction.scratch, session.resources, **reading)
            texts, recipe = [corpus], recipe | record
        _train(new, texts, settings, recipe, known, start)
        new.revision.commit()


def train_on_text(revision: Revision, derivation: Derivation | None, name: str) -> Derivation:
    """Train an embedding on a revision's text, with the settings that it had before. The caller commits."""
    old = revision.embeddings.get(name)
    chosen = old.settings if old and old.recipe["method"] == "sgns" else {}
    is_tiny = sum(source.rows for source in revision.sources if source.keeps_text) < TINY_CORPUS
    options: dict[str, Any] = ({"min_count": 1} if is_tiny else {}) | chosen
    settings = choose_settings(preset := options.pop("preset", None), options)
    derivation, recipe = derivation or Derivation(revision), {"method": "sgns", "preset": preset} | own_text(revision)
    _train(NewEmbedding(revision, name, settings=chosen), derivation.corpora(), settings, recipe)
    return derivation


def _check(method: str, taxonomy: Any) -> None:
    if method not in METHODS:
        raise unknown_choice("training method", method, METHODS)
    if taxonomy is not None and method == "sgns":
        raise UsageError("Plain skip-gram takes no --taxonomy. Give --method hypervec or --method walks.")


def _check_own_text(folder: Path, reading: dict[str, Any]) -> None:
    sources = [source for source in read_manifest(folder).sources if source.is_corpus] if folder.exists() else []
    if not any(source.keeps_text for source in sources):
        raise UsageError("Give at least one corpus: the store holds no text. Only --method walks trains without any.")
    chosen = [reading.get("terms") is not None, reading.get("language", "en") != "en"]
    if any(chosen) or any(map(reading.get, ("keep_case", "keep_plurals", "input_format", "text_column"))):
        raise UsageError("The store's text is read with its own terms, languages and case. `extract` changes those.")
    if fixed := [source.name for source in sources if not source.keeps_text]:
        log.warning(f"The store does not have the text of {listed(fixed)}, so that is left out.")


def _train(
    new: NewEmbedding,
    corpora: Sequence[Corpus],
    settings: Settings,
    recipe: dict[str, Any],
    known: "Taxonomy | None" = None,
    start: Vectors | None = None,
) -> None:
    sentences, session, method = Sentences(new.transaction.scratch()), new.session, recipe["method"]
    _fill(sentences, session, corpora, known if method == "walks" else None, settings)
    if start is None:
        settings = settings.for_corpus(int(sentences.counts.sum()))
    else:  # centre the new vectors only if the starting ones were centred
        settings = dataclasses.replace(settings, centred=settings.centred and bool(recipe["init"].get("centred")))
    vectors = _learn(sentences, session, known if method == "hypervec" else None, start, settings)
    unused = ("least_tokens",) if method == "walks" else ("least_tokens", "walks")
    used = {key: value for key, value in dataclasses.asdict(settings).items() if key not in unused}
    new.add(vectors, recipe | used | {"threads": threads_for(sentences, session.resources)})


def _fill(
    sentences: Sentences, session: Session, corpora: Sequence[Corpus], walked: "Taxonomy | None", settings: Settings
) -> None:
    """Add the training sentences to `sentences`: those of the corpora, and random walks over the taxonomy `walked`."""
    vocabulary = Vocabulary()
    numbers = vocabulary.add([corpus.words for corpus in corpora])
    names, least = vocabulary.texts, np.full(len(vocabulary.texts), settings.min_count)
    for corpus, ids in zip(corpora, numbers, strict=True):
        for tokens in session.resources.map(partial(_tokens, corpus, ids), corpus.stored()):
            sentences.add(tokens)
        listed = corpus.word_forms.entries.take(to_arrow(corpus.word_forms.of_term))
        least[to_numpy(pc.is_in(names, listed))] = 1
    if walked:
        from dsmstore.models.embeddings.taxonomy import random_walks

        ids = look_up(session, walked.nodes, names).copy()
        names = pa.concat_arrays([names, walked.nodes.filter(to_arrow(ids < 0)).cast(names.type)])
        ids[ids < 0] = np.arange(len(least), len(names))
        least = np.append(least, np.ones(len(names) - len(least), np.int64))
        for tokens in random_walks(ids[walked.pairs], settings.walks, settings.seed):
            sentences.add(tokens)
    sentences.choose_words(names, least, settings.max_words)
    if len(sentences.words) < 2:
        raise UsageError(f"Fewer than two words occur {counted(settings.min_count, 'time')}. Lower --min-count.")
    log.info(f"Training on {counted(int(sentences.counts.sum()), 'token')} of {counted(len(sentences.words), 'word')}.")


def _tokens(corpus: Corpus, ids: Array, stored: Stored) -> Array:
    """Return a passage's tokens for training. `ids` maps the corpus's words to the vocabulary of all languages."""
    batch = corpus.batch(stored)
    return tokens_of(ids.take(batch.ids), batch.starts, ids.take(batch.nested_ids), batch.nested_at)


def _learn(
    sentences: Sentences, session: Session, known: "Taxonomy | None", start: Vectors | None, settings: Settings
) -> Vectors:
    words, resources, hierarchy = sentences.words, session.resources, FLAT
    # Each word has a vector and a context vector. Those of `start` are copied once.
    held = len(words) + (0 if start is None else len(start.words))
    job = f"Training {len(words):,} words (--max-words) of {settings.dimensions:,} dimensions"
    resources.require(held * (8 * settings.dimensions + BYTES_PER_WORD), job)
    pa.default_memory_pool().release_unused()  # what reading the text has freed
    if known:
        hierarchy = hierarchy_of(sentences, known.among(session, words), settings.window, resources)
    # Skip-gram uses a direction that all vectors share to say that most pairs are unlikely. Starting vectors may have
    # none, as after centring. A bias term takes that role, so that training does not distort them to make one.
    model = SkipGram(sentences, settings, resources, has_bias=start is not None)
    if start is not None:
        places = look_up(session, words, start.words)
        if not (is_given := places >= 0).any():
            raise UsageError("--init has a vector for none of the words to train. Check the language and the spelling.")
        log.info(f"{int(is_given.sum()):,} of those words start from a vector of --init.")
        model.vectors[is_given] = start.matrix[places[is_given]]
        model.fit_contexts()
    model.train(hierarchy)
    if settings.centred:
        model.centre()
    trained = Vectors(words, model.vectors, to_arrow(sentences.counts))
    del model  # and its context vectors
    return trained if start is None else _with_the_rest(trained, start, places)


def _with_the_rest(trained: Vectors, start: Vectors, places: Array) -> Vectors:
    """Add the words that only the starting embedding has, with their vectors unchanged."""
    assert trained.frequencies is not None
    rest = np.setdiff1d(np.arange(len(start.words)), places)
    matrix = start.matrix[np.append(places, rest)]
    matrix[: len(places)] = trained.matrix
    return Vectors(
        pa.concat_arrays([trained.words, start.words.take(to_arrow(rest)).cast(trained.words.type)]),
        matrix,
        pa.concat_arrays([trained.frequencies, pa.nulls(len(rest), pa.int64())]),
    )
