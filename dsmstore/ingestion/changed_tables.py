"""Updating a table's documents row by row, by the rules that hold for the files of a folder."""

import hashlib

from dsmstore.engines.duck import read_parquet
from dsmstore.errors import InputError
from dsmstore.ingestion.cutting import cut_source, relist_source
from dsmstore.ingestion.inventory import Entry, Held, Inventory
from dsmstore.ingestion.revision import Revision
from dsmstore.ingestion.source_changes import CHANGED_CURE, Mode
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.manifest import Source


def update_rows(revision: Revision, path: str, table: Source, mode: Mode) -> bool:
    """Add a table again after it has changed, as a new source. Return False if it has no new rows.

    Unchanged rows move to the new source, so that the older sources keep only the rows that the table no longer has.
    """
    inventory = Inventory(revision)
    now = _hashes(revision, table, 0)
    earlier = {
        held: _hashes(revision, inventory.sources[held.source], held.entry.file) for held in inventory.by_path[path]
    }
    same = {name for rows in earlier.values() for name, text in rows.items() if now.get(name) == text}
    changed = sorted({name for rows in earlier.values() for name in rows.keys() & now.keys()} - same)
    added = sorted(now.keys() - same - set(changed))
    gone = sorted(
        {name for held, rows in earlier.items() if not held.entry.is_kept for name in rows.keys() - now.keys()}
    )
    if changed and mode is Mode.ADD:
        cause = f"the text of {counted(len(changed), 'row')} has changed since the store took it in: {listed(changed)}"
        raise InputError(table.name, cause, CHANGED_CURE)
    if gone and added and mode is Mode.ADD:
        cause = f"it has new rows ({listed(added, most=3)}), and others are gone ({listed(gone, most=3)})"
        raise InputError(table.name, cause, "To keep what is gone, give --append. To drop it, give --sync")
    if not added and not changed:
        cure = f" It keeps {counted(len(gone), 'row')} that the table has lost, until you give --sync." if gone else ""
        log.info(f"The store already has every row of {table.name}: nothing to add.{cure}")
        return False
    for held, rows in earlier.items():
        moving = {name for name, text in rows.items() if now.get(name) == text}
        _cut_rows(revision, held, moving, is_all=len(moving) == len(rows))
    revision.sources.append(table)
    log.info(f"Added {counted(len(added) + len(changed), 'row')} of {table.name}.")
    return True


def as_partial(entry: Entry) -> Entry:
    """Mark a file as only partly held by the store, by giving its entry a digest that no real file can have."""
    return entry._replace(digest=hashlib.sha256(f"part of {entry.digest}".encode()).hexdigest())


def _cut_rows(revision: Revision, held: Held, names: set[str], is_all: bool) -> None:
    """Remove the named rows from the source that holds an older version of a table. `is_all`: no row is left."""
    inventory = Inventory(revision)  # an earlier cut may have renumbered the sources
    number = next(one.source for one in inventory.by_path[held.entry.path] if one.entry == held.entry)
    others = [entry for entry in inventory.entries[number] if entry != held.entry]
    source, kept = inventory.sources[number], held.entry._replace(is_kept=True)
    if is_all:
        cut_source(revision, source, others)
    elif names:
        cut_source(revision, source, sorted([*others, as_partial(kept)]), names)
    else:
        relist_source(revision, source, sorted([*others, kept]))


def _hashes(revision: Revision, source: Source, file: int) -> dict[str, int]:
    """Hash each row's text without its spaces, so that it does not matter how its sentences were split."""
    text = read_parquet(revision.transaction.checked([source.files["text"]]))
    joined = r"regexp_replace(string_agg(sentence, '' ORDER BY position, sentence), '\s', '', 'g')"
    query = f"SELECT document, hash({joined}) FROM {text} WHERE file = {file:d} GROUP BY document"
    return dict(revision.session.fork().fetch(query))
