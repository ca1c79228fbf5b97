"""Finding a store's damaged files, and saying how to repair each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from dsmstore.errors import DamagedStoreError, DsmError, QueryError, StoreError
from dsmstore.formats.files.s3 import Location, S3Path, location
from dsmstore.reporting import counted, log, task
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import File, Manifest, read_manifest

# How DuckDB's messages begin when the fault is in the query itself.
QUERY_FAULTS = ("Parser Error", "Catalog Error", "Syntax Error")


def check(folder: Location) -> None:
    """Compare every file with its checksum."""
    folder = location(folder)
    manifest = read_manifest(folder)
    while (faults := _faults(folder, manifest)) and manifest != (latest := read_manifest(folder)):
        manifest = latest  # another process has committed and vacuumed meanwhile
    if faults:
        raise _damage(folder, manifest, faults)
    log.info(f"{folder} is sound: {counted(len(set(manifest.files())), 'file')} checked.")


def verify(folder: Location, manifest: Manifest) -> None:
    """Check every file of a local store before it is exported, so that damage is never copied."""
    folder = location(folder)
    if not isinstance(folder, S3Path) and (faults := _faults(folder, manifest)):
        raise _damage(folder, manifest, faults)


@contextmanager
def diagnosing(folder: Location, manifest: Manifest) -> Iterator[None]:
    """If the block raises, check whether damaged files are the cause, and if so raise an error that names them all."""
    try:
        yield
    except Exception as error:
        folder = location(folder)
        if isinstance(folder, S3Path) and (inner := re.search(r"(?m)^DamagedStoreError: (.*)", str(error))):
            raise DamagedStoreError(inner[1]) from None  # it was raised inside DuckDB
        if isinstance(folder, S3Path) or not _may_be_damage(error) or not (faults := _faults(folder, manifest)):
            raise
        if faults.keys().isdisjoint(read_manifest(folder).files()):
            cause = f"{folder} has changed since it was opened, and a vacuum has removed the files that it had then"
            raise StoreError(f"{cause}. Run the command again or, in Python, call refresh().") from None
        raise _damage(folder, manifest, faults) from None


def _may_be_damage(error: Exception) -> bool:
    if isinstance(error, QueryError):
        return not str(error).startswith(QUERY_FAULTS)
    return isinstance(error, DamagedStoreError) or not isinstance(error, DsmError | BrokenPipeError)


def _faults(folder: Location, manifest: Manifest) -> dict[File, str]:
    files, faults = set(manifest.files()), {}
    with task("Checking", sum(file.bytes for file in files)) as advance:
        for file in files:
            if found := fault(folder, file):
                faults[file] = found
            advance(file.bytes)
    return faults


def _damage(folder: Location, manifest: Manifest, faults: dict[File, str]) -> DamagedStoreError:
    rebuild = f"Rebuild it with: dsmstore check {folder} --rebuild"
    relist = f"Give all of it again with: dsmstore extract {folder} --terms FILE --replace"
    review = f"Run dsmstore remove {folder} decisions, and review its sheets again"
    parts = [
        *((f"source {one.name}", one.files, "Add it again, or remove it") for one in manifest.sources),
        *((f"embedding {name}", one.files, "Make it again, or drop it") for name, one in manifest.embeddings.items()),
        *((f"space {name}", one.files, rebuild) for name, one in manifest.spaces.items()),
        ("evidence that is derived from all sources", manifest.derived, rebuild),
        ("evidence that is derived from the text", manifest.text, rebuild),
        ("evidence that is prepared for hybrid", manifest.hybrid, rebuild),
        ("list of found terms", {role: file for role, file in manifest.terms.items() if role != "listed"}, rebuild),
        ("list of given terms", {role: file for role, file in manifest.terms.items() if role == "listed"}, relist),
        ("record of decisions", {"decisions": manifest.decisions} if manifest.decisions else {}, review),
        ("saved taxonomy", manifest.taxonomy, f"Run dsmstore remove {folder} taxonomy, and save it again"),
    ]
    lines = [f"{folder} is damaged. Restore these files from a copy, or mend each part as it says."]
    for name, files, cure in parts:
        if found := [f"  {file.path} {faults[file]}" for file in files.values() if file in faults]:
            lines += [f"The {name}. {cure}", *found]
    return DamagedStoreError("\n".join(lines))
