"""The public views and macros, in a database of their own, where a user's SQL runs."""

import re
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from dsmstore.arguments import Methods, Parameters, Table
from dsmstore.catalog.lexicon import lexicon_view
from dsmstore.catalog.taxonomy import define_taxonomy
from dsmstore.catalog.text import define_tags, define_text
from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Rows, Session, querying
from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import SQL, compose, names_in, scripts
from dsmstore.errors import QueryError, UsageError
from dsmstore.models.spaces.measures import LENCI_BENOTTO

if TYPE_CHECKING:
    import pyarrow as pa

    from dsmstore.catalog.batches import Batches
    from dsmstore.catalog.macros import Macros
    from dsmstore.discovery.evidence import Method

# A macro's parameters replace any column with the same name, so no step has a column u, v, k or measure.
ONE_PAIR = "SELECT 1 AS position, u::VARCHAR AS hyponym, v::VARCHAR AS hypernym"
TABLE_OF_PAIRS = """
    SELECT row_number() OVER () AS position, hyponym::VARCHAR AS hyponym, hypernym::VARCHAR AS hypernym
    FROM query_table(pairs_table)
"""
OTHER_MACROS = ("score_pairs", "shared_features", "hypernyms", "hyponyms", "concordance", "tag")  # than the methods
CALL = re.compile(r'(\w+)"?\s*(?:\(|/\*|--)')
MISSING_NAME = re.compile(r"(?P<error>with name (?P<name>\S+) does not exist!)(\nDid you mean .*)?")
LISTS_THE_CATALOG = re.compile(r"\b(show|information_schema|duckdb_\w+|pragma|query|query_table)\b", re.IGNORECASE)


class Catalog:
    """Runs a user's SQL, one statement at a time. Its macros get their answers from `reader`, as the commands do."""

    def __init__(self, reader: Reader, session: Session, check_stop: Callable[[], None] = lambda: None) -> None:
        self.reader, self.session, self._lock = reader, session, threading.RLock()
        define_views(reader, session)
        define_text(reader, session, check_stop)
        define_tags(reader, session)
        self._measures = [*scripts("measures"), *scripts("isa"), *scripts("similarities"), "hybrid"]
        for name in self._measures:
            session.define(name, partial(self._measure, name))
        session.define("embedding", self._embedding)  # replaces the measure's macro by one that also takes one word
        for name in ("terms", "synonyms"):
            session.define(name, partial(self._terms, name))
        session.define("lexicon", partial(lexicon_view, reader))
        session.define("score_pairs", self._score_pairs)
        session.define("hypernyms", partial(self._search, "hypernym"))
        session.define("hyponyms", partial(self._search, "hyponym"))

    def table(
        self, sql: str, parameters: Parameters | None, measures: Methods | None, tables: Mapping[str, Table]
    ) -> "pa.Table":
        """Run one or more statements, and return the last one's rows. They may read `tables` by name."""
        from dsmstore.formats.arrays import to_table

        with self._lock, ExitStack() as attached, querying():
            for name, table in tables.items():
                self.session.attach(name, _scannable(name, table))
                attached.callback(self.session.connection.unregister, name)
            relation = self._run(sql, parameters, measures)
            return to_table() if relation is None else relation.to_arrow_table()

    def rows(self, sql: str, measures: Methods | None = None) -> Rows | None:
        """Like `table`, but the rows are fetched later, before the next call. Return None for no result."""
        with self._lock:
            if (relation := self._run(sql, None, measures)) is None:
                return None
            self.session.attach("last_result", relation)
        return Rows(self.session.connection, "FROM last_result")

    def _run(self, sql: str, parameters: Parameters | None, measures: Methods | None) -> Any:
        if measures:
            for method in own_macros(self.reader, measures):
                self._macros.methods[method.name] = method
                self.session.run(self._measure(method.name))
        # A measure's macro is only created if it is called, since a name such as `frequency` is usually a column.
        named = [name for name in names_in(sql) if name not in self._measures] + CALL.findall(sql.lower())
        if "embeddings" in named:
            self.reader.embedding.warn_if_stale()
        self.session.create(None if LISTS_THE_CATALOG.search(sql) else named)
        try:
            with querying():
                return self.session.connection.sql(sql, params=parameters)
        except QueryError as error:
            raise QueryError(MISSING_NAME.sub(self._with_suggestion, str(error))) from None

    def _with_suggestion(self, match: re.Match[str]) -> str:
        """Rewrite DuckDB's "Did you mean" to suggest our views and macros, which it cannot see until they are used."""
        ours = get_close_matches(match["name"].lower(), [one for one in self.session.names if "." not in one], 1, 0.75)
        if not ours and not re.search(r"pg_|duckdb_|sqlite_|information_schema|dsm", match[0]):
            return match[0]
        return match["error"] + "".join(f'\nDid you mean "{name}"?' for name in ours)

    @cached_property
    def _batches(self) -> "Batches":
        from dsmstore.catalog.batches import Batches

        return Batches()

    @cached_property
    def _macros(self) -> "Macros":
        """Made on first use, so that a query that only reads views does not import the search code."""
        from dsmstore.catalog.macros import Macros

        return Macros(self.reader)

    def _measure(self, name: str) -> str:
        return f"CREATE OR REPLACE MACRO {identifier(name)}(u, v) AS {self._score(name)}"

    def _score(self, name: str) -> str:
        self._batches.work[name] = partial(self._macros.score, name)
        return self._batches.call(self.session, name, "DOUBLE", "u", "v")

    def _embedding(self) -> str:
        self._batches.work["dsm.vector"] = self._macros.vectors
        vector = f"{self._batches.call(self.session, 'dsm.vector', 'FLOAT[]', 'u')}::{self.reader.embedding.array_type}"
        return f"CREATE MACRO embedding(u) AS {vector}, (u, v) AS {self._score('embedding')}"

    def _terms(self, name: str) -> str:
        from dsmstore.catalog.terms import terms_view

        return terms_view(name, self.reader, self.session, self._batches)

    def _score_pairs(self) -> str:
        self._batches.work["dsm.pairs"] = partial(self._macros.scores, list(LENCI_BENOTTO))
        gives = f"STRUCT({', '.join(f'{name} DOUBLE' for name in LENCI_BENOTTO)}, missing VARCHAR)"
        scores = self._batches.call(self.session, "dsm.pairs", gives, "hyponym", "hypernym")
        scored = f"SELECT *, {scores} AS scores FROM ({TABLE_OF_PAIRS})"
        body = f"SELECT hyponym, hypernym, unnest(scores) FROM ({scored}) ORDER BY position"
        return f"CREATE MACRO score_pairs(pairs_table) AS TABLE {body}"

    def _search(self, role: str) -> str:
        from dsmstore.discovery.methods import DEFAULT

        self._batches.work[f"dsm.{role}s"] = partial(self._macros.searches, role == "hyponym")
        gives = "STRUCT(rank BIGINT, other VARCHAR, score DOUBLE)[]"
        lists = self._batches.call(self.session, f"dsm.{role}s", gives, "u", "measure", "k")
        rows = f"SELECT u::VARCHAR AS dsm_term, unnest({lists}) AS dsm_row"
        body = f"SELECT dsm_term AS term, dsm_row.rank, dsm_row.other AS {role}, dsm_row.score FROM ({rows}) ORDER BY 2"
        return f"CREATE MACRO {role}s(u, k := 10, measure := {literal(DEFAULT)}) AS TABLE {body}"


