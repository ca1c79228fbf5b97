"""Runs SQL that may read a store and do nothing else, for the explorer.

There are two protections. DuckDB may open only the store's own files, and its settings are locked. That would still let
it overwrite those files, so a query must also be a single SELECT that uses only the features listed here.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from dsmstore.arguments import Pathish
from dsmstore.catalog.batches import Batches, Work
from dsmstore.catalog.catalog import Catalog
from dsmstore.catalog.lexicon import lexicon_files
from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Rows, Session, parquet_patterns, querying
from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import scripts
from dsmstore.errors import QueryError, UsageError, check_range, unknown_choice
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.frames import to_frame
from dsmstore.formats.outputs.rows import choose_format, describe, is_numeric
from dsmstore.formats.outputs.saving import save_rows
from dsmstore.reporting import Advance, showing

if TYPE_CHECKING:
    import polars as pl

TABLE_FUNCTIONS = {"generate_series", "histogram", "json_each", "json_tree", "range", "repeat", "unnest"}
TABLE_FUNCTIONS |= {"duckdb_columns", "duckdb_functions", "duckdb_views"}
PLANNING_FUNCTIONS = {"json_serialize_plan"}  # which bind SQL that is given as text
READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "CTE_NODE", "RECURSIVE_CTE_NODE"}  # a WITH may hold a COPY
SAVED_FORMATS = ("csv", "tsv", "jsonl", "xlsx")
MOST_ROWS = 1_000_000  # of a page or a file
LONGEST_CELL = 2000  # in a page
LONGEST_QUERY = 100_000
MOST_SPILLED = "10GB"
BATCH_ROWS = 20_000  # after this many rows, a macro checks whether it has been stopped
ELSEWHERE = "For anything else, use: dsmstore sql"
DESCRIPTIONS = {  # for the views and macros that have no file in sql/
    "text": "Every sentence of the kept text.",
    "terms": "The terms that were found in the text, the best first.",
    "synonyms": "Pairs of those terms that probably mean the same.",
    "tags": "How often each document mentions each concept of the saved taxonomy.",
    "lexicon": "WordNet's nouns, with their synonyms and hypernyms.",
    "concordance": "A word in its sentences, as in concordance('lion').",
    "hypernyms": "What a word is a kind of, as in hypernyms('lion').",
    "hyponyms": "The kinds of a word, as in hyponyms('animal').",
    "score_pairs": "Five measures for each hyponym and hypernym of the table with this name.",
    "hybrid": "The probability that u is a kind of v.",
    "tag": "The concepts of the saved taxonomy that a text mentions.",
}
LISTING = """
    SELECT table_name AS name, 'view' AS kind, list(column_name ORDER BY column_index) AS columns
    FROM duckdb_columns() WHERE NOT internal AND schema_name = 'main' GROUP BY ALL
    UNION ALL
    SELECT function_name, replace(function_type, '_', ' '), parameters
    FROM duckdb_functions() WHERE NOT internal AND schema_name = 'main' AND function_type LIKE '%macro'
    ORDER BY kind DESC, name, columns
"""


class ConfinedSql:
    """Runs read-only queries. Each gets its own database, so they run side by side and leave nothing behind."""

    def __init__(self, reading: Callable[[], AbstractContextManager[Reader]]) -> None:
        self._reading, self._stopped = reading, threading.Event()

    def page(self, query: str, offset: int = 0, limit: int = 100) -> "pl.DataFrame":
        """Return some of a query's rows for display. Whatever is not a number becomes text, cut at 2,000 characters.

        Each call runs the query again, and rows that tie in its ORDER BY may then change places. To show pages that
        never overlap, fetch all their rows with one call.
        """
        check_range("offset", offset, 0, 2**60)
        check_range("limit", limit, 1, MOST_ROWS)
        with self._rows(query) as rows:
            columns = describe(rows.connection, rows.query)
            cells = ", ".join(_cell(identifier(name), kind) for name, kind in columns.items())
            paged = f"SELECT {cells} FROM ({rows.query} LIMIT {limit:d} OFFSET {offset:d})"
            return to_frame(rows._replace(query=paged).arrow())

    def save(self, query: str, path: Pathish, format: str | None = None) -> None:
        """Write all of a query's rows, up to a million, as csv, tsv, jsonl or xlsx."""
        if (format := choose_format(format, Path(path), False)) not in SAVED_FORMATS:
            raise unknown_choice("format", format, SAVED_FORMATS)
        with self._rows(query) as rows:
            rows.connection.execute(f"CREATE TEMP TABLE saved AS {rows.query} LIMIT {MOST_ROWS + 1}")
            if rows.connection.execute("SELECT count(*) FROM saved").fetchall()[0][0] > MOST_ROWS:
                raise UsageError(f"The result has over {MOST_ROWS:,} rows. Add a LIMIT, or use: dsmstore sql -o FILE")
            save_rows(rows.connection, "FROM saved", Path(path), format)

    def listing(self) -> "pl.DataFrame":
        """List each view and macro: its name, kind, columns or parameters, and description."""
        with self._catalog() as catalog:
            catalog.session.create()
            rows = catalog.session.arrow(LISTING)
        folders = ("measures", "isa", "similarities", "macros", "views")
        texts = {name: script.summary for folder in folders for name, script in scripts(folder).items()} | DESCRIPTIONS
        return to_frame(
            rows.append_column("description", to_texts([texts.get(name, "") for name in rows["name"].to_pylist()]))
        )

    def stop(self) -> None:
        """Stop the running queries and refuse later ones: all raise a QueryError. Any thread may call it."""
        self._stopped.set()

    @contextmanager
    def _rows(self, query: str) -> Iterator[Rows]:
        check_range("The length of a query", len(query), 0, LONGEST_QUERY)
        with self._catalog() as catalog:
            query = query.encode(errors="replace").decode()
            _check(catalog.session, query)
            rows = catalog.rows(query)
            assert rows is not None
            yield rows

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        with self._reading() as reader:
            session, ended = reader.session.sibling(), threading.Event()
            watcher = threading.Thread(target=self._watch, args=(session, ended), daemon=True)
            watcher.start()
            try:
                with querying():
                    catalog = _StoppableCatalog(reader, session, self._stopped)
                    _confine(session, reader)
                    _refuse_if(self._stopped)
                    yield catalog
            except (KeyboardInterrupt, QueryError):
                _refuse_if(self._stopped)
                raise
            finally:
                ended.set()
                watcher.join()
                session.close()

    def _watch(self, session: Session, ended: threading.Event) -> None:
        """After `stop`, interrupt the session until its query ends.

        A single interrupt is lost between two statements.
        """
        while not ended.wait(0.05):
            if self._stopped.is_set():
                session.connection.interrupt()


