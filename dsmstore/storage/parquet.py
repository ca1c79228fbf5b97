"""Writing a table of the store."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.reporting import task
from dsmstore.storage.manifest import File
from dsmstore.storage.transaction import Transaction


def write_table(
    transaction: Transaction,
    role: str,
    schema: pa.Schema,
    row_groups: Iterable[pa.Table],
    encodings: Mapping[str, str],
    expected_rows: int | None = None,
) -> File:
    """Write rows that are sorted by their first column. Columns not in `encodings` get a dictionary.

    The first column's statistics and page index let a filter on it skip to the right pages.
    """
    path, rows = transaction.scratch(), 0
    with (
        pq.ParquetWriter(
            str(path.absolute()),
            schema,
            compression="lz4",
            use_dictionary=[name for name in schema.names if name not in encodings],
            column_encoding=encodings or None,
            write_statistics=schema.names[:1],
            write_page_index=True,
            store_schema=False,
        ) as writer,
        task(f"Writing {role}", expected_rows) as advance,
    ):
        for group in row_groups:
            if len(group):
                writer.write_table(group, row_group_size=len(group))
                rows += len(group)
                advance(len(group))
    return transaction.seal(path, role, rows)
