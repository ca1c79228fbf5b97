"""Changes a PostgreSQL schema in one transaction, without blocking the queries that read it.

For that reason a table is emptied with DELETE, and its indexes and views stay. TRUNCATE would hide the old rows from a
query that has already begun. It also locks the table, so it could deadlock with a query that reads two of the tables.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import pyarrow as pa

from dsmstore.engines.duck import Rows, querying
from dsmstore.engines.postgres import Postgres, is_postgres
from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import QueryError, UsageError

BATCH_ROWS = 1 << 13  # small enough for the socket's buffer, so the server loads while we prepare the next batch
# DuckDB's types, as the server's format_type() names them.
TYPES = {
    "BOOLEAN": "boolean",
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    "FLOAT[]": "real[]",
    "VARCHAR": "text",
    "VARCHAR[]": "text[]",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
    "TIMESTAMP WITH TIME ZONE": "timestamp with time zone",
}
TAKEN = """
    SELECT relname::text, coalesce(obj_description(pg_class.oid, 'pg_class'), '')
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = $1
    UNION ALL
    SELECT proname || '(' || oidvectortypes(proargtypes) || ')', coalesce(obj_description(pg_proc.oid, 'pg_proc'), '')
    FROM pg_proc JOIN pg_namespace ON pg_namespace.oid = pronamespace WHERE nspname = $1
"""
COLUMNS = """
    SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""


class Schema:
    """A PostgreSQL schema, locked against other exports. `taken` maps each object already in it to its comment."""

    def __init__(self, server: Postgres, name: str) -> None:
        self.server, self.name, self.prefix = server, name, f"{identifier(name)}."
        # If two exports run at once, the second must wait. Otherwise the tables would keep the rows of both.
        server.run(f"SELECT pg_advisory_xact_lock(hashtext('dsmstore'), hashtext({literal(name)}))")
        self.taken: dict[str, str] = dict(server.fetch(TAKEN, name))
        # CREATE SCHEMA IF NOT EXISTS would need the right to create one even where it exists.
        if not server.fetch("SELECT 1 FROM pg_namespace WHERE nspname = $1", name):
            server.run(f"CREATE SCHEMA {identifier(name)}")

    def path(self, table: str) -> str:
        return self.prefix + identifier(table)

    def columns(self, table: str) -> dict[str, str]:
        return dict(self.server.fetch(COLUMNS, self.path(table)))

    def empty(self, table: str) -> None:
        self.server.run(f"DELETE FROM {self.path(table)}")

    def fill(
        self,
        table: str,
        rows: Rows,
        advance: Callable[[int], None] = lambda _: None,
        reshape: Callable[[pa.RecordBatch], pa.RecordBatch] = lambda batch: batch,
    ) -> int:
        """Stream a query's rows into a table, and return how many there were."""
        sizes = []
        with querying():
            reader = rows.connection.sql(rows.query).to_arrow_reader(BATCH_ROWS)

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                with querying():
                    for batch in reader:
                        yield reshape(batch)
                        sizes.append(len(batch))
                        advance(len(batch))
            except OSError as error:  # Arrow's name for a query that fails midway
                raise QueryError(str(error)) from None

        self.server.load(self.name, table, batches())
        return sum(sizes)


@contextmanager
def open_schema(url: str, name: str) -> Iterator[Schema]:
    """Connect, and create the schema if need be. Unless the caller commits, everything is rolled back."""
    if not is_postgres(url):
        raise UsageError("Give a URL such as postgresql://HOST/DATABASE, or postgresql:// to use PGHOST and the like.")
    check_name("--schema", name)
    with closing(Postgres(url)) as server:
        yield Schema(server, name)


def check_name(option: str, name: str) -> None:
    """Refuse a name of over 63 bytes, which PostgreSQL would silently shorten."""
    if not 0 < len(name.encode()) <= 63:
        raise UsageError(f"{option} takes a name of 1 to 63 bytes.")
