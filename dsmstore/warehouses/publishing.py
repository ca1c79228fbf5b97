"""Writes a query's rows to one table in PostgreSQL, for `export --query`."""

from dsmstore.engines.duck import Rows, querying
from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import UsageError
from dsmstore.formats.outputs.rows import describe
from dsmstore.reporting import counted
from dsmstore.warehouses.postgres_schema import TYPES, check_name, open_schema

MARK = "A query's rows, published by dsmstore."


def publish(rows: Rows, url: str, schema_name: str, table: str, replace: bool) -> str:
    """Write rows to a table, and return a message. An earlier table with the same columns is refilled, not dropped."""
    check_name("--table", table)
    columns = _columns(rows)
    with open_schema(url, schema_name) as schema:
        server, path, comment = schema.server, schema.path(table), schema.taken.get(table)
        where = f"{schema.name}.{table} of {server.name}"
        if comment not in (None, MARK):
            raise UsageError(f"{where} exists, and is not an earlier result. Choose another --table.")
        if comment and not replace:
            raise UsageError(f"{where} holds an earlier result. Give --replace to replace it, or another --table.")
        if comment and list(schema.columns(table).items()) == list(columns.items()):
            schema.empty(table)
        else:
            listing = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
            server.run(f"DROP TABLE IF EXISTS {path}; CREATE TABLE {path} ({listing})")
            server.run(f"COMMENT ON TABLE {path} IS {literal(MARK)}")
        count = schema.fill(table, rows)
        server.run(f"ANALYZE {path}")
        server.commit()
    return f"Exported {counted(count, 'row')} to {where}."


def _columns(rows: Rows) -> dict[str, str]:
    with querying():
        kinds = describe(*rows)
    for column, kind in kinds.items():
        check_name(f"The column {column[:40]!r} needs an alias: PostgreSQL", column)
        if kind not in TYPES:
            raise UsageError(f"The column {column} is {kind}. Cast it to one of: {', '.join(TYPES)}.")
    return {column: TYPES[kind] for column, kind in kinds.items()}
