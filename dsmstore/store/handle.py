"""Which commit of a store an object reads, and what it keeps between calls."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dsmstore.arguments import Pathish

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

    from dsmstore.discovery.evidence import Reader
    from dsmstore.engines.duck import Rows, Session


class Handle:
    _asks_again = True  # whether what is built for one question may serve another
    _readers: dict[tuple[str, str | None], Reader]
    _lock: threading.Lock

    def __init__(
        self,
        path: Pathish,
        space: str = "default",
        threads: int | None = None,
        memory_limit: str | None = None,
        embedding: str | None = None,
    ) -> None:
        self._point_at(path, space, threads, memory_limit, embedding)
        self.refresh()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r}, space={self._space!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        """A store pickles as its path and commit."""
        return {name: value for name, value in vars(self).items() if name not in ("_readers", "_lock", "_process")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._forget()

    def refresh(self) -> None:
        """Move to the store's latest commit. `connection` is a new one from then on."""
        from dsmstore.storage.manifest import read_manifest

        manifest = read_manifest(self._folder)
        manifest.space(self._space)
        if self._embedding is not None:
            manifest.embedding(self._embedding)
        with self._lock:
            self._manifest, self._readers = manifest, {}

    def close(self) -> None:
        """Free what has been read. A later call reads it again."""
        with self._lock:
            while self._readers:
                self._readers.popitem()[1].session.close()

    def _point_at(
        self,
        path: Pathish,
        space: str = "default",
        threads: int | None = None,
        memory_limit: str | None = None,
        embedding: str | None = None,
    ) -> None:
        from dsmstore.formats.files.s3 import location

        self.path = location(path)
        self._folder = self.path.absolute() if isinstance(self.path, Path) else Path(path)
        self._space, self._embedding, self._threads, self._memory_limit = space, embedding, threads, memory_limit
        self._forget()

    def _forget(self) -> None:
        self._readers, self._lock, self._process = {}, threading.Lock(), os.getpid()

    def _session(self, threads: int | None = None, memory_limit: str | None = None) -> Session:
        from dsmstore.engines.duck import Session

        return Session(self._threads if threads is None else threads, memory_limit or self._memory_limit)

    def _reader(self, space: str | None = None, embedding: str | None = None) -> Reader:
        from dsmstore.surface.catalog import open_reader

        names = space or self._space, embedding or self._embedding
        with self._lock:
            if names not in self._readers:
                self._readers[names] = open_reader(self._folder, self._manifest, self._session(), *names)
            return self._readers[names]

    @contextmanager
    def _reading(self, space: str | None = None, embedding: str | None = None) -> Iterator[Reader]:
        from dsmstore.storage.damage import diagnosing

        with diagnosing(self._folder, self._manifest):
            yield self._reader(space, embedding)

    def _result(self, rows: pa.Table | Rows) -> pl.DataFrame:
        import polars as pl

        from dsmstore.engines.duck import Rows

        return rows.frame() if isinstance(rows, Rows) else pl.DataFrame(rows)
