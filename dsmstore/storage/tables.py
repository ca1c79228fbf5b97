"""Reading a table of the store whole."""

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.formats.files.s3 import Location, for_arrow


def read_table(path: Location, columns: list[str] | None = None) -> pa.Table:
    """Read one column at a time, since the reader's buffers take several times the size of what they read."""
    with pq.ParquetFile(for_arrow(path), pre_buffer=False) as file:
        names = columns or file.schema_arrow.names
        return pa.Table.from_arrays([file.read([name], False).combine_chunks().column(0) for name in names], names)
