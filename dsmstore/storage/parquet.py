"""Writing a table of the store, and reading one a row group at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.reporting import task
from dsmstore.storage.manifest import File
from dsmstore.storage.transaction import Transaction

ONE_PAGE = {"data_page_size": 2**31 - 1, "max_rows_per_page": 2**31 - 1}


class TableWriter:
    """Writes one table to a scratch file. `seal` then returns its entry for the manifest.

    Columns that are not in `encodings` are dictionary-encoded. A `zstd` level makes the file smaller and slower to
    write. Statistics are kept for the first column, so sort by it to let filters skip pages. `uncompressed` columns get
    one page for each row group, so that their values can be read straight from the file.
    """

    def __init__(
        self,
        transaction: Transaction,
        role: str,
        schema: pa.Schema,
        encodings: Mapping[str, str],
        zstd: int = 0,
        uncompressed: Collection[str] = (),
    ) -> None:
        self._transaction, self._role, self._path, self.rows = transaction, role, transaction.scratch(), 0
        self._writer = pq.ParquetWriter(
            str(self._path.absolute()),
            schema,
            compression="zstd" if zstd else {name: "none" if name in uncompressed else "lz4" for name in schema.names},
            compression_level=zstd or None,
            use_dictionary=[name for name in schema.names if name not in encodings],
            column_encoding=encodings or None,
            write_statistics=schema.names[:1],
            write_page_index=not zstd,
            store_schema=False,
            **(ONE_PAGE if uncompressed else {}),
        )
        transaction.open_files.callback(self._writer.close)

    def add(self, row_group: pa.Table) -> None:
        if len(row_group):
            self._writer.write_table(row_group, row_group_size=len(row_group))
            self.rows += len(row_group)

    def seal(self) -> File:
        self._writer.close()
        return self._transaction.seal(self._path, self._role, self.rows)


def write_table(
    transaction: Transaction,
    role: str,
    schema: pa.Schema,
    row_groups: Iterable[pa.Table],
    encodings: Mapping[str, str],
    expected_rows: int | None = None,
    uncompressed: Collection[str] = (),
) -> File:
    writer = TableWriter(transaction, role, schema, encodings, uncompressed=uncompressed)
    with task(f"Writing {role}", expected_rows) as advance:
        for group in row_groups:
            writer.add(group)
            advance(len(group))
        return writer.seal()


def write_plain(transaction: Transaction, role: str, table: pa.Table, group_rows: int) -> File:
    """Write a table that is in memory, without dictionaries, in row groups of `group_rows`."""
    groups = (table.slice(start, group_rows) for start in range(0, len(table), group_rows))
    return write_table(transaction, role, table.schema, groups, dict.fromkeys(table.column_names, "PLAIN"))


def row_groups(path: Location) -> Iterator[pa.Table]:
    with pq.ParquetFile(for_arrow(path), pre_buffer=False) as parquet:
        for group in range(parquet.num_row_groups):
            yield parquet.read_row_group(group, use_threads=False)
