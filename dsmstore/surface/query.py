"""A user's own SQL against a store."""

import re
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.methods import Names, choose
from dsmstore.engines.duck import Rows, querying
from dsmstore.engines.scripts import names_in
from dsmstore.spaces.measures import is_file, load_measure
from dsmstore.surface.kernel_macros import measure_macro

if TYPE_CHECKING:
    import polars as pl

LISTS_THE_CATALOG = re.compile(r"\b(show|information_schema|duckdb_\w+|pragma|query|query_table)\b", re.IGNORECASE)


def add_measures(reader: Reader, files: Names) -> None:
    """Make each measure file a macro, named after the file."""
    for method in choose(reader, files, default=()):
        if is_file(method.given):
            reader.session.run(measure_macro(load_measure(reader.session.fork(), method.given)))


def run_sql(reader: Reader, sql: str, parameters: Any = None) -> Any:
    """Run one or more statements. The result is the last one's relation, or None if it gives no rows."""
    reader.session.create(None if LISTS_THE_CATALOG.search(sql) else names_in(sql))
    with querying():
        return reader.session.connection.sql(sql, params=parameters)


def sql_rows(reader: Reader, sql: str) -> Rows | None:
    relation = run_sql(reader, sql)
    if relation is None:
        return None
    reader.session.attach("last_result", relation)
    return Rows(reader.session.connection, "FROM last_result")


def sql_frame(reader: Reader, sql: str, parameters: Any, measures: Names, tables: dict[str, Any]) -> "pl.DataFrame":
    import polars as pl

    add_measures(reader, measures)
    with ExitStack() as attached, querying():
        for name, table in tables.items():
            reader.session.attach(name, table)
            attached.callback(reader.session.connection.unregister, name)
        relation = run_sql(reader, sql, parameters)
        return pl.DataFrame() if relation is None else relation.pl()
