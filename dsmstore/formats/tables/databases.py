"""A table or a query of a DuckDB file or a PostgreSQL database. Both are only ever read."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.engines.postgres import Postgres
from dsmstore.engines.quoting import identifier, literal
from dsmstore.errors import InputError, QueryError
from dsmstore.formats.tables.snapshots import BATCH_ROWS, Snapshot
from dsmstore.reporting import listed
from dsmstore.resources import Resources

DUCKDB_EXTENSIONS = (".duckdb", ".ddb", ".db")
RESERVED_NAMES = ("memory", "system", "temp", "main")
USUAL_TABLE = "tuples"
# Each gives a table's schema, its name, and whether the name alone finds it.
DUCKDB_TABLES = """
    SELECT table_schema, table_name, table_schema = 'main'
    FROM information_schema.tables
    WHERE table_catalog = current_database()
"""
POSTGRES_TABLES = """
    SELECT nspname::text, relname::text, pg_table_is_visible(pg_class.oid)
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
"""


@contextmanager
def from_postgres(url: str, table: str | None, query: str | None) -> Iterator[Snapshot]:
    with closing(Postgres(url, read_only=True)) as server:
        server.run("SET synchronize_seqscans = off")  # so that an unchanged table comes in the same order
        part, sql = _chosen(server.name, server.fetch(POSTGRES_TABLES), table, query)
        yield Snapshot(server.name + part, server.name + part, server.stream(sql), table=part[1:])


@contextmanager
def from_duckdb(path: Path, table: str | None, query: str | None, resources: Resources) -> Iterator[Snapshot]:
    def tables() -> Iterator[pa.Table]:
        with _refusing(path, "Nothing was changed"):
            if [one.type for one in session.connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
                raise InputError(str(path), "the query is not one SELECT", "Give one that only reads")
            reader: Any = session.connection.sql(sql).to_arrow_reader(BATCH_ROWS)
            yield pa.Table.from_batches([], reader.schema)
            yield from (pa.Table.from_batches([batch]) for batch in reader)

    if not path.is_file():
        raise InputError(str(path), "there is no such file", "Check the path")
    with closing(Session(resources.threads, f"{max(100, resources.memory // 4_000_000)}MB")) as session:
        with _refusing(path, "Give a DuckDB file that nothing else has open for writing"):
            # It keeps its usual name, which its own views may use, unless DuckDB has that name for itself.
            alias = " AS given" if path.resolve().name.lower().split(".")[0] in RESERVED_NAMES else ""
            session.run(f"DROP SCHEMA dsm; ATTACH {literal(str(path.resolve()))}{alias} (TYPE duckdb, READ_ONLY)")
            ((name,),) = session.fetch("SELECT database_name FROM duckdb_databases() WHERE readonly")
            session.run(f"USE {identifier(name)}.main")
        part, sql = _chosen(str(path), session.fetch(DUCKDB_TABLES), table, query)
        yield Snapshot(f"{path}{part}", f"{path.resolve()}{part}", tables(), table=part[1:], part=part)


def _chosen(
    database: str, tables: list[tuple[str, str, bool]], given: str | None, query: str | None
) -> tuple[str, str]:
    """Return a suffix for the source's name, such as `#public.counts`, and the SQL that reads the table or query.

    The user's table name is only matched against the database's own list, so it never reaches SQL.
    """
    if query is not None:
        # A query may hold anything, even a password, so only its hash is kept.
        digest = hashlib.sha256(" ".join(query.split()).encode()).hexdigest()
        return f"#query-{digest[:8]}", query.strip().rstrip("; \n") + "\n"
    wanted = given if given is not None else tables[0][1] if len(tables) == 1 else USUAL_TABLE
    matches: dict[tuple[bool, bool], list[tuple[str, str]]] = {}
    for schema, name, visible in tables:
        names = (name, identifier(name))
        spellings = [*names, *(f"{first}.{last}" for first in (schema, identifier(schema)) for last in names)]
        if wanted.lower() in map(str.lower, spellings):
            matches.setdefault((wanted in spellings, visible), []).append((schema, name))
    best = matches[max(matches)] if matches else []
    if len(best) != 1:
        choices = sorted(f"{schema}.{name}" for schema, name, *_ in best or tables)
        cause = f"{'several tables are' if best else 'there is no table'} named {wanted!r}"
        if given is None and len(tables) > 1:
            cause = f"it has {len(tables)} tables, and none was chosen"
        cure = f"Give --table with one of: {listed(choices, most=20)}" if choices else "It has no tables"
        raise InputError(database, cause, cure)
    return f"#{'.'.join(best[0])}", f"SELECT * FROM {'.'.join(map(identifier, best[0]))}"


@contextmanager
def _refusing(path: Path, cure: str) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except (QueryError, duckdb.Error, OSError, pa.ArrowException) as error:
        raise InputError(str(path), " ".join(str(error).split("\n\nLINE")[0].split()).rstrip(".!?"), cure) from None
