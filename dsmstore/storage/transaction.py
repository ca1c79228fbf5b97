"""One write to a store: take the lock, make new files, and publish them with one rename."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from dsmstore.errors import StoreError
from dsmstore.formats.s3 import Location, S3Path, location
from dsmstore.reporting import log
from dsmstore.storage.manifest import MANIFEST, TABLES, File, Manifest, read_manifest

LOCK = ".dsmstore-lock"
SCRATCH = ".dsmstore-scratch"


class Transaction:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._sealed: dict[str, Path] = {}

    def scratch(self) -> Path:
        """A new path on the store's own disk. Whatever is there at the end is removed."""
        return self.folder / SCRATCH / uuid.uuid4().hex

    def seal(self, path: Path, role: str, rows: int, extension: str = "parquet") -> File:
        """Name a finished scratch file after its content, ready for the manifest."""
        digest = checksum(path)
        file = File(f"{TABLES}/{role}-{digest[:16]}.{extension}", rows, path.stat().st_size, digest)
        self._sealed[file.path] = path
        return file

    def locate(self, file: File) -> Path:
        """Where a file is now, whether or not it has been committed."""
        return self._sealed.get(file.path, self.folder / file.path)

    def commit(self, manifest: Manifest) -> None:
        live = {file.path for file in manifest.files()}
        retired = dict.fromkeys((file.path for file in self.manifest.files()), time.time()) | manifest.retired
        manifest = replace(
            manifest,
            generation=self.manifest.generation + 1,
            retired={path: when for path, when in retired.items() if path not in live},
        )
        draft = self.scratch()
        draft.write_text(manifest.to_json(), encoding="utf-8")
        (self.folder / TABLES).mkdir(exist_ok=True)
        for name in live & self._sealed.keys():
            _sync(self._sealed[name])
            self._sealed.pop(name).replace(self.folder / name)
        for path in (draft, self.folder / TABLES, self.folder):
            _sync(path)
        draft.replace(self.folder / MANIFEST)
        _sync(self.folder)
        self.manifest = manifest


@contextmanager
def writing(folder: Path, create: bool = False) -> Iterator[Transaction]:
    """Hold the writer's lock. Unless `commit` is called, the store stays as it was."""
    if isinstance(remote := location(folder), S3Path):
        raise StoreError(f"{remote} is on S3, where a store is read-only. Change a local copy, and upload that.")
    existed = folder.exists()
    if not create or (folder / MANIFEST).exists():
        read_manifest(folder)
    elif existed and not _is_vacant(folder):
        raise StoreError(f"{folder} holds other things and is not a store. Choose a new or empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)  # what a killed writer left
            (folder / SCRATCH).mkdir()
            try:
                yield Transaction(folder, read_manifest(folder) if (folder / MANIFEST).exists() else Manifest())
            finally:
                shutil.rmtree(folder / SCRATCH, ignore_errors=True)
                if not (folder / MANIFEST).exists() and not (folder / TABLES).exists():
                    with suppress(OSError):
                        (folder / LOCK).unlink()
                        if not existed:
                            folder.rmdir()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StoreError(
            f"Cannot write to {folder}: {error.strerror or error}. The store is as it was. "
            "Check the folder's permissions and free space, then run the command again."
        ) from None


def checksum(path: Location) -> str:
    with path.open("rb", buffering=4 << 20) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[arg-type]


def _is_vacant(folder: Path) -> bool:
    """Empty, or left by a first write that never committed."""
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    return not names or (LOCK in names and names <= {LOCK, SCRATCH, TABLES, MANIFEST})


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system releases this lock when its holder dies, so it is never stale."""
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
    finally:
        os.close(descriptor)
