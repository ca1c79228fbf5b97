"""What `space`, `score` and `discover` do with --engine spark."""

from typing import Annotated

import dsmstore
from dsmstore.api.options import Option
from dsmstore.cli.call import Call
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.files.s3 import scheme
from dsmstore.reporting import log

ENGINES = ("duckdb", "spark")
Engine = Annotated[str, Option("E", "duckdb, or spark. With spark, STORE may also be a Parquet table of tuples.")]
Master = Annotated[str | None, Option("URL", "The Spark master. By default, this machine's cores.")]


def is_spark(engine: str, master: str | None) -> bool:
    if engine.lower() not in ENGINES:
        raise unknown_choice("engine", engine, ENGINES)
    if master is not None and engine.lower() != "spark":
        raise UsageError("--master needs --engine spark.")
    return engine.lower() == "spark"


def run_on_spark(call: Call, method: str) -> None:
    """Call a method of `Cluster`, and print its rows. Spark's executors write Parquet themselves, as a folder."""
    from dsmstore.engines.spark import running
    from dsmstore.warehouses.spark_output import parquet_writer

    if any(map(call.given.get, ("evidence", "examples", "background"))):
        raise UsageError("--evidence, --background and examples do not run on Spark. Leave out --engine.")
    cluster = call.invoke(dsmstore.spark, source=call.given["store"])
    output, format = call.given.get("output"), call.given.get("format")
    if output and str(output) != "-" and (format or output.suffix[1:] or "parquet").lower() == "parquet":
        with parquet_writer(output, call.input_files()) as write:
            write(call.invoke(getattr(cluster, method)))
        log.info(f"Wrote the Parquet folder {output.name}.")
    elif scheme(output):
        raise UsageError("Spark writes only Parquet to a URL. End its name in .parquet.")
    else:
        printer, frame = call.printer, call.invoke(getattr(cluster, method))
        with running("For a large result, give -o FOLDER.parquet"):
            table = frame.toArrow()
        printer.print(table)
