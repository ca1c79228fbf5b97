"""Giving readers the path of a store's table, after checking that the table is not damaged."""

from pathlib import Path
from typing import TypeVar

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.files.s3 import Location, S3Path
from dsmstore.storage.checksums import DIGITS, checksum, checksums, crc, part_bytes
from dsmstore.storage.manifest import File, Manifest, leads_outside
from dsmstore.storage.migration import upgraded_table
from dsmstore.storage.verified import Stamp, forget, is_remembered, remember

Where = TypeVar("Where", bound=Location)

MISMATCH = "does not match its checksum"

# For each store, the files that this process has opened, each with its stamp when it was last found sound.
_in_use: dict[Location, dict[str, tuple[File, Stamp | None]]] = {}


def locate(folder: Location, file: File) -> Location:
    """Return the absolute path to read a table from, after checking the table against its checksum."""
    return with_current_columns(_verified_path(folder, file), file)


def with_current_columns(path: Where, file: File) -> Where | Path:
    """Return the path itself or, for a table of an old format, that of an upgraded copy."""
    return upgraded_table(path, file.sha256, file.upgrade) if file.upgrade else path


def _verified_path(folder: Location, file: File) -> Location:
    path = folder.resolve() / file.path
    found = fault(folder, file, read=False)
    if found := found or (_verify_fetches(path, file) if isinstance(path, S3Path) else _fault_in_use(path, file)):
        raise damaged(folder, file, found)
    return path


def locate_whole(folder: Location, file: File) -> Location:
    """Like `locate`, for an engine such as Spark that fetches from S3 itself. The whole file is checked first."""
    if isinstance(folder, S3Path) and (found := fault(folder, file)):
        raise damaged(folder, file, found)
    return _verified_path(folder, file)


def verify_again(folder: Location, manifest: Manifest) -> None:
    """Check again any file in use that has been written to. An open store calls this before each question."""
    for path, (file, stamp) in list(_in_use.get(folder, {}).items()):
        try:
            is_same = Stamp.of(path) == stamp
        except OSError:
            continue  # the question itself will fail, and `diagnosing` will then name the cause
        if not is_same and file in manifest.files() and (found := _fault_in_use(Path(path), file)):
            raise damaged(folder, file, found)


def damaged(folder: Location, file: File, found: str) -> DamagedStoreError:
    return DamagedStoreError(f"{folder / file.path} {found}. Run: dsmstore check {folder}")


def fault(folder: Location, file: File, read: bool = True) -> str | None:
    """Say what is wrong with a file, or return None. With `read`, compare its checksum too, and not only its size."""
    path = folder / file.path
    if leads_outside(folder, file.path):
        return "is a link that leads out of the store"
    if not path.is_file():
        return "is missing"
    if (size := path.stat().st_size) != file.bytes:
        return f"{'is cut short' if size < file.bytes else 'has grown'}: it has {size:,} bytes, not {file.bytes:,}"
    return _fault_of_content(path, file) if read else None


def _fault_of_content(path: Location, file: File) -> str | None:
    try:
        if isinstance(path, S3Path):
            return None if checksum(path) == file.sha256 else MISMATCH
        is_settled = (stamp := Stamp.of(path)).is_settled
        if checksum(path) != file.sha256:
            forget(stamp, file.sha256)
            return MISMATCH
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    if is_settled:
        remember(stamp, file.sha256)
    return None


def _fault_in_use(path: Path, file: File) -> str | None:
    """Check a file's content, unless the cache says that it was sound and it has not been written to since."""
    is_settled = (stamp := Stamp.of(path)).is_settled
    found = None if is_remembered(stamp, file.sha256) else _fault_of_content(path, file)
    _in_use.setdefault(path.parent.parent, {})[str(path)] = file, stamp if is_settled and not found else None
    return found


def _verify_fetches(path: S3Path, file: File) -> str | None:
    """Arrange for each part of a file on S3 to be checked as it is fetched. Without CRCs, fetch it whole first."""
    if path.is_verified:
        return None
    sha256, parts = (file.sha256, file.parts) if file.parts else checksums(path)
    if sha256 != file.sha256:
        return MISMATCH

    def check(number: int, part: bytes) -> None:
        if crc(part) != parts[number * DIGITS : (number + 1) * DIGITS]:
            raise DamagedStoreError(f"{path} {MISMATCH}. Run dsmstore check, and upload a sound copy.")

    path.verify_parts(part_bytes(file.bytes), check)
    return None
