"""Remembering which local files have matched their checksums, so that a large file is not read whole at each use.

A record includes the inode's change time. Every write updates that time, and no program can set it back.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsmstore.resources import cache_folder

ALWAYS_CHECKED = 4 << 20  # bytes. Smaller files are quick to check, so they get no record
TRUSTED_SECONDS = 7 * 24 * 3600  # records expire, since a failing disk changes data without a write
TICK, COARSE_TICK = 20_000_000, 2_000_000_000  # nanoseconds in which a file system's clock may stand still


class Stamp(NamedTuple):
    """A file's metadata from `stat`, which changes with any write to the file."""

    device: int
    inode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: Path | str) -> "Stamp":
        status = os.stat(path)  # noqa: PTH116
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def is_settled(self) -> bool:
        """Say whether the clock has moved on since the last write, so that another write would change the stamp."""
        return time.time_ns() - self.changed > (TICK if self.changed % 10**9 else COARSE_TICK)


def is_remembered(stamp: Stamp, sha256: str) -> bool:
    try:
        return stamp.size > ALWAYS_CHECKED and time.time() - _record(stamp, sha256).stat().st_mtime < TRUSTED_SECONDS
    except OSError:
        return False


def remember(stamp: Stamp, sha256: str) -> None:
    """Record that a file is sound. Its stamp must have been settled before it was read. Errors are ignored."""
    if stamp.size > ALWAYS_CHECKED:
        record = _record(stamp, sha256)
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
            for other in record.parent.iterdir():
                if time.time() - other.stat().st_mtime > TRUSTED_SECONDS:
                    other.unlink()


def remember_written(path: Path, sha256: str) -> None:
    """Record a file that this process has just written and checksummed."""
    with suppress(OSError):
        stamp = Stamp.of(path)
        if stamp.size > ALWAYS_CHECKED and not stamp.is_settled:
            time.sleep(TICK / 1e9)
        if stamp.is_settled:
            remember(stamp, sha256)


def forget(stamp: Stamp, sha256: str) -> None:
    with suppress(OSError):
        _record(stamp, sha256).unlink()


def _record(stamp: Stamp, sha256: str) -> Path:
    return cache_folder() / "verified" / hashlib.sha256(f"{tuple(stamp)} {sha256}".encode()).hexdigest()[:32]
