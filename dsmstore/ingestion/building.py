"""The command `build`: it extracts from documents, finds their terms, and brings every embedding up to date."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.errors import DsmError, UsageError
from dsmstore.ingestion.encoding import add_encoded, update_prior
from dsmstore.ingestion.extraction import Extraction
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.ingestion.text_options import ExtractOptions
from dsmstore.ingestion.training import train, train_on_text
from dsmstore.ingestion.vectors import retrofit_vectors, svd_vectors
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


def build(
    folder: Path, session: Session, corpora: Sequence[Any], settings: ExtractOptions, encode: bool = False
) -> None:
    """With no corpora, read again the folders and tables that the store remembers."""
    if encode:
        require_extra()
    extraction = Extraction(session, corpora, replace(settings, find_terms=True), is_build=True)
    with revising(folder, session, create=bool(corpora)) as revision:
        needs_rebuild = revision.needs_rebuild
        derivation = extraction.apply(revision)
        trained = [name for name, embedding in revision.embeddings.items() if is_plain_training(embedding.recipe)]
        names = [name for name in trained if needs_rebuild or out_of_date(revision.draft(), name)]
        # A default embedding that was imported is replaced too, and is kept under another name.
        default = revision.embeddings.get(DEFAULT_EMBEDDING)
        for name in [DEFAULT_EMBEDDING] * (not default or bool(outside_inputs(default.recipe))) + names:
            derivation = train_on_text(revision, derivation, name)
        del derivation  # the commit needs its memory
        update_prior(revision)
        _update_encoded(revision, encode)
        revision.commit(report_stale=False)
    _update_other_embeddings(folder, session)


def _update_encoded(revision: Revision, is_asked: bool) -> None:
    """Encode again what is out of date. A failure, such as a missing model, stops the build only with --encode."""
    recipes = {name: one.recipe for name, one in revision.embeddings.items() if one.recipe["method"] == "encode"}
    for name in dict.fromkeys([*recipes, *[ENCODED] * is_asked]):
        try:
            if "text" not in recipes.get(name, ()) or out_of_date(revision.draft(), name):
                add_encoded(revision, name=name)
        except DsmError as error:
            if is_asked:
                raise
            log.warning(f"Could not update the embedding {name}. {error}")


def _update_other_embeddings(folder: Path, session: Session) -> None:
    """Remake the embeddings that come from a space, the is-a pairs or another embedding.

    They read committed tables, so each takes a commit of its own. Until then it is marked as out of date.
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
