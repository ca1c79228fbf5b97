"""From documents to a store that is ready for every question, in one commit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmstore.engines.duck import Session
from dsmstore.ingestion.encoding import add_encoded
from dsmstore.ingestion.extraction import Extraction
from dsmstore.ingestion.revision import revising
from dsmstore.ingestion.text_options import Settings
from dsmstore.ingestion.training import train_on_text
from dsmstore.models.embeddings.encoder import require_extra
from dsmstore.models.embeddings.settings import Settings as Training

TINY_CORPUS = 1000  # sentences. Below this, hardly any would have the uses that `train` asks for.


def build(folder: Path, session: Session, corpora: Sequence[Any], settings: Settings, encode: bool = False) -> None:
    if encode:
        require_extra()
    extraction = Extraction(session, corpora, replace(settings, find_terms=True))
    with revising(folder, session, create=bool(corpora)) as revision:
        derivation = extraction.apply(revision)
        is_tiny = sum(source.rows for source in revision.sources if source.keeps_text) < TINY_CORPUS
        train_on_text(revision, derivation, Training(min_count=1) if is_tiny else Training())
        del derivation  # the commit needs its memory
        if encode:
            add_encoded(revision)
        revision.commit()
