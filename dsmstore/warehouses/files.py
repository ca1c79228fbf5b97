"""The exports to a folder of Parquet tables and to one DuckDB file."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from dsmstore.catalog.taxonomy import NAMES as TAXONOMY_TABLES
from dsmstore.discovery.reader import TABLES
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import scripts
from dsmstore.errors import QueryError, UsageError
from dsmstore.formats.files.destination import check_destination, replacing
from dsmstore.formats.files.folders import filling
from dsmstore.formats.files.written import has_written_name, note_written
from dsmstore.reporting import listed, task
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.duckdb_macros import MACROS, OWN_MEASURE, plain_macros

STORAGE_VERSION = "v1.3.0"  # so that DuckDB 1.x can open the file too
OBJECTS = f"""
    SELECT kind, schema_name, name FROM (
        SELECT 'table' AS kind, database_name, schema_name, table_name AS name FROM duckdb_tables()
        UNION ALL SELECT 'view', database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
        UNION SELECT 'macro', database_name, schema_name, function_name FROM duckdb_functions()
            WHERE NOT internal AND comment IS DISTINCT FROM {literal(OWN_MEASURE)}
        UNION ALL SELECT 'type', database_name, schema_name, type_name FROM duckdb_types() WHERE NOT internal
        UNION ALL SELECT 'sequence', database_name, schema_name, sequence_name FROM duckdb_sequences()
    ) WHERE database_name = 'earlier'
"""
PRIVATE_TABLES = (
    *TABLES,
    *TAXONOMY_TABLES,
    "tuples",
    "words",
    "links",
    "contexts",
    "weights",
    "vectors",
    "hybrid_words",
)


def to_parquet(contents: Contents, path: Path, replace: bool) -> None:
    with filling(path, replace) as draft:
        write_tables(contents.session, plain_tables(contents), draft)


def plain_tables(contents: Contents) -> dict[str, str]:
    """Return the query of each view to export. Empty optional views, such as `isa`, are left out."""
    views = {name: script.body for name, script in contents.views.items()}
    always = ("tuples", "features", "words", "links", *TAXONOMY_TABLES * bool(contents.reader.manifest.taxonomy))
    return {name: sql for name, sql in views.items() if name in always or contents.session.fetch(f"{sql} LIMIT 1")}


def write_tables(session: Session, tables: Mapping[str, str], folder: Path) -> None:
    with task("Exporting", len(tables)) as advance:
        for name, sql in tables.items():
            session.run(
                f"COPY ({sql}) TO {literal(str(folder / f'{name}.parquet'))} (FORMAT parquet, COMPRESSION zstd)"
            )
            advance(1)


def to_duckdb(contents: Contents, path: Path, replace: bool) -> None:
    """Write a DuckDB file: the store's data as private tables, with the usual views and macros over them."""
    if path.name.lower().split(".")[0] == "dsm":
        raise UsageError(f"DuckDB would confuse {path.name} with the schema dsm inside it. Choose another name.")
    if path.is_file():
        _check_earlier(path, replace)
        if not has_written_name(path):
            note_written(path)  # it has just been found to be an export, which was moved or copied here
    check_destination(path, [])
    session, definitions = contents.session, contents.session.definitions()
    tables = [name for name, sql in definitions.items() if sql.split()[:3] == ["CREATE", "VIEW", name] and "." in name]
    with replacing(path) as draft, task("Exporting", len(tables)) as advance:
        session.run(f"ATTACH {literal(str(draft))} AS export (TYPE duckdb, STORAGE_VERSION '{STORAGE_VERSION}')")
        try:
            session.run("CREATE SCHEMA export.dsm")
            for name in tables:
                unsorted = name == "dsm.tuples" and len(contents.reader.manifest.tuple_files()) > 1
                session.run(f"CREATE TABLE export.{name} AS FROM {name}{' ORDER BY word' * unsorted}")
                advance(1)
            inside = session.fork()
            inside.run("USE export")
            for statement in [sql for name, sql in definitions.items() if name not in tables] + plain_macros(contents):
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
            objects = session.fetch(OBJECTS)
    except QueryError:
        raise UsageError(f"{path} is not an earlier export, or is in use. Close it, or choose another name.") from None
    optional = [name for name in scripts("exports") if ("table", "dsm", name) in objects]
    ours = {("table", "dsm", name) for name in [*PRIVATE_TABLES, *optional]}
    ours |= {("view", "main", name) for name in [*scripts("views"), *optional]}
    ours |= {("macro", "main", name) for name in MACROS}
    if others := [f"the {kind} {name}" for kind, _, name in sorted(set(objects) - ours)]:
        raise UsageError(
            f"{path} also holds {listed(others)}, which dsmstore did not make and --replace would lose. "
            "Export to another file, and ATTACH it from this one."
        )
