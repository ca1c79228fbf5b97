"""One write to a store: take the lock, make new files, and publish them with one rename."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from dsmstore.errors import DamagedStoreError, StoreError
from dsmstore.formats.files.s3 import S3Path, location
from dsmstore.reporting import log
from dsmstore.storage.checksums import checksums
from dsmstore.storage.locating import damaged, fault, with_current_columns
from dsmstore.storage.manifest import (
    FIRST_COMMIT,
    MANIFEST,
    SCRATCH,
    TABLES,
    File,
    Manifest,
    has_lost_manifest,
    leads_outside,
    read_manifest,
    table_files,
)
from dsmstore.storage.verified import remember_written

LOCK = ".dsmstore-lock"


class Transaction:
    """Write each new table to a `scratch` path and `seal` it. Then `commit` a manifest that lists the tables."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.has_committed = False
        self.open_files = ExitStack()  # those that a failure leaves open are closed when the transaction ends
        self._sealed: dict[str, Path] = {}
        self._sound: set[File] = set()

    def scratch(self) -> Path:
        """Return a new temporary path on the store's disk. It is deleted when the transaction ends."""
        (self.folder / SCRATCH).mkdir(exist_ok=True)  # made on first use, so that `vacuum` works on a full disk
        return self.folder / SCRATCH / uuid.uuid4().hex

    def seal(self, path: Path, role: str, rows: int, extension: str = "parquet") -> File:
        """Sync a finished scratch file, and return its entry for the manifest. Its name comes from its content."""
        with ThreadPoolExecutor(1) as aside:
            synced = aside.submit(_sync, path)  # sync and checksum at the same time
            digest, parts = checksums(path)
            synced.result()
        file = File(f"{TABLES}/{role}-{digest[:16]}.{extension}", rows, path.stat().st_size, digest, parts)
        self._sealed[file.path] = path
        return file

    def checked(self, files: Iterable[File]) -> list[Path]:
        """Return the paths of committed or sealed files. Each is checked first, so that nothing is built on damage."""
        files = list(files)
        for file in files:
            if file.path not in self._sealed and file not in self._sound and (found := fault(self.folder, file)):
                raise damaged(self.folder, file, found)
            self._sound.add(file)
        return [with_current_columns(self._sealed.get(file.path, self.folder / file.path), file) for file in files]

    def mends(self, manifest: Manifest) -> bool:
        """Say whether this write has rebuilt a damaged file. It must then commit, even if the manifest is the same."""
        return any(file.path in self._sealed and fault(self.folder, file) for file in manifest.files())

    def commit(self, manifest: Manifest, erases: bool = False) -> None:
        """Publish a manifest. With `erases`, the next vacuum deletes all earlier files, which may hold removed text."""
        live = {file.path for file in manifest.files()}
        retired = dict.fromkeys((file.path for file in self.manifest.files()), time.time()) | manifest.retired
        manifest = replace(
            manifest,
            generation=self.manifest.generation + 1,
            retired={path: 0 if erases else when for path, when in retired.items() if path not in live},
        )
        draft = self.scratch()
        draft.write_bytes(manifest.to_json())
        if not self.manifest.generation:
            (self.folder / FIRST_COMMIT).touch()
            _sync(self.folder / SCRATCH)
            with suppress(PermissionError):
                _sync(self.folder.resolve().parent)
        (self.folder / TABLES).mkdir(exist_ok=True)
        new = {file.path: file for file in manifest.files() if file.path in self._sealed}
        for name in sorted(new):
            self._sealed.pop(name).replace(self.folder / name)
        for path in (draft, self.folder / TABLES, self.folder):
            _sync(path)
        draft.replace(self.folder / MANIFEST)
        self.manifest, self.has_committed = manifest, True
        _sync(self.folder)
        for name, file in new.items():
            remember_written(self.folder / name, file.sha256)


@contextmanager
def writing(folder: Path, create: bool = False) -> Iterator[Transaction]:
    """Hold the writer's lock. Unless `commit` is called, the store stays as it was."""
    if isinstance(remote := location(folder), S3Path):
        raise StoreError(f"{remote} is on S3, where a store is read-only. Change a local copy, and upload that.")
    transaction = Transaction(folder, Manifest())
    try:
        existed = folder.exists()
        if not create or not _is_vacant(folder):
            _require_store(folder, create)
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            try:
                _tidy(folder)  # what a killed writer left
                if (folder / MANIFEST).exists() or has_lost_manifest(folder):
                    transaction.manifest = read_manifest(folder)
                yield transaction
            finally:
                with suppress(OSError):
                    transaction.open_files.close()
                with suppress(OSError):
                    _tidy(folder)
                    if [path.name for path in folder.iterdir()] == [LOCK]:
                        (folder / LOCK).unlink()
                        if not existed:
                            folder.rmdir()
    except BrokenPipeError:
        raise
    except OSError as error:
        state = (
            "The change is made, but may not be on the disk" if transaction.has_committed else "The store is as it was"
        )
        raise StoreError(
            f"Cannot write to {folder}: {os.strerror(error.errno) if error.errno else error}. {state}. "
            "Check the folder's permissions and free space, then run the command again."
        ) from None


def _require_store(folder: Path, create: bool) -> None:
    if create and not (folder / MANIFEST).exists() and not has_lost_manifest(folder):
        raise StoreError(f"{folder} holds other things and is not a store. Choose a new or empty folder.")
    read_manifest(folder)
    if leads_outside(folder, TABLES):
        raise DamagedStoreError(f"{folder / TABLES} is a link that leads out of the store. Copy its files in.")


def _tidy(folder: Path) -> None:
    """Delete the tables of a first commit that never finished, and then the scratch folder."""
    if (folder / SCRATCH).is_symlink():
        (folder / SCRATCH).unlink()
    if (folder / FIRST_COMMIT).exists() and not (folder / MANIFEST).exists():
        for name in table_files(folder):
            (folder / name).unlink()
        with suppress(OSError):
            (folder / TABLES).rmdir()
    shutil.rmtree(folder / SCRATCH, ignore_errors=True)


def _is_vacant(folder: Path) -> bool:
    """Say whether a folder is absent, is empty, or holds only what an unfinished first write left."""
    if not folder.is_dir():
        return not folder.exists()
    names = {path.name for path in folder.iterdir()} - {".DS_Store", "lost+found"}
    return not names or (LOCK in names and names <= {LOCK, SCRATCH, TABLES} and not leads_outside(folder, TABLES))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the writer's lock. The system releases it if the process dies, so it never needs to be removed."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning(f"Waiting for another writer of {folder} to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _sync(path: Path) -> None:
    if path.is_dir() and os.name == "nt":
        return  # Windows cannot open a folder, and journals renames itself
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if not (path.is_dir() and error.errno in (errno.EINVAL, errno.ENOTSUP)):  # some file systems sync no folders
            raise
    finally:
        os.close(descriptor)
