"""The export to PostgreSQL: one transaction that loads tables of ids, and puts views and functions over them."""

import re
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.engines.dialects import transpile
from dsmstore.engines.duck import querying
from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import Script
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_arrow, to_numpy
from dsmstore.formats.outputs.rows import describe
from dsmstore.reporting import Advance, listed, task
from dsmstore.storage.sorting.order import group_starts
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.plans import Writer
from dsmstore.warehouses.postgres_functions import functions
from dsmstore.warehouses.postgres_schema import TYPES, Schema, open_schema

MARK = "Exported by dsmstore."  # --replace only touches objects whose comment ends with this
BYTEWISE = TYPES | {"VARCHAR": 'text COLLATE "C"'}  # so that words sort as they do in a store
SPELLED = "JOIN dsm.words USING ({0}) JOIN dsm.links USING ({1}) JOIN dsm.contexts USING ({2})"
TUPLES_VIEW = f"""
    SELECT word, link, context, weight FROM (
        SELECT word_id, listed.* FROM dsm.tuples,
        unnest(link_ids, context_ids, weights) AS listed(link_id, context_id, weight)
    ) AS tuples {SPELLED.format("word_id", "link_id", "context_id")}
"""
WEIGHTS_VIEW = """(
    SELECT word_id, feature_id, weight, rank,
        (feature_id >> 32)::int AS link_id, (feature_id & 2147483647)::int AS context_id
    FROM {}
)"""
LIST_LENGTH = 100  # tuples in one row. PostgreSQL would compress a row of over 2 kB, which is slow


class Table(NamedTuple):
    select: str
    indexes: tuple[str, ...] = ()  # the columns that get an index
    in_lists: bool = False  # whether rows with one first column are loaded as one row of arrays


# Rows of ids are smaller than rows of words, and load and index faster.
TABLES = {
    "words": Table("FROM dsm.words", ("word_id", "word", "key")),
    "links": Table("FROM dsm.links", ("link_id",)),
    "contexts": Table("FROM dsm.contexts", ("context_id",)),
    "tuples": Table(
        "SELECT word_id, link_id AS link_ids, context_id AS context_ids, weight AS weights"
        f" FROM dsm.tuples {SPELLED.format('word', 'link', 'context')}",
        ("word_id",),
        in_lists=True,
    ),
    "weights": Table(
        "SELECT (link_id::BIGINT << 32) + context_id AS feature_id, word_id, weight, rank FROM dsm.weights",
        ("word_id",),
    ),
    "isa": Table("FROM dsm.isa", ("hyponym_id", "hypernym_id")),
    "isa_words": Table("FROM dsm.isa_words", ("word_id", "word", "key")),
    "hyponym_factors": Table("SELECT word_id, factors::FLOAT[] AS factors FROM dsm.hyponym_factors", ("word_id",)),
    "hypernym_factors": Table("SELECT word_id, factors::FLOAT[] AS factors FROM dsm.hypernym_factors", ("word_id",)),
    "sentences": Table("FROM dsm.sentences", ("hyponym",)),
    "vectors": Table("SELECT * REPLACE (vector::FLOAT[] AS vector) FROM dsm.vectors", ("word",)),
    "variants": Table("FROM dsm.variants", ("variant",)),
    "concepts": Table("FROM dsm.concepts", ("concept",)),
    "labels": Table("FROM dsm.labels", ("label",)),
    "broader": Table("FROM dsm.broader", ("concept", "parent")),
    "ancestors": Table("FROM dsm.ancestors", ("concept", "ancestor")),
    "decisions": Table("FROM dsm.decisions"),
    "depths": Table("FROM depths"),  # the K of --hypernyms and --hyponyms, which must change along with the answers
}
OPTIONAL_TABLES = {
    "text": Table("FROM dsm.text", ("document",)),
    "terms": Table("FROM dsm.terms"),
    "tags": Table("FROM dsm.tags", ("document", "concept")),
    "hybrid_words": Table("FROM dsm.hybrid_words", ("key",)),
    "hypernyms": Table("FROM dsm.hypernyms", ("word_id", "term")),
    "hyponyms": Table("FROM dsm.hyponyms", ("word_id", "term")),
}
# Lookup compares a variant in this form, so that is what its index holds.
INDEXED_AS = {"variant": "replace(lower(variant), '-', ' ')"}


def to_postgres(contents: Contents, url: str, schema_name: str, replace: bool) -> str:
    """Export to a schema, and return the server's name.

    The tables of an earlier export are emptied and refilled, so that grants on them and views of them survive.
    """
    if contents.depths:  # computing answers is slow, so check the schema first, and hold no transaction meanwhile
        with open_schema(url, schema_name) as schema:
            _Export(contents, schema, replace)
        contents.work_out()
    with open_schema(url, schema_name) as schema:
        _Export(contents, schema, replace).run()
        schema.server.commit()
    return schema.server.name


