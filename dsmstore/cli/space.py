from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.cluster import Engine, Master, is_spark, on_spark
from dsmstore.cli.opening import opened
from dsmstore.cli.options import Format, MemoryLimit, Output, StorePath, Threads, Weighting
from dsmstore.cli.printing import Printer
from dsmstore.errors import UsageError


def space(
    store: StorePath,
    name: Annotated[str | None, Argument(metavar="NAME", help="The space to build. Without it, list them.")] = None,
    weighting: Weighting = None,
    links: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Keep only these links, or with a leading !, all others. Repeatable."),
    ] = None,
    min_weight: Annotated[float | None, Option(metavar="X", help="Drop features that weigh less.")] = None,
    top_features: Annotated[int | None, Option(metavar="N", help="Keep each word's N heaviest features.")] = None,
    drop: Annotated[bool, Option("--drop", help="Drop the space.")] = False,
    format: Format = None,
    output: Output = None,
    engine: Engine = "duckdb",
    master: Master = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Build, replace, list or drop named spaces.

    A space is a weighting of the tuples. Without --weighting it keeps its own, or takes the default space's.

    \b
    Examples:
      dsmstore space wiki verbs --weighting ppmi --links 'sbj*' --links 'obj*'
      dsmstore space wiki
      dsmstore space wiki verbs --drop
      dsmstore space counts.parquet --engine spark --weighting lmi -o weighted.parquet
    """
    if is_spark(engine, master):
        if drop or not output:
            raise UsageError("With --engine spark, space changes no store. Give -o FOLDER for the weighted tuples.")
        with on_spark(store, master, "default", threads, memory_limit, format, output) as (cluster, write):
            write(cluster.weigh(weighting, links=links or (), min_weight=min_weight, top_features=top_features))
        return
    builds = any(option is not None for option in (weighting, links or None, min_weight, top_features))
    if (name is None and (builds or drop)) or (builds and drop):
        raise UsageError("Give a space's NAME with either its options or --drop.")
    with opened(store, threads=threads, memory_limit=memory_limit) as source:
        if name is None:
            Printer(format, output).print(source.spaces())
        elif drop:
            source.drop_space(name)
        else:
            source.space(name, weighting=weighting, links=links or (), min_weight=min_weight, top_features=top_features)
