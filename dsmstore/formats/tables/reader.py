"""The one reader of tables: delimited text, JSON Lines, Parquet, Arrow files, workbooks and data frames."""

from os import PathLike
from typing import Any

from dsmstore.errors import unknown_choice
from dsmstore.formats.files.s3 import S3Path, location
from dsmstore.formats.files.streams import TextStream, extension
from dsmstore.formats.tables.columnar import ArrowTable
from dsmstore.formats.tables.layout import DELIMITERS
from dsmstore.formats.tables.table import Shape, Table
from dsmstore.formats.tables.text import TextTable
from dsmstore.formats.tables.workbooks import SheetTable
from dsmstore.resources import Resources

__all__ = ["EXTENSIONS", "Shape", "Table", "open_table"]

FORMATS = (*DELIMITERS, "jsonl", "parquet", "arrow", "xlsx")
EXTENSIONS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "arrow",
    ".arrows": "arrow",
    ".feather": "arrow",
    ".xlsx": "xlsx",
}


def open_table(
    source: Any, shape: Shape, resources: Resources, format: str | None = None, encoding: str | None = None
) -> Table:
    """Open a path, an S3 URL, `-` for standard input, a snapshot, or a polars, pandas or Arrow table."""
    if not isinstance(source, str | PathLike | S3Path):
        return ArrowTable(source, None, resources)
    path = location(source)
    format = format.lower() if format else EXTENSIONS.get(extension(path))
    if format and format not in FORMATS:
        raise unknown_choice("input format", format, FORMATS)
    if format == "xlsx":
        return SheetTable(path, shape, resources)
    if format in ("parquet", "arrow"):
        return ArrowTable(path, format, resources)
    return TextTable(TextStream(path, encoding), shape, format, resources)
