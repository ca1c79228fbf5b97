"""Reading a table of the store whole."""

import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.formats.files.s3 import Location, for_arrow


def read_table(path: Location, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(for_arrow(path), pre_buffer=False) as file:
        return file.read(columns).combine_chunks()
