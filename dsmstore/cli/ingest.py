from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.options import Encoding, MemoryLimit, StorePath, Threads, Weighting, new_session


def ingest(
    store: StorePath,
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Tuple files, folders or globs; - is standard input.")
    ],
    weighting: Weighting = None,
    input_format: Annotated[
        str | None, Option(metavar="F", help="tsv, csv, space, jsonl, parquet or arrow. By default, worked out.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,C,D", help="The columns of word,[link,]context[,weight], by name or number.")
    ] = None,
    encoding: Encoding = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Count and save bad rows, and go on.")] = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Add word-link-word tuples to a new or existing store.

    Give --weighting if the weights are raw counts. Without it, a new store takes them as they are, and
    an existing one keeps its weighting.

    \b
    Example:
      dsmstore ingest wiki counts.tsv.zst --weighting lmi
    """
    from dsmstore.updates.sources import ingest

    ingest(store, new_session(threads, memory_limit), files, weighting, input_format, columns, encoding, skip_bad_rows)


def remove(
    store: StorePath,
    source: Annotated[str, Argument(metavar="SOURCE", help="The source's path, file name or id, as info shows them.")],
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Take a source out of a store, and rebuild its spaces.

    \b
    Example:
      dsmstore remove wiki monday.tsv
    """
    from dsmstore.updates.sources import remove

    remove(store, new_session(threads, memory_limit), source)
