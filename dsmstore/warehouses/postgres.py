"""The export to PostgreSQL: one transaction that loads tables of ids, and puts views and functions over them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, NamedTuple

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import querying
from dsmstore.engines.postgres import Postgres, is_postgres
from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import scripts
from dsmstore.errors import UsageError
from dsmstore.formats.outputs.rows import describe
from dsmstore.reporting import Advance, listed, task
from dsmstore.warehouses.plans import Writer
from dsmstore.warehouses.postgres_functions import functions

MARK = "Exported by dsmstore."  # ends the comment of everything that --replace may replace
BATCH_ROWS = 1 << 13  # a batch fits in the socket's buffer, so the server works while the next is made
TYPES = {
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    "FLOAT[]": "real[]",
    "VARCHAR": 'text COLLATE "C"',  # words sort bytewise, as in a store
}
SPELLED = "JOIN dsm.words USING ({0}) JOIN dsm.links USING ({1}) JOIN dsm.contexts USING ({2})"
TUPLES_VIEW = "SELECT word, link, context, weight FROM dsm.tuples " + SPELLED.format("word_id", "link_id", "context_id")


class Table(NamedTuple):
    select: str
    indexes: tuple[str, ...] = ()  # the columns of each


# Rows of ids are smaller than rows of words, and load and index faster.
TABLES = {
    "words": Table("FROM dsm.words", ("word_id", "word", "key")),
    "links": Table("FROM dsm.links", ("link_id",)),
    "contexts": Table("FROM dsm.contexts", ("context_id",)),
    "tuples": Table(
        f"SELECT weight, word_id, link_id, context_id FROM dsm.tuples {SPELLED.format('word', 'link', 'context')}",
        ("word_id",),
    ),
    "weights": Table(
        "SELECT word_id, link_id::INTEGER AS link_id, context_id::INTEGER AS context_id, weight, rank FROM dsm.weights",
        ("word_id",),
    ),
    "isa": Table("FROM dsm.isa", ("hyponym_id", "hypernym_id")),
    "isa_words": Table("FROM dsm.isa_words", ("word_id", "word", "key")),
    "hyponym_factors": Table("SELECT word_id, factors::FLOAT[] AS factors FROM dsm.hyponym_factors", ("word_id",)),
    "hypernym_factors": Table("SELECT word_id, factors::FLOAT[] AS factors FROM dsm.hypernym_factors", ("word_id",)),
    "sentences": Table("FROM dsm.sentences", ("hyponym",)),
    "vectors": Table("SELECT * REPLACE (vector::FLOAT[] AS vector) FROM dsm.vectors", ("word",)),
}
TAKEN = """
    SELECT relname::text, coalesce(obj_description(pg_class.oid, 'pg_class'), '')
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = $1
    UNION ALL
    SELECT proname || '(' || oidvectortypes(proargtypes) || ')', coalesce(obj_description(pg_proc.oid, 'pg_proc'), '')
    FROM pg_proc JOIN pg_namespace ON pg_namespace.oid = pronamespace WHERE nspname = $1
"""


def to_postgres(reader: Reader, url: str, schema: str, replace: bool) -> str:
    """An earlier export is emptied and filled again, so grants on it and views of it stay. Gives the server's name."""
    with closing(connect(url, schema)) as server:
        _Export(reader, server, schema).run(replace)
        server.commit()
    return server.name


def connect(url: str, schema: str) -> Postgres:
    if not is_postgres(url):
        raise UsageError("Give a URL such as postgresql://HOST/DATABASE, or postgresql:// to use PGHOST and the like.")
    check_name("--schema", schema)
    return Postgres(url)


def check_name(option: str, name: str) -> None:
    """The server would cut a longer one short."""
    if not 0 < len(name.encode()) <= 63:
        raise UsageError(f"{option} takes a name of 1 to 63 bytes.")


def ensure_schema(server: Postgres, schema: str) -> None:
    """CREATE SCHEMA IF NOT EXISTS would need the right to create one even where it exists."""
    if not server.fetch("SELECT 1 FROM pg_namespace WHERE nspname = $1", schema):
        server.run(f"CREATE SCHEMA {identifier(schema)}")


