"""Writes tags to a table of PostgreSQL or DuckDB, in one transaction, in place of the same rows' earlier tags."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from dsmstore.engines.duck import Rows, querying
from dsmstore.engines.postgres import is_postgres
from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import UsageError
from dsmstore.formats.files.s3 import scheme
from dsmstore.formats.tables.databases import DUCKDB_EXTENSIONS
from dsmstore.warehouses.exports import USUAL_SCHEMA
from dsmstore.warehouses.postgres_schema import check_name, open_schema

MARK = "Tags, written by dsmstore."
COLUMNS = """
    document text, concept text, start bigint, "end" bigint, text text, uncertain boolean,
    row_id text, "column" text, page integer
"""
# A row is known by its id alone, since tomorrow it may come in another file.
TAGGED = "SELECT coalesce(row_id, document) AS id FROM documents"
COMMENT = """
    SELECT coalesce(comment, '') FROM duckdb_tables()
    WHERE database_name = 'warehouse' AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?)
"""


def tag_writer(database: str, name: str) -> Callable[[Rows], str]:
    """Check a destination, before any text is tagged. The table's `name` may be SCHEMA.TABLE.

    Return a function that writes the result of `tag_corpora` there, and returns the table's name for a message.
    """
    schema, _, table = name.rpartition(".")
    check_name("--into-table", table)
    if is_postgres(database):
        return partial(_to_postgres, url=database, schema_name=schema or USUAL_SCHEMA, table=table)
    if scheme(database) or Path(database).suffix.lower() not in DUCKDB_EXTENSIONS:
        raise UsageError("--into takes a postgresql:// URL, or a file such as shop.duckdb. For other files, give -o.")
    return partial(_to_duckdb, file=Path(database), schema=schema or "main", table=table)


def _to_postgres(tags: Rows, url: str, schema_name: str, table: str) -> str:
    with open_schema(url, schema_name) as schema:
        server, path = schema.server, schema.path(table)
        where = f"{schema_name}.{table} of {server.name}"
        server.run("CREATE TEMP TABLE tagged (id text)")
        with querying():
            server.load("pg_temp", "tagged", iter(tags.connection.sql(TAGGED).to_arrow_reader(1 << 13)))
        server.run("ANALYZE pg_temp.tagged")
        _make_room(server.run, path, schema.taken.get(table), "pg_temp.tagged", where)
        schema.fill(table, tags)
        server.commit()
    return where


def _to_duckdb(tags: Rows, file: Path, schema: str, table: str) -> str:
    run, where = tags.connection.execute, f"{schema}.{table} of {file}"
    path = f"warehouse.{identifier(schema)}.{identifier(table)}"
    with querying(), tags.connection:
        run(f"ATTACH {literal(str(file.resolve()))} AS warehouse (TYPE duckdb)")
        run(f"BEGIN; CREATE SCHEMA IF NOT EXISTS warehouse.{identifier(schema)}")
        (comment,) = run(COMMENT, [schema, table]).fetchone() or [None]
        _make_room(run, path, comment, f"({TAGGED})", where)
        run(f"INSERT INTO {path} BY NAME {tags.query}; COMMIT")
    return where


def _make_room(run: Callable[[str], object], path: str, comment: str | None, tagged: str, where: str) -> None:
    """Create the table if it has no `comment` yet, or else delete the old tags of the rows that were just tagged."""
    if comment is None:
        run(f"CREATE TABLE {path} ({COLUMNS}); COMMENT ON TABLE {path} IS {literal(MARK)}")
    elif comment == MARK:
        run(f"DELETE FROM {path} WHERE coalesce(row_id, document) IN (SELECT id FROM {tagged})")
    else:
        raise UsageError(f"{where} exists, and dsmstore did not write it. Choose another --into-table.")
