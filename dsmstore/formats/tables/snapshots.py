"""The current rows of a database table, a query or a Parquet folder, as a stream of Arrow tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

BATCH_ROWS = 1 << 14  # few, since nothing tells how wide they are until they are read


@dataclass(frozen=True)
class Snapshot:
    """A stream of rows, and where it comes from. `name` and `place` hold no password, so a store can record them."""

    name: str
    place: str  # the same whenever the same thing is read, whatever it holds by then
    tables: Iterator[pa.Table]  # at least one, which may be empty
    files: list[tuple[int, str]] = field(default_factory=list)  # each file so far, after the number of rows before it
    table: str | None = None  # of a database, with its schema
    part: str = ""  # of a database file: what follows its path in the name and the place
