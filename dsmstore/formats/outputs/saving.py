"""A query's rows as a file of any format."""

from pathlib import Path
from typing import TYPE_CHECKING

from dsmstore.formats.files.destination import replacing, write_text
from dsmstore.formats.outputs.rows import text_blocks, write_parquet
from dsmstore.formats.outputs.terminal import table_blocks
from dsmstore.formats.outputs.workbook import write_workbook

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BINARY_WRITERS = {"parquet": write_parquet, "xlsx": write_workbook}


def save_rows(connection: "DuckDBPyConnection", query: str, path: Path, format: str) -> None:
    """`format` is what `choose_format` gives. The file appears whole or not at all."""
    if format in BINARY_WRITERS:
        with replacing(path) as draft:
            BINARY_WRITERS[format](connection, query, draft)
    else:
        write_text(
            path, table_blocks(connection, query) if format == "table" else text_blocks(connection, query, format)
        )
