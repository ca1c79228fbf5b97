"""Delta, Iceberg and Hudi tables, whose Parquet files also hold the rows that were deleted or replaced."""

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
    """Refuse a folder that is such a table, and a folder or file inside one."""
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
