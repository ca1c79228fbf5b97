"""Resolves the arguments of `ingest` to files, Parquet folders, database tables and tables in memory."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.engines.postgres import is_postgres
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.files.s3 import Location, S3Path, location
from dsmstore.formats.files.streams import expand, extension
from dsmstore.formats.tables.databases import DUCKDB_EXTENSIONS, from_duckdb, from_postgres
from dsmstore.formats.tables.datasets import from_folder, partitions
from dsmstore.formats.tables.reader import EXTENSIONS
from dsmstore.formats.tables.versioned import refuse_versioned
from dsmstore.resources import Resources

Origin = AbstractContextManager[Any]  # connects when it is entered, and gives what `open_table` takes


def origins(
    inputs: Sequence[Any], format: str | None, table: str | None, query: str | None, resources: Resources
) -> Iterator[Origin]:
    """Yield a context manager for each source. Entering it connects, and gives what `open_table` takes."""
    from_database = table is not None or query is not None
    if table is not None and query is not None:
        raise UsageError("Give either --table or --query.")
    for given in inputs:
        path = location(given) if isinstance(given, str | PathLike) and not is_postgres(given) else None
        if is_postgres(given):
            yield from_postgres(given, table, query)
        elif isinstance(path, Path) and (from_database or (not format and path.suffix.lower() in DUCKDB_EXTENSIONS)):
            yield from_duckdb(path, table, query, resources)
        elif from_database:
            raise UsageError("--table and --query are for a local DuckDB file or a postgresql:// URL.")
        else:
            yield from map(nullcontext, [given] if path is None else _files(path, format))


def _files(given: Location, format: str | None) -> list[Any]:
    files: list[Location] = [*(_objects(given) if isinstance(given, S3Path) else expand([given]))]
    folders = {file.parent for file in files if isinstance(file, Path) and EXTENSIONS.get(extension(file)) == "parquet"}
    for place in sorted(folders) if isinstance(given, Path) else [given]:
        refuse_versioned(place)
    is_parquet = all((format or EXTENSIONS.get(extension(file), "")).lower() == "parquet" for file in files)
    is_folder = files != [given] if isinstance(given, S3Path) else given.is_dir()
    partitioned = [file for file in files if partitions(given, file)]
    if is_parquet and (is_folder or partitioned):
        return [from_folder(given, files)]
    if any(EXTENSIONS.get(extension(file)) == "parquet" for file in partitioned):
        other = next(file for file in files if EXTENSIONS.get(extension(file)) != "parquet")
        raise InputError(str(other), "it is inside a partitioned Parquet table, and is not Parquet", "Move it away")
    return files


def _objects(given: S3Path) -> list[S3Path]:
    """List the files at an S3 URL. Names that start with . or _, such as Spark's _SUCCESS, are left out."""
    if given.is_file():
        return [given]
    depth = len(given.key.parts)
    found = [one for one in given.objects() if not any(part[0] in "._" for part in one.key.parts[depth:])]
    if not found:
        raise InputError(str(given), "there is no such object or folder", "Check the URL")
    return found
