"""Making again all that a store derives from its tuples."""

from pathlib import Path

from dsmstore.engines.duck import Session
from dsmstore.errors import DamagedStoreError
from dsmstore.storage.damage import check
from dsmstore.updates.revision import revising


def rebuild(folder: Path, session: Session) -> None:
    """Rebuild the spaces and the is-a tables, and check the result."""
    try:
        with revising(folder, session) as revision:
            revision.commit(rebuild=revision.recipes, derive=True)
    except DamagedStoreError:
        check(folder)  # names every damaged file, and not only the first
        raise
    check(folder)