class _Export:
    def __init__(self, contents: Contents, schema: Schema, replace: bool) -> None:
        self._contents, self._schema, self._replace = contents, schema, replace
        self._names = {f"dsm.{name}": f"{schema.prefix}dsm_{name}" for name in TABLES | OPTIONAL_TABLES}
        self._names["dsm.weights"] = WEIGHTS_VIEW.format(self._names["dsm.weights"])
        self._tables = TABLES | {name: table for name, table in OPTIONAL_TABLES.items() if contents.has(name)}
        indexes = [f"dsm_{name}_by_{column}" for name, table in self._tables.items() for column in table.indexes]
        self._claim([*contents.views, *(f"dsm_{name}" for name in self._tables), *indexes])

    def run(self) -> None:
        schema, contents, reader = self._schema, self._contents, self._contents.reader
        for name in TABLES | OPTIONAL_TABLES:  # all of them, since the last export may have had other options
            if schema.taken.get(f"dsm_{name}", "").endswith(MARK):
                schema.empty(f"dsm_{name}")
        depths = ", ".join(f"{contents.depths.get(role, 0)} AS {role}_depth" for role in ("hypernym", "hyponym"))
        contents.session.run(f"CREATE VIEW depths AS SELECT {depths}")
        writer = Writer("postgres", self._names | {"$k": "k"}, contents.lookup)
        rows = reader.manifest.tuples + reader.space.files["weights"].rows
        with task("Loading", rows) as advance:
            for name, table in self._tables.items():
                self._load(f"dsm_{name}", table, advance if name in ("tuples", "weights") else lambda _: None)
        with task("Indexing", None):
            for name, table in self._tables.items():
                self._index(f"dsm_{name}", table)
        for view in contents.views.values():
            self._show(view)
        transpiled = functions(writer, schema.prefix, contents.own_measures)
        self._claim([function.signature for function in transpiled])
        for function in transpiled:
            self._create("FUNCTION", function.signature, function.definition(schema.prefix), function.summary)

    def _claim(self, names: list[str]) -> None:
        """Raise an error if a name is taken, unless it belongs to an earlier export that may be replaced."""
        schema = self._schema
        taken, where = schema.taken.keys() & names, f"The schema {schema.name} of {schema.server.name}"
        if others := sorted(name for name in taken if not schema.taken[name].endswith(MARK)):
            raise UsageError(f"{where} has {listed(others)}, which dsmstore did not make. Choose another --schema.")
        if taken and not self._replace:
            raise UsageError(f"{where} holds an earlier export. Give --replace to replace it, or another --schema.")

    def _load(self, name: str, table: Table, advance: Advance) -> None:
        schema, path = self._schema, self._schema.path(name)
        unsorted = table.in_lists and len(self._contents.reader.manifest.tuple_files()) > 1
        rows = self._contents.session.fork().rows(table.select + " ORDER BY word_id" * unsorted)
        with querying():
            types = describe(*rows)
        lists = list(types)[1:] if table.in_lists else []
        columns = {one: f"{identifier(one)} {BYTEWISE[kind]}{'[]' * (one in lists)}" for one, kind in types.items()}
        present = schema.columns(name) if name in schema.taken else {}  # an earlier release may have made it
        if not present:
            self._create("TABLE", name, f"TABLE {path} ({', '.join(columns.values())})", "Read through the views.")
        for column in (column for column in columns if column not in present):
            if present:
                schema.server.run(f"ALTER TABLE {path} ADD COLUMN {columns[column]}")
            if column in lists:  # counting their elements would take longer than loading them
                schema.server.run(f"ALTER TABLE {path} ALTER {column} SET STATISTICS 0")
        schema.fill(name, rows, advance, _as_lists if table.in_lists else lambda batch: batch)

    def _index(self, name: str, table: Table) -> None:
        schema, path, types = self._schema, self._schema.path(name), self._schema.columns(name)
        for column in table.indexes:
            method = "hash" if types[column] == "text" else "btree"  # a B-tree would refuse a long word
            if (index := f"{name}_by_{column}") not in schema.taken:
                key = f"({transpile(INDEXED_AS[column], 'postgres')})" if column in INDEXED_AS else column
                self._create("INDEX", index, f"INDEX {index} ON {path} USING {method} ({key})", "")
        schema.server.run(f"ANALYZE {path}")

    def _show(self, view: Script) -> None:
        """Create a view, unless the hash in its comment shows that it is unchanged.

        Replacing a view blocks its readers.
        """
        if view.name == "tuples":
            sql = re.sub(r"dsm\.\w+", lambda name: self._names[name[0]], TUPLES_VIEW)
        else:
            sql = transpile(view.body, "postgres", self._names)
        summary = f"{view.summary} ({sha256(sql.encode()).hexdigest()[:8]})"
        if not self._schema.taken.get(view.name, "").startswith(summary):
            self._create("VIEW", view.name, f"OR REPLACE VIEW {self._schema.path(view.name)} AS {sql}", summary)

    def _create(self, kind: str, name: str, definition: str, summary: str) -> None:
        comment = f"COMMENT ON {kind} {self._schema.prefix}{name} IS {literal(f'{summary} {MARK}'.strip())}"
        self._schema.server.run(f"CREATE {definition}; {comment}")


def _as_lists(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Group up to 100 tuples of one word into one row of arrays. PostgreSQL loads fewer, longer rows much faster."""
    starts = group_starts(to_numpy(batch[0]), np.arange(len(batch)) // LIST_LENGTH)
    offsets = to_arrow(np.append(starts, len(batch)).astype(np.int32))
    lists = [pa.ListArray.from_arrays(offsets, column) for column in batch.columns[1:]]
    return pa.RecordBatch.from_arrays([batch[0].take(to_arrow(starts)), *lists], batch.schema.names)
