from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.opening import opened
from dsmstore.cli.options import Embedding, MemoryLimit, Space, StorePath, Threads


def export(
    store: StorePath,
    destination: Annotated[str, Argument(metavar="DEST", help="A folder, a DuckDB file, or a postgresql:// URL.")],
    to: Annotated[str, Option(metavar="KIND", help="parquet, duckdb, postgres, spark or dbt.")],
    replace: Annotated[bool, Option("--replace", help="Replace an earlier export, and nothing else.")] = False,
    hypernyms: Annotated[
        int | None, Option(metavar="K", help="Also write each word's K best hypernyms by hybrid, with evidence.")
    ] = None,
    hyponyms: Annotated[int | None, Option(metavar="K", help="The same for hyponyms, which takes far longer.")] = None,
    text: Annotated[bool, Option("--text", help="Also write the store's text, and the terms that quote it.")] = False,
    schema: Annotated[str | None, Option(metavar="NAME", help="The PostgreSQL schema. By default, dsmstore.")] = None,
    query: Annotated[str | None, Option(metavar="SQL", help="For PostgreSQL: export only this query's rows.")] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="The table that takes the rows of --query.")] = None,
    space: Space = "default",
    embedding: Embedding = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write a store's tables and measures for another SQL engine.

    \b
    Examples:
      dsmstore export wiki wiki.duckdb --to duckdb --hypernyms 5
      dsmstore export wiki postgresql://db.example.com/nlp --to postgres --replace
      dsmstore export wiki postgresql:// --to postgres --query "FROM score_pairs('pairs.csv')" --table scores
    """
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        source.export(
            destination,
            to,
            replace=replace,
            hypernyms=hypernyms,
            hyponyms=hyponyms,
            text=text,
            schema=schema,
            query=query,
            table=table,
        )
