"""What `space`, `score` and `discover` do with --engine spark."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import dsmstore
from dsmstore.cli.printing import Printer
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.files.s3 import scheme
from dsmstore.reporting import log

if TYPE_CHECKING:
    from dsmstore.warehouses.cluster import Cluster

ENGINES = ("duckdb", "spark")
Engine = Annotated[
    str, Option(metavar="E", help="duckdb, or spark. With spark, STORE may also be a Parquet table of tuples.")
]
Master = Annotated[str | None, Option(metavar="URL", help="The Spark master. By default, this machine's cores.")]


def is_spark(engine: str, master: str | None) -> bool:
    if engine.lower() not in ENGINES:
        raise unknown_choice("engine", engine, ENGINES)
    if master is not None and engine.lower() != "spark":
        raise UsageError("--master needs --engine spark.")
    return engine.lower() == "spark"


@contextmanager
def on_spark(
    store: Path,
    master: str | None,
    space: str,
    threads: int | None,
    memory_limit: str | None,
    format: str | None,
    output: Path | None,
    *inputs: Path | None,
) -> Iterator[tuple["Cluster", Callable[[Any], None]]]:
    """Yield the cluster, and what to give its result to. The executors write Parquet themselves, as a folder."""
    from dsmstore.engines.spark import running
    from dsmstore.warehouses.spark_output import parquet_writer

    def print_rows(frame: Any) -> None:
        with running("For a large result, give -o FOLDER.parquet"):
            table = frame.toArrow()
        printer.print(table)

    cluster = dsmstore.spark(store, master=master, space=space, threads=threads, memory_limit=memory_limit)
    if output and str(output) != "-" and (format or output.suffix[1:] or "parquet").lower() == "parquet":
        with parquet_writer(output, [store, *inputs]) as write:
            yield cluster, write
        log.info(f"Wrote the Parquet folder {output.name}.")
    elif scheme(output):
        raise UsageError("Spark writes only Parquet to a URL. End its name in .parquet.")
    else:
        printer = Printer(format, output, store, *inputs)
        yield cluster, print_rows
