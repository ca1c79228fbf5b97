from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.cli.cluster import Engine, Master, is_spark, on_spark
from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Background,
    Embedding,
    Encoding,
    Format,
    Measures,
    MemoryLimit,
    Output,
    Space,
    StorePath,
    Threads,
)
from dsmstore.cli.printing import Printer
from dsmstore.errors import UsageError


def score(
    store: StorePath,
    words: Annotated[
        list[str] | None, Argument(metavar="WORD", help="One pair: the hyponym, then the hypernym.")
    ] = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="A file of pairs; - is standard input.")] = None,
    measures: Measures = None,
    background: Background = None,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
    engine: Engine = "duckdb",
    master: Master = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Score how likely one word is a kind of another.

    The default measures are the five of Lenci & Benotto. A pair with an unknown word scores NULL.

    \b
    Examples:
      dsmstore score wiki lion animal
      dsmstore score wiki --pairs pairs.tsv -m invcl -m balapinc -o scores.parquet
    """
    if len(words or ()) != (0 if pairs else 2):
        raise UsageError("Give either two words or --pairs FILE. Put quotes around a word that has spaces.")
    if is_spark(engine, master):
        if background:
            raise UsageError("--background does not run on Spark. Leave out --engine.")
        with on_spark(store, master, space, threads, memory_limit, format, output, pairs) as (cluster, write):
            write(cluster.score(pairs or words, measures, encoding=encoding))
        return
    printer = Printer(format, output, pairs, *measures or ())
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        scores = source.score(pairs or [words or ()], measures, background=background, encoding=encoding)
        printer.print(source.rows(scores))


def measures(
    columns: Annotated[bool, Option("--columns", help="List what a measure of your own can read.")] = False,
    format: Format = None,
    output: Output = None,
) -> None:
    """List the measures, with their formulas and sources.

    u is the hyponym, v the hypernym, w a feature's weight, and S the features that they share.

    \b
    Example:
      dsmstore measures
    """
    printer, rows = Printer(format, output), dsmstore.measures(columns=columns)
    is_too_wide = printer.format == "table" and not columns
    printer.print(rows.select("measure", "formula", "range") if is_too_wide else rows)
