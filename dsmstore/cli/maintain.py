from typing import Annotated

from typer import Option

import dsmstore
from dsmstore.cli.opening import opened
from dsmstore.cli.options import Format, MemoryLimit, Output, StorePath, Threads
from dsmstore.cli.printing import Printer


def info(store: StorePath, format: Format = None, output: Output = None) -> None:
    """Describe a store, its sources and its spaces.

    \b
    Example:
      dsmstore info wiki
    """
    printer = Printer(format, output)
    with opened(store) as source:
        printer.print(source.info())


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
    dsmstore.open(store, threads=threads, memory_limit=memory_limit).check(rebuild=rebuild)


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
    dsmstore.open(store).vacuum(keep_hours)
