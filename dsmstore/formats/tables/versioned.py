"""Refuses Delta, Iceberg and Hudi tables. Their Parquet files also hold deleted rows, which would be counted."""

from pathlib import Path

from dsmstore.errors import InputError
from dsmstore.formats.files.s3 import Location

# What marks each kind's folder, and the library that reads it.
KINDS = {
    "_delta_log/*": ("a Delta", "deltalake"),
    "metadata/*.metadata.json": ("an Iceberg", "pyiceberg"),
    ".hoodie/*": ("a Hudi", "Spark"),
}


def refuse_versioned(given: Location) -> None:
    """Raise an error if a path is a Delta, Iceberg or Hudi table, or lies inside one."""
    for marker, (kind, library) in KINDS.items():
        if isinstance(given, Path):
            path = given.resolve()
            is_inside = any(next(folder.glob(marker), None) for folder in (path, *path.parents))
        else:
            is_inside = not given.is_file() and any(one.key.match(marker) for one in given.objects())
        if is_inside:
            cause = f"it belongs to {kind} table, whose files also hold its deleted rows"
            cure = f"Read the table with {library}, and save it as plain Parquet or pass it to dsmstore in Python"
            raise InputError(str(given), cause, cure)
