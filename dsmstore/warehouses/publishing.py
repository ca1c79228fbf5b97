"""A query's rows as one table in PostgreSQL, such as the scores of a day's pairs."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from dsmstore.engines.duck import Rows, querying
from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import QueryError, UsageError
from dsmstore.formats.outputs.rows import describe
from dsmstore.reporting import counted
from dsmstore.warehouses.postgres import BATCH_ROWS, TAKEN, TYPES, check_name, connect, ensure_schema

MARK = "A query's rows, published by dsmstore."
COLUMNS = """
    SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
KINDS = TYPES | {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
    "TIMESTAMP WITH TIME ZONE": "timestamp with time zone",
}


def publish(rows: Rows, url: str, schema: str, table: str, replace: bool) -> str:
    """An earlier table with the same columns is refilled, so grants on it and views of it stay. Says what it did."""
    with querying():
        kinds = describe(*rows)
    check_name("--table", table)
    for column, kind in kinds.items():
        check_name(f"The column {column[:40]!r} needs an alias: PostgreSQL", column)
        if kind not in KINDS:
            raise UsageError(f"The column {column} is {kind}. Cast it to one of: {', '.join(KINDS)}.")
    name, columns = f"{identifier(schema)}.{identifier(table)}", [(one, KINDS[kind]) for one, kind in kinds.items()]
    with closing(connect(url, schema)) as server:
        where, comment = f"{schema}.{table} of {server.name}", dict(server.fetch(TAKEN, schema)).get(table)
        if comment not in (None, MARK):
            raise UsageError(f"{where} exists, and is not an earlier result. Choose another --table.")
        if comment and not replace:
            raise UsageError(f"{where} holds an earlier result. Give --replace to replace it, or another --table.")
        ensure_schema(server, schema)
        if comment:
            server.run(f"{'TRUNCATE' if server.fetch(COLUMNS, name) == columns else 'DROP TABLE'} {name}")
        listing = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns)
        server.run(f"CREATE TABLE IF NOT EXISTS {name} ({listing})")
        server.run(f"COMMENT ON TABLE {name} IS {literal(MARK)}")
        with querying():
            batches: Any = rows.connection.sql(rows.query).to_arrow_reader(BATCH_ROWS)
        server.load(schema, table, batches.schema, _checked(batches))
        ((count,),) = server.fetch(f"SELECT count(*) FROM {name}")
        server.run(f"ANALYZE {name}")
        server.commit()
    return f"Exported {counted(count, 'row')} to {where}."


def _checked(batches: Any) -> Iterator[Any]:
    try:
        yield from batches
    except OSError as error:  # Arrow's name for a query that fails midway
        raise QueryError(str(error)) from None
