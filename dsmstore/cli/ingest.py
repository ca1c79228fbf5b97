from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.cli.options import Append, Encoding, MemoryLimit, Replace, StorePath, Threads, Weighting


def ingest(
    store: StorePath,
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE",
            help="Tuple files, folders, globs, DuckDB files, or s3:// or postgresql:// URLs; - is standard input.",
        ),
    ],
    table: Annotated[
        str | None, Option(metavar="NAME", help="The database's table to read. By default, tuples.")
    ] = None,
    query: Annotated[str | None, Option(metavar="SQL", help="A query to run on the database instead.")] = None,
    weighting: Weighting = None,
    input_format: Annotated[
        str | None, Option(metavar="F", help="tsv, csv, space, jsonl, parquet or arrow. By default, worked out.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,C,D", help="The columns of word,[link,]context[,weight], by name or number.")
    ] = None,
    encoding: Encoding = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Count and save bad rows, and go on.")] = False,
    replace: Replace = False,
    append: Append = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Add word-link-word tuples to a new or existing store.

    Give --weighting if the weights are raw counts. Without it, a new store takes them as they are, and
    an existing one keeps its weighting. A table, query or Parquet folder that is read again replaces its
    earlier rows.

    \b
    Examples:
      dsmstore ingest wiki counts.tsv.zst --weighting lmi
      dsmstore ingest wiki postgresql://db.example.com/nlp --table counts
    """
    dsmstore.ingest(
        store,
        *files,
        weighting=weighting,
        input_format=input_format,
        columns=columns,
        encoding=encoding,
        skip_bad_rows=skip_bad_rows,
        table=table,
        query=query,
        replace=replace,
        append=append,
        threads=threads,
        memory_limit=memory_limit,
    )


def remove(
    store: StorePath,
    sources: Annotated[
        list[str], Argument(metavar="SOURCE", help="A source's id, or the path or name of a file, folder or document.")
    ],
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Take sources, files or documents out of a store.

    \b
    Example:
      dsmstore remove wiki monday.tsv
    """
    dsmstore.open(store, threads=threads, memory_limit=memory_limit).remove(*sources)
