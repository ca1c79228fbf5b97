"""From documents to a store that is ready for every question."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.errors import DsmError, UsageError
from dsmstore.ingestion.encoding import add_encoded, update_prior
from dsmstore.ingestion.extraction import Extraction
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.text_options import Settings
from dsmstore.ingestion.training import train, train_on_text
from dsmstore.ingestion.vectors import own_text, retrofit_vectors, svd_vectors
from dsmstore.models.embeddings.encoder import require_extra
from dsmstore.models.embeddings.settings import ENCODED, METHODS
from dsmstore.reporting import log
from dsmstore.storage.manifest import DEFAULT_EMBEDDING, read_manifest
from dsmstore.storage.staleness import (
    is_plain_training,
    needs_outside_files,
    out_of_date,
    outside_inputs,
    stale_warning,
)


def build(folder: Path, session: Session, corpora: Sequence[Any], settings: Settings, encode: bool = False) -> None:
    """With no corpora, read again the folders and tables that the store remembers."""
    if encode:
        require_extra()
    extraction = Extraction(session, corpora, replace(settings, find_terms=True), is_build=True)
    with revising(folder, session, create=bool(corpora)) as revision:
        is_old = revision.needs_rebuild
        derivation = extraction.apply(revision)
        trained = [name for name, embedding in revision.embeddings.items() if is_plain_training(embedding.recipe)]
        # Imported vectors make way, and are kept under another name. Any other method that the user chose stays.
        default = revision.embeddings.get(DEFAULT_EMBEDDING)
        needs_default = not default or bool(outside_inputs(default.recipe))
        for name in [DEFAULT_EMBEDDING] * needs_default + trained:
            if is_old or name not in trained or _is_stale(revision, name):
                derivation = train_on_text(revision, derivation, name)
        del derivation  # the commit needs its memory
        update_prior(revision)
        encoded = [name for name, embedding in revision.embeddings.items() if embedding.recipe["method"] == "encode"]
        for name in dict.fromkeys([*encoded, *[ENCODED] * encode]):
            if name not in encoded or _is_stale(revision, name) or _was_stale(revision, name):
                _encode(revision, name, is_asked=encode)
        revision.commit(report_stale=False)
    _update_other_embeddings(folder, session)


def _is_stale(revision: Revision, name: str) -> bool:
    """Say whether an embedding was made from other text than the revision has."""
    return bool(revision.embeddings[name].recipe.get("text") != own_text(revision)["text"])


def _was_stale(revision: Revision, name: str) -> bool:
    """Say whether an embedding was out of date before this build, for example because tuples had been ingested."""
    before = revision.transaction.manifest
    return name in before.embeddings and out_of_date(before, name) is not None


def _encode(revision: Revision, name: str, is_asked: bool) -> None:
    """An embedding that cannot be encoded again, say because its model is gone, does not stop a routine build."""
    try:
        add_encoded(revision, name=name)
    except DsmError as error:
        if is_asked:
            raise
        log.warning(f"Could not update the embedding {name}. {error}")


def _update_other_embeddings(folder: Path, session: Session) -> None:
    """Remake the embeddings that come from a space, the is-a pairs or another embedding.

    They read committed tables, so each takes a commit of its own. Until then it says that it is out of date.
    """
    for name, embedding in (manifest := read_manifest(folder)).embeddings.items():
        recipe, start = embedding.recipe, embedding.recipe.get("init", {}).get("name")
        if not out_of_date(manifest, name):
            continue
        try:
            if recipe["method"] == "svd":
                svd_vectors(folder, session, name, recipe["space"]["name"], **embedding.settings)
            elif needs_outside_files(recipe) or start == name or recipe["method"] not in ("retrofit", *METHODS):
                log.warning(stale_warning(folder, manifest, name))
            elif recipe["method"] == "retrofit":
                retrofit_vectors(folder, session, None, start, name)
            else:
                train(folder, session, (), name=name, method=recipe["method"], init=start)
        except UsageError as error:
            log.warning(f"Could not update the embedding {name}. {error}")
