"""The log of decisions: each one as the reviewer wrote it, in order, with its time."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa

from dsmstore.formats.files.s3 import Location
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import File, Manifest
from dsmstore.storage.parquet import write_table
from dsmstore.storage.tables import read_table
from dsmstore.storage.transaction import Transaction

OF_PAIRS = ("accept", "reject", "same", "different")  # their value is a second term


class Entry(NamedTuple):
    """One decision, such as ("lion", "cat", "accept"), ("wal", "WAL", "rename") or ("foo", "", "drop")."""

    term: str
    value: str  # the parent, the synonym, the new name or the definition. It is empty for add and drop
    decision: str  # accept, reject, same, different, add, drop, rename, define or undo
    action: int = 0  # entries that were recorded together share this number. It starts at 1, and is never reused
    time: datetime | None = None  # in UTC
    undoes: Sequence[int] = ()  # for an undo, the positions in the log of the entries that it takes back
    proposed: str | None = None  # for an acceptance in a sheet, the parent that its row proposed ("" for none)

    @property
    def labels(self) -> tuple[str, ...]:
        """Return the one or two terms that this decision is about."""
        return (self.term, self.value) if self.value and self.decision != "define" else (self.term,)


TYPES = {"action": pa.int64(), "time": pa.timestamp("us"), "undoes": pa.list_(pa.int64())}
SCHEMA = pa.schema((name, TYPES.get(name, pa.string())) for name in Entry._fields)


def read_log(folder: Location, manifest: Manifest) -> list[Entry]:
    if manifest.decisions is None:
        return []
    table = read_table(locate(folder, manifest.decisions), SCHEMA.names)
    return list(map(Entry, *(column.to_pylist() for column in table.columns)))


def write_log(transaction: Transaction, entries: Sequence[Entry]) -> File:
    """Return the file for `Manifest.decisions`. No other table is derived from it, so nothing needs rebuilding."""
    table = pa.table([[entry[at] for entry in entries] for at in range(len(SCHEMA))], schema=SCHEMA)
    return write_table(transaction, "decisions", SCHEMA, [table], {})
