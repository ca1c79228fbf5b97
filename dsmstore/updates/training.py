"""Training an embedding: skip-gram on a corpus, with or without what a taxonomy adds."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.reader import Corpus, read_corpus
from dsmstore.embeddings.hypervec import FLAT, hierarchy_of
from dsmstore.embeddings.sentences import Sentences, tokens_of
from dsmstore.embeddings.settings import METHODS, Settings, choose_settings
from dsmstore.embeddings.skipgram import SkipGram
from dsmstore.embeddings.table import Vectors, look_up
from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import DEFAULT_EMBEDDING
from dsmstore.updates.vectors import new_embedding

if TYPE_CHECKING:
    from dsmstore.embeddings.taxonomy import Taxonomy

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
    **options: Any,
) -> None:
    """`options` are those of `read_corpus`, and the fields of `Settings`."""
    reading = {option: options.pop(option) for option in READING if option in options}
    settings, method = choose_settings(preset, options), method.lower()
    _check(method, corpora, taxonomy)
    # Refining never replaces the vectors that it starts from, unless it is told to.
    name = name or (DEFAULT_EMBEDDING if init is None else "refined" if init == method else method)
    with new_embedding(folder, session, name, create=init is None) as new:
        recipe: dict[str, Any] = {"method": method, "preset": preset and preset.lower()}
        start = known = corpus = None
        if init is not None:
            start, recipe["init"] = new.existing(init)
            if options.get("dimensions") not in (None, width := start.matrix.shape[1]):
                raise UsageError(f"The embedding {init} has {width} dimensions. Leave --dimensions out.")
            settings = choose_settings(preset, options | {"dimensions": width})
        if method != "sgns":
            known = new.taxonomy(taxonomy, reading.get("encoding"))
            recipe["taxonomy"] = known.record
        if corpora:
            corpus = read_corpus(corpora, new.transaction.scratch, session.resources, **reading)
            recipe |= {"corpus": [{"name": part.name, "digest": part.digest} for part in corpus.parts]}
            recipe |= corpus.options | {"language": str(reading.get("language", "en"))}
        sentences = Sentences(new.transaction.scratch())
        _fill(sentences, session, corpus, known if method == "walks" else None, settings)
        vectors = _learn(sentences, session, known if method == "hypervec" else None, start, settings)
        used = {key: value for key, value in asdict(settings).items() if key != "walks" or method == "walks"}
        new.commit(vectors, recipe | used | {"threads": session.resources.threads})


def _check(method: str, corpora: Sequence[Any], taxonomy: Any) -> None:
    if method not in METHODS:
        raise unknown_choice("training method", method, METHODS)
    if not corpora and method != "walks":
        raise UsageError("Give at least one corpus. Only --method walks trains without one.")
    if taxonomy is not None and method == "sgns":
        raise UsageError("Plain skip-gram takes no --taxonomy. Give --method hypervec or --method walks.")


def _fill(
    sentences: Sentences, session: Session, corpus: Corpus | None, walked: "Taxonomy | None", settings: Settings
) -> None:
    """The corpus's sentences, and walks over a taxonomy, whose nodes are the corpus's words where it has them."""
    names, least = to_texts([]), np.zeros(0, np.int64)
    if corpus:
        for tokens in session.resources.map(lambda stored: tokens_of(*corpus.batch(stored)), corpus.stored()):
            sentences.add(tokens)
        listed = to_numpy(pc.is_in(corpus.words, corpus.lexicon.entries.take(to_arrow(corpus.lexicon.of_term))))
        names, least = corpus.words, np.where(listed, 1, settings.min_count)
    if walked:
        from dsmstore.embeddings.taxonomy import random_walks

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


def _learn(
    sentences: Sentences, session: Session, known: "Taxonomy | None", start: Vectors | None, settings: Settings
) -> Vectors:
    words, resources, hierarchy = sentences.words, session.resources, FLAT
    if known:
        hierarchy = hierarchy_of(sentences, known.among(session, words), settings.window, resources)
    model = SkipGram(sentences, settings, resources)
    if start is None:
        model.train(hierarchy)
        return Vectors(words, model.vectors, to_arrow(sentences.counts))
    rows = look_up(session, words, start.words)
    if not (rows >= 0).any():
        raise UsageError("--init has a vector for none of the words to train. Check the language and the spelling.")
    log.info(f"{int((rows >= 0).sum()):,} of those words start from a vector of --init.")
    model.vectors[rows >= 0] = start.matrix[rows[rows >= 0]]
    model.fit_contexts()
    model.train(hierarchy)
    return _with_the_rest(Vectors(words, model.vectors, to_arrow(sentences.counts)), start, rows)


def _with_the_rest(trained: Vectors, start: Vectors, rows: Array) -> Vectors:
    """Words that only the starting embedding has keep their vectors."""
    assert trained.frequencies is not None
    rest = np.setdiff1d(np.arange(len(start.words)), rows)
    return Vectors(
        pa.concat_arrays([trained.words, start.words.take(to_arrow(rest)).cast(trained.words.type)]),
        np.concatenate([trained.matrix, start.matrix[rest]]),
        pa.concat_arrays([trained.frequencies, pa.nulls(len(rest), pa.int64())]),
    )
