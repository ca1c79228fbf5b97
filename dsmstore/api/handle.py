"""The base of `Store`: which commit it reads, and the readers that it keeps open between calls."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dsmstore.arguments import Pathish

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

    from dsmstore.catalog.catalog import Catalog
    from dsmstore.discovery.backgrounds import Background
    from dsmstore.discovery.reader import Reader
    from dsmstore.engines.duck import Rows, Session


class _Open:
    """The readers of one commit that this process has open. As a context manager, it counts the running queries."""

    def __init__(self) -> None:
        self.readers: dict[tuple[str, str | None], Reader] = {}
        self.catalogs: dict[Reader, Catalog] = {}
        self.backgrounds: dict[str, Handle] = {}
        self.lock, self.process = threading.Condition(), os.getpid()
        self.questions = 0  # how many are running now

    def __enter__(self) -> Self:
        with self.lock:
            self.questions += 1
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.questions -= 1
            self.lock.notify_all()


class Handle:
    _asks_again = True  # whether indexes should be kept in memory for later calls
    _open: _Open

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
        return vars(self) | {"_open": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _open=_Open())

    def refresh(self) -> None:
        """Move to the store's latest commit. `connection` is a new one from then on."""
        from dsmstore.storage.manifest import read_manifest

        manifest = read_manifest(self._folder)
        manifest.space(self._space)
        if self._embedding is not None:
            manifest.embedding(self._embedding)
        with self._held().lock:
            self._manifest, self._open = manifest, _Open()

    def close(self) -> None:
        """Wait for the queries of other threads, and free the memory. The store can still be used afterwards."""
        with (held := self._held()).lock:
            self._open = _Open()
            held.lock.wait_for(lambda: not held.questions)
        for catalog in held.catalogs.values():
            catalog.session.close()
        for reader in held.readers.values():
            reader.close()
        for background in held.backgrounds.values():
            background.close()

    def _point_at(
        self, path: Pathish, space: str, threads: int | None, memory_limit: str | None, embedding: str | None
    ) -> None:
        """Set up the object without reading the store, which need not exist yet."""
        from dsmstore.formats.files.s3 import location

        self.path = location(path)
        self._given = Path(path)
        self._working_folder = str(Path.cwd()) if isinstance(self.path, Path) and not self.path.is_absolute() else ""
        self._space, self._embedding, self._threads, self._memory_limit = space, embedding, threads, memory_limit
        self._open = _Open()

    @property
    def _folder(self) -> Path:
        """The store's path as the user gave it, which suits messages. After a change of directory, it is absolute."""
        has_moved = self._working_folder and os.getcwd() != self._working_folder  # noqa: PTH109
        return Path(self._working_folder, self._given) if has_moved else self._given

    def _held(self) -> _Open:
        if self._open.process != os.getpid():  # after a fork, the open readers' threads are gone
            self._open = _Open()
        return self._open

    def _session(self, threads: int | None = None, memory_limit: str | None = None) -> Session:
        from dsmstore.engines.duck import Session

        return Session(self._threads if threads is None else threads, memory_limit or self._memory_limit)

    def _reader(self, space: str | None = None, embedding: str | None = None, held: _Open | None = None) -> Reader:
        from dsmstore.discovery.reader import Reader

        names, held = (space or self._space, embedding or self._embedding), held or self._held()
        with held.lock:
            if names not in held.readers:
                held.readers[names] = Reader(self._folder, self._manifest, self._session(), *names, self._asks_again)
            return held.readers[names]

    def _catalog(self, reader: Reader) -> Catalog:
        from dsmstore.catalog.catalog import Catalog

        with (held := self._held()).lock:
            if reader not in held.catalogs:
                held.catalogs[reader] = Catalog(reader, self._session())
            return held.catalogs[reader]

    @contextmanager
    def _reading(self, space: str | None = None, embedding: str | None = None, prior: bool = True) -> Iterator[Reader]:
        from dsmstore.storage.damage import diagnosing
        from dsmstore.storage.locating import verify_again

        with self._held() as held, diagnosing(self._folder, self._manifest):
            reader = self._reader(space, embedding, held)
            verify_again(reader.folder, self._manifest)
            reader.embedding.has_warned = False
            yield reader.with_prior(prior)

    @contextmanager
    def _background(self, background: Pathish | None, reader: Reader) -> Iterator[Background | None]:
        """Read a thesaurus, or open another store at its latest commit. That store stays open with this one."""
        if background is None or Path(background).is_file():
            from dsmstore.discovery.backgrounds import read_lexicon

            yield None if background is None else read_lexicon(Path(background), reader)
            return
        from dsmstore.formats.files.s3 import location

        name = str(location(background).resolve())
        latest = Handle(background, threads=self._threads, memory_limit=self._memory_limit)
        latest._asks_again = self._asks_again
        with (held := self._held()).lock:
            if name not in held.backgrounds or held.backgrounds[name]._manifest != latest._manifest:
                held.backgrounds[name] = latest
        with held.backgrounds[name]._reading() as other:
            yield other

    def _result(self, rows: pa.Table | Rows, picture: Callable[[], str] | None = None) -> pl.DataFrame:
        """Turn rows into the polars frame that a method returns. `picture` makes the HTML that a notebook shows."""
        from dsmstore.engines.duck import Rows
        from dsmstore.formats.frames import pictured, to_frame

        frame = to_frame(rows.arrow() if isinstance(rows, Rows) else rows)
        return frame if picture is None else pictured(frame, picture)
