"""Removing the files that a store no longer needs."""

import time
from dataclasses import replace
from pathlib import Path

from dsmstore.reporting import counted, log
from dsmstore.storage.manifest import table_files
from dsmstore.storage.transaction import writing


def vacuum(folder: Path, keep_hours: float = 24) -> None:
    """Delete unused files. Those replaced in the last `keep_hours` stay, since an open reader may still use them."""
    with writing(folder) as transaction:
        manifest = transaction.manifest
        recent = {path: when for path, when in manifest.retired.items() if when > time.time() - keep_hours * 3600}
        needed = recent.keys() | {file.path for file in manifest.files()}
        unused = [folder / name for name in table_files(folder) if name not in needed]
        freed = sum(path.lstat().st_size for path in unused)
        for path in unused:
            path.unlink()
        if recent != manifest.retired:
            transaction.commit(replace(manifest, retired=recent))
    log.info(f"Removed {counted(len(unused), 'file')} ({freed / 1e6:,.1f} MB).")
    if recent:
        log.info(f"Kept {counted(len(recent), 'file')} that a reader may still use; see --keep-hours.")
