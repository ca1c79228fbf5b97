"""Checking a store's files, and removing those that it no longer needs."""

import time
from dataclasses import replace
from pathlib import Path

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.s3 import Location, location
from dsmstore.reporting import counted, log, task
from dsmstore.storage.manifest import TABLE_PATH, TABLES, File, read_manifest
from dsmstore.storage.transaction import checksum, writing


def check(folder: Location) -> None:
    """Compare every file with its checksum. Parquet readers do not notice a flipped bit themselves."""
    folder = location(folder)
    files = set(read_manifest(folder).files())
    faults = []
    with task("Checking", sum(file.bytes for file in files)) as advance:
        for file in files:
            if fault := _fault(folder, file):
                faults.append(f"  {file.path} {fault}")
            advance(file.bytes)
    if faults:
        cure = "Restore these files from a copy. `dsmstore space` rebuilds a space from sound tuples."
        raise DamagedStoreError("\n".join([f"{folder} is damaged:", *sorted(faults), cure]))
    log.info(f"{folder} is sound: {counted(len(files), 'file')} checked.")


def vacuum(folder: Path, keep_hours: float = 24) -> None:
    """Remove unused files. Readers take no lock, so those replaced within `keep_hours` are spared."""
    with writing(folder) as transaction:
        manifest = transaction.manifest
        recent = {path: when for path, when in manifest.retired.items() if when > time.time() - keep_hours * 3600}
        needed = recent.keys() | {file.path for file in manifest.files()}
        names = (f"{TABLES}/{path.name}" for path in (folder / TABLES).iterdir())
        unused = [folder / name for name in names if TABLE_PATH.fullmatch(name) and name not in needed]
        freed = sum(path.lstat().st_size for path in unused)
        for path in unused:
            path.unlink()
        if recent != manifest.retired:
            transaction.commit(replace(manifest, retired=recent))
    log.info(f"Removed {counted(len(unused), 'file')} ({freed / 1e6:,.1f} MB).")
    if recent:
        log.info(f"Spared {counted(len(recent), 'file')} that a reader may still use; see --keep-hours.")


def _fault(folder: Location, file: File) -> str | None:
    path = folder / file.path
    if not path.is_file():
        return "is missing"
    if (size := path.stat().st_size) != file.bytes:
        return f"has {size:,} bytes, not {file.bytes:,}"
    return None if checksum(path) == file.sha256 else "does not match its checksum"
