"""S3 as a read-only file system for DuckDB, which then fetches only the byte ranges that a query needs."""

import re
from datetime import UTC, datetime
from io import IOBase
from typing import Any

from fsspec import AbstractFileSystem

from dsmstore.engines.duck import Session
from dsmstore.formats.files.s3 import S3Path

# A store's files never change, so whatever DuckDB has fetched stays good.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def mount(session: Session, folder: S3Path) -> None:
    session.connection.register_filesystem(_Store(folder))
    session.run("SET GLOBAL enable_external_file_cache = true")


class _Store(AbstractFileSystem):  # type: ignore[misc]
    protocol = "s3"
    cachable = False

    def __init__(self, folder: S3Path) -> None:
        super().__init__()
        self._folder = folder

    def glob(self, path: str, **_: Any) -> list[str]:
        """Return the one file that an escaped pattern names. A store's files are always named one by one."""
        exact = self._object(re.sub(r"\[([*?\[])\]", r"\1", path))
        return [str(exact)] if exact.is_file() else []

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self._object(path).stat().st_size}

    def modified(self, path: str) -> datetime:
        return LONG_AGO

    def _open(self, path: str, mode: str = "rb", **_: Any) -> IOBase:
        if mode != "rb":
            raise PermissionError("dsmstore only reads from S3. Write a local file")
        return self._object(path).open()

    def _object(self, path: str) -> S3Path:
        return self._folder.sibling(f"s3://{path.removeprefix('s3://')}")