class _Export:
    def __init__(self, reader: Reader, server: Postgres, schema: str) -> None:
        self._reader, self._server, self._schema, self._in = reader, server, schema, f"{identifier(schema)}."
        self._taken: dict[str, str] = dict(server.fetch(TAKEN, schema))

    def run(self, replace: bool) -> None:
        server, names = self._server, {f"dsm.{name}": f"{self._in}dsm_{name}" for name in TABLES}
        indexes = [f"dsm_{name}_by_{column}" for name, table in TABLES.items() for column in table.indexes]
        self._claim([*scripts("views"), *(f"dsm_{name}" for name in TABLES), *indexes], replace)
        ensure_schema(server, self._schema)
        if emptied := [names[f"dsm.{name}"] for name in TABLES if f"dsm_{name}" in self._taken]:
            server.run(f"TRUNCATE {', '.join(emptied)}")
        weights = f"(SELECT *, (link_id::bigint << 32) + context_id AS feature_id FROM {names['dsm.weights']})"
        writer = Writer("postgres", names | {"dsm.weights": weights, "$k": "k"})
        rows = self._reader.manifest.tuples + self._reader.space.files["weights"].rows
        with ThreadPoolExecutor(1) as meanwhile, task("Loading", rows) as advance:
            transpiled = meanwhile.submit(functions, writer, self._in)
            for name, table in TABLES.items():
                self._load(f"dsm_{name}", table, advance if name in ("tuples", "weights") else lambda _: None)
        for name, view in scripts("views").items():
            sql = Writer("postgres", names).transpile(TUPLES_VIEW if name == "tuples" else view.body)
            self._create("VIEW", name, f"OR REPLACE VIEW {self._in}{name} AS {sql}", view.summary)
        self._claim([function.signature for function in transpiled.result()], replace)
        for function in transpiled.result():
            self._create("FUNCTION", function.signature, function.definition(self._in), function.summary)

    def _claim(self, names: list[str], replace: bool) -> None:
        """Each name must be free, or that of an earlier export which is to be replaced."""
        taken, where = self._taken.keys() & names, f"The schema {self._schema} of {self._server.name}"
        if others := sorted(name for name in taken if not self._taken[name].endswith(MARK)):
            raise UsageError(f"{where} has {listed(others)}, which dsmstore did not make. Choose another --schema.")
        if taken and not replace:
            raise UsageError(f"{where} holds an earlier export. Give --replace to replace it, or another --schema.")

    def _load(self, name: str, table: Table, advance: Advance) -> None:
        session = self._reader.session.fork()
        rows = session.rows(table.select)
        with querying():
            types = describe(*rows)
            batches: Any = rows.connection.sql(rows.query).to_arrow_reader(BATCH_ROWS)

        def counted() -> Iterator[pa.RecordBatch]:
            with querying():
                for batch in batches:
                    yield batch
                    advance(len(batch))

        columns = ", ".join(f"{identifier(column)} {TYPES[kind]}" for column, kind in types.items())
        self._create("TABLE", name, f"TABLE IF NOT EXISTS {self._in}{name} ({columns})", "Read through the views.")
        for column in table.indexes:
            self._server.run(f"DROP INDEX IF EXISTS {self._in}{name}_by_{column}")
        self._server.load(self._schema, name, batches.schema, counted())
        for column in table.indexes:
            method = "hash" if types[column] == "VARCHAR" else "btree"  # a B-tree would refuse a long word
            if name == "dsm_tuples" and len(self._reader.manifest.tuple_files()) == 1:
                method = "brin"  # they arrive nearly sorted, and no function reads them
            index = f"INDEX {name}_by_{column} ON {self._in}{name} USING {method} ({column})"
            self._create("INDEX", f"{name}_by_{column}", index, "")
        self._server.run(f"ANALYZE {self._in}{name}")

    def _create(self, kind: str, name: str, definition: str, summary: str) -> None:
        self._server.run(f"CREATE {definition}")
        self._server.run(f"COMMENT ON {kind} {self._in}{name} IS {literal(f'{summary} {MARK}'.strip())}")