def _confine(session: Session, reader: Reader) -> None:
    paths = [str(reader.folder / file.path) for file in reader.manifest.files()]
    paths += [str(reader.locate(file)) for file in reader.manifest.files() if file.upgrade]
    paths += map(str, lexicon_files(reader).values())
    allowed = ", ".join(map(literal, {*paths, *parquet_patterns(paths)}))
    resources = reader.session.resources
    session.run(f"""
        SET threads = {max(1, resources.threads - 1):d};
        SET memory_limit = '{resources.memory // 2:d}B';
        SET max_temp_directory_size = '{MOST_SPILLED}';
        SET allowed_paths = [{allowed}];
        SET enable_external_access = false;
        SET autoload_known_extensions = false;
        SET allowed_configs = ['enable_progress_bar'];  -- which each fork sets
        SET lock_configuration = true
    """)


def _check(session: Session, query: str) -> None:
    statements = session.connection.extract_statements(query)
    if len(statements) != 1:
        raise QueryError(f"Give one query, not {len(statements)}.")

    def check_node(node: dict[str, Any]) -> dict[str, Any]:
        kind = str(node.get("type"))
        if node.get("error") or (kind.endswith("_NODE") and kind not in READING_NODES):
            raise QueryError(f"Only a query that reads may run here: SELECT, FROM, DESCRIBE or SUMMARIZE. {ELSEWHERE}")
        is_table = kind == "TABLE_FUNCTION"
        name = (node["function"] if is_table else node).get("function_name", "").lower()
        if name in PLANNING_FUNCTIONS or (is_table and name not in TABLE_FUNCTIONS and not session.is_defined(name)):
            raise QueryError(f"Only the store can be read here, so {name}() cannot be called. {ELSEWHERE}")
        return node

    ((tree,),) = session.fetch("SELECT json_serialize_sql($query)", query=query)  # an error, unless it is a SELECT
    try:
        json.loads(tree, object_hook=check_node)
    except RecursionError:
        raise QueryError(f"The query is nested too deeply to be checked. {ELSEWHERE}") from None


def _cell(column: str, kind: str) -> str:
    if is_numeric(kind) and "HUGE" not in kind:
        return column
    if kind == "HUGEINT":  # as a sum of integers is, and Arrow has no such type
        return f"{column}::DECIMAL(38, 0) AS {column}"
    text = f"{column}::VARCHAR"
    return f"if(length({text}) > {LONGEST_CELL}, left({text}, {LONGEST_CELL}) || '…', {text}) AS {column}"


def _refuse_if(stopped: threading.Event) -> None:
    if stopped.is_set():
        raise QueryError("The query was stopped.") from None


class _StoppableCatalog(Catalog):
    """A catalog whose macros check whether they were stopped. DuckDB cannot interrupt Python code."""

    def __init__(self, reader: Reader, session: Session, stopped: threading.Event) -> None:
        self._stopped = stopped
        super().__init__(reader, session, partial(_refuse_if, stopped))

    @cached_property
    def _batches(self) -> Batches:
        return _StoppableBatches(self._stopped)


class _StoppableBatches(Batches):
    def __init__(self, stopped: threading.Event) -> None:
        super().__init__()
        self._stopped = stopped

    def call(self, session: Session, name: str, gives: str, u: str, v: str = "NULL", k: str = "NULL") -> str:
        self.work[name] = partial(_in_steps, self.work[name], self._stopped)
        return super().call(session, name, gives, u, v, k)


def _in_steps(work: Work, stopped: threading.Event, rows: pa.Table) -> pa.Array:
    def watching(title: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda _: _refuse_if(stopped))

    answers = []
    with showing(watching):
        for start in range(0, len(rows), BATCH_ROWS):
            _refuse_if(stopped)
            answers.append(work(rows.slice(start, BATCH_ROWS)))
    return pa.concat_arrays(answers)
