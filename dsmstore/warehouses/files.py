"""Exports that are files: plain Parquet tables, and one DuckDB file."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import scripts
from dsmstore.errors import QueryError, UsageError
from dsmstore.formats.files.destination import check_destination, replacing
from dsmstore.formats.files.folders import filling
from dsmstore.reporting import task
from dsmstore.warehouses.duckdb_macros import plain_macros

STORAGE_VERSION = "v1.3.0"  # so that DuckDB 1.x can open the file too


def to_parquet(reader: Reader, path: Path, replace: bool) -> None:
    with filling(path, replace) as draft:
        write_tables(reader.session, plain_tables(reader), draft)


def plain_tables(reader: Reader) -> dict[str, str]:
    """The query of each view, less those of evidence that the store lacks."""
    views = {name: script.body for name, script in scripts("views").items()}
    always = ("tuples", "features", "words", "links")
    return {name: sql for name, sql in views.items() if name in always or reader.session.fetch(f"{sql} LIMIT 1")}


def write_tables(session: Session, tables: Mapping[str, str], folder: Path) -> None:
    with task("Exporting", len(tables)) as advance:
        for name, sql in tables.items():
            session.run(
                f"COPY ({sql}) TO {literal(str(folder / f'{name}.parquet'))} (FORMAT parquet, COMPRESSION zstd)"
            )
            advance(1)


def to_duckdb(reader: Reader, path: Path, replace: bool) -> None:
    """The private views become tables, and the same views and macros as ever are made over them."""
    check_destination(path, [])
    if path.name.lower().split(".")[0] == "dsm":
        raise UsageError(f"DuckDB would confuse {path.name} with the schema dsm inside it. Choose another name.")
    if path.exists():
        _check_earlier(path, replace)
    session, definitions = reader.session, reader.session.definitions()
    tables = [name for name, sql in definitions.items() if sql.split()[:3] == ["CREATE", "VIEW", name] and "." in name]
    with replacing(path) as draft, task("Exporting", len(tables)) as advance:
        session.run(f"ATTACH {literal(str(draft))} AS export (TYPE duckdb, STORAGE_VERSION '{STORAGE_VERSION}')")
        try:
            session.run("CREATE SCHEMA export.dsm")
            for name in tables:
                unsorted = name == "dsm.tuples" and len(reader.manifest.tuple_files()) > 1
                session.run(f"CREATE TABLE export.{name} AS FROM {name}{' ORDER BY word' * unsorted}")
                advance(1)
            inside = session.fork()
            inside.run("USE export")
            for statement in [sql for name, sql in definitions.items() if name not in tables] + plain_macros(reader):
                inside.run(statement)
            inside.run("CHECKPOINT; USE memory")
        finally:
            session.run("DETACH export")
            Path(f"{draft}.wal").unlink(missing_ok=True)
    Path(f"{path.resolve()}.wal").unlink(missing_ok=True)  # DuckDB would replay the earlier file's log on the new one


def _check_earlier(path: Path, replace: bool) -> None:
    if not replace:
        raise UsageError(f"{path} exists. Give --replace to replace an earlier export.")
    try:
        with closing(Session()) as session:
            session.run(f"ATTACH {literal(str(path.resolve()))} AS earlier (TYPE duckdb, READ_ONLY)")
            session.run("DESCRIBE earlier.dsm.weights")
    except QueryError:
        raise UsageError(f"{path} is not an earlier export, or is in use. Close it, or choose another name.") from None
