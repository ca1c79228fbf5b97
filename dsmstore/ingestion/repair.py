"""`check --rebuild`: deriving everything again from a store's text and tuples."""

from pathlib import Path

from dsmstore.engines.duck import Session
from dsmstore.errors import DamagedStoreError
from dsmstore.ingestion.derivation import Derivation
from dsmstore.ingestion.revision import revising
from dsmstore.storage.damage import check


def rebuild(folder: Path, session: Session) -> None:
    """Rebuild what comes from the text, the spaces and the is-a tables, and check the result."""
    try:
        with revising(folder, session) as revision:
            if any(source.keeps_text for source in revision.sources):
                Derivation(revision).update()
            revision.commit(rebuild=revision.recipes, derive=True)
    except DamagedStoreError:
        check(folder)  # names every damaged file, and not only the first
        raise
    check(folder)