def _scannable(name: str, table: Table) -> Any:
    """Return a table in a form that DuckDB can read. A frame already is, and a dict of columns is converted."""
    if isinstance(table, str | PathLike | list | tuple):
        raise UsageError(f"{name} must be a frame or a dict of columns. Name a file in the query, as in FROM 'a.csv'.")
    if not isinstance(table, Mapping):
        return table
    from dsmstore.formats.tables.columnar import frame_as_arrow

    return frame_as_arrow(table, f"the table {name}")


def own_macros(reader: Reader, given: Methods | None) -> list["Method"]:
    """Return the user's own measures among those given, which are to become macros.

    A macro hides any function of the same name, so a measure named `least` would change what `invcl` computes.
    """
    from dsmstore.discovery.methods import built_in_methods, choose

    own = [method for method in choose(reader, given, ()) if method not in built_in_methods().values()]
    queries = [script.body for folder in SQL.iterdir() for script in scripts(folder.name).values()]
    for method in own:
        queries += [method.measure.expression, *(one.call for one in method.measure.aggregates)]
    taken = {*built_in_methods(), *OTHER_MACROS, *CALL.findall(" ".join(queries).lower())}
    if clashes := [method.name for method in own if method.name in taken]:
        raise UsageError(f"SQL already has a function named {clashes[0]!r}. Rename the measure's file, or its column.")
    return own


def define_views(reader: Reader, session: Session) -> None:
    """Register the public views, and the macros that are written in plain SQL."""
    if session is not reader.session:
        reader.define_tables(session)
    define_taxonomy(reader, session)
    for view in scripts("views").values():
        session.define(view.name, partial("CREATE VIEW {0.name} AS {0.body}".format, view))
    session.define("shared_features", partial(_shared_features, reader))


def _shared_features(reader: Reader) -> str:
    body = compose(scripts("macros")["shared_features"].body, pairs=ONE_PAIR, guesses=reader.guesses())
    return f"CREATE MACRO shared_features(u, v) AS TABLE {body}"
