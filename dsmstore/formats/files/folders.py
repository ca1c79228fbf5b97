"""Output folders. Nothing appears until all is written, and only what dsmstore wrote is ever replaced."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dsmstore.errors import UsageError
from dsmstore.formats.files.destination import check_destination, refuse_edited, writing
from dsmstore.formats.files.written import has_written_name, note_written

LISTING = "_dsmstore.json"  # engines pass over a name that starts with _


@contextmanager
def filling(path: Path, replace: bool) -> Iterator[Path]:
    """Yield an empty temporary folder to write to. If the block succeeds, its files are moved to `path`."""
    earlier, target = _earlier_files(path, replace), path.resolve()
    draft = (target if target.exists() else target.parent) / f".{os.urandom(6).hex()}"
    with writing(path), ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, draft, ignore_errors=True)
        draft.mkdir()
        yield draft
        names = _files(draft)
        if taken := sorted(name for name in names - earlier if os.path.lexists(target / name)):
            raise UsageError(f"{path / taken[0]} is in the way, and dsmstore did not write it. Move it away.")
        (draft / LISTING).write_text(json.dumps(sorted(names), indent=1) + "\n", encoding="utf-8")
        if not target.exists():
            for name in [LISTING, *names]:
                note_written(draft / name)
            draft.rename(target)
            return
        for name in earlier - names:
            (target / name).unlink()
        for name in [LISTING, *sorted(names, reverse=True)]:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(target / name)
            note_written(target / name)


def _earlier_files(path: Path, replace: bool) -> set[str]:
    if path.exists() and not path.is_dir():
        raise UsageError(f"{path} is a file, and this writes a folder. Choose another name.")
    check_destination(path / "any file" if path.exists() else path, [])
    if not path.exists() or not any(path.iterdir()):
        return set()
    try:
        listed = set(json.loads((path / LISTING).read_bytes()))
    except (OSError, ValueError, TypeError):
        raise UsageError(f"{path} holds other things. Choose a new or empty folder.") from None
    if not replace:
        raise UsageError(f"{path} holds an earlier export. Give --replace to replace it.")
    earlier = _files(path) & listed
    for file in filter(has_written_name, map(path.joinpath, sorted(earlier))):
        refuse_edited(file)
    return earlier


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
