"""A folder of Parquet files as one table. A folder such as `link=obj` inside it gives a column, as in Hive."""

import itertools
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.errors import InputError
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.formats.files.streams import reading
from dsmstore.formats.tables.snapshots import BATCH_ROWS, Snapshot

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def from_folder(given: Location, files: list[Location]) -> Snapshot:
    """Read Parquet files as one table. `given` is their folder, or the glob that found them."""

    def tables() -> Iterator[pa.Table]:
        rows, names = 0, None
        for file in files:
            snapshot.files.append((rows, str(file)))
            for table in _read(file, partitions(given, file)):
                names = names or table.column_names
                if sorted(table.column_names) != sorted(names):
                    cause = f"its columns are {', '.join(table.column_names)}, but {files[0]} has {', '.join(names)}"
                    raise InputError(str(file), cause, "Name the files one by one to read each as a table of its own")
                rows += len(table)
                yield table if table.column_names == names else table.select(names)

    snapshot = Snapshot(str(given), str(given.resolve()), tables())
    return snapshot


def partitions(given: Location, file: Location) -> dict[str, str | None]:
    """Return the Hive partitions in a file's path below `given`: `link=obj/a.parquet` gives {"link": "obj"}."""
    above, folders = PurePath(str(given)).parts, PurePath(str(file)).parts[:-1]
    common = next((n for n, pair in enumerate(zip(above, folders, strict=False)) if pair[0] != pair[1]), len(above))
    pairs = (folder.split("=", 1) for folder in folders[common:] if "=" in folder)
    return {unquote(name): None if value == NULL_PARTITION else unquote(value) for name, value in pairs}


def _read(file: Location, constants: dict[str, str | None]) -> Iterator[pa.Table]:
    def whole(table: pa.Table) -> pa.Table:
        for name, value in constants.items():
            if name not in table.column_names:
                table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
        return table

    with reading(str(file)), for_arrow(file) as source:
        yield from map(whole, read_parquet(source)[1])


def read_parquet(source: pa.NativeFile) -> tuple[int, Iterator[pa.Table]]:
    """Return the number of rows, and the rows in batches. The first batch is empty, and only shows the columns."""
    parquet = pq.ParquetFile(source, pre_buffer=False)
    batches = itertools.chain([[]], ([batch] for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False)))
    return parquet.metadata.num_rows, (pa.Table.from_batches(some, parquet.schema_arrow) for some in batches)
