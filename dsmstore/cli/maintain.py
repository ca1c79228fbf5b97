from typing import Annotated

from typer import Option

from dsmstore.cli.options import Format, MemoryLimit, Output, StorePath, Threads, new_session
from dsmstore.cli.printing import Printer


def info(store: StorePath, format: Format = None, output: Output = None) -> None:
    """Describe a store, its sources and its spaces.

    \b
    Example:
      dsmstore info wiki
    """
    from dsmstore.formats.files.s3 import location
    from dsmstore.storage.manifest import read_manifest
    from dsmstore.surface.description import info

    Printer(format, output).print(info(new_session(), str(location(store)), read_manifest(store)))


def check(
    store: StorePath,
    rebuild: Annotated[
        bool, Option("--rebuild", help="First make the spaces and the is-a tables again, from the tuples.")
    ] = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Compare every file of a store with its checksum.

    \b
    Examples:
      dsmstore check wiki
      dsmstore check wiki --rebuild
    """
    if rebuild:
        from dsmstore.updates import repair

        repair.rebuild(store, new_session(threads, memory_limit))
    else:
        from dsmstore.storage.damage import check

        check(store)


def vacuum(
    store: StorePath,
    keep_hours: Annotated[
        float, Option(metavar="H", min=0, help="Spare files replaced this recently, for open readers.")
    ] = 24,
) -> None:
    """Delete the files that a store no longer needs.

    \b
    Example:
      dsmstore vacuum wiki --keep-hours 0
    """
    from dsmstore.storage.maintenance import vacuum

    vacuum(store, keep_hours)
