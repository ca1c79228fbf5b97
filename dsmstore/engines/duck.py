"""Connections to DuckDB. They download no extensions, and spill only to the system's temporary folder."""

import copy
import glob
import os
import re
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import duckdb
import duckdb.func

from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import QUOTED
from dsmstore.errors import DamagedStoreError, QueryError, ServiceError, StoreError, UsageError, check_range

if TYPE_CHECKING:
    import pyarrow as pa

    from dsmstore.resources import Resources

MOST_THREADS = 1024
LEAST_MEMORY = 100_000_000


# A forked process would hang on closing its parent's databases, whose threads it lacks. So it keeps them alive.
_databases: "weakref.WeakSet[Session]" = weakref.WeakSet()
_inherited: list["Session"] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_databases))


class Session:
    """An in-memory DuckDB database. A view or macro is only created when a query first uses it: see `define`."""

    def __init__(self, threads: int | None = None, memory_limit: str | None = None) -> None:
        if threads is not None:
            check_range("--threads", threads, 1, MOST_THREADS)
        self._pending: dict[str, Callable[[], str]] = {}
        self.names: set[str] = set()  # of all that `define` has registered
        self._lock = threading.RLock()
        self._root, self._limits = self, (threads, memory_limit)
        _databases.add(self)
        if memory_limit is not None:
            self._limit_memory(memory_limit)

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """Return the DuckDB connection. It is opened on first use, since that takes 15 ms and some jobs run no SQL."""
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "parquet_metadata_cache": True,
            "enable_external_file_cache": False,  # the system's page cache already holds local files
            "temp_directory": str(Path(tempfile.gettempdir()) / f"dsmstore-{os.urandom(8).hex()}"),
        }
        connection = duckdb.connect(config=settings | ({"threads": self._limits[0]} if self._limits[0] else {}))
        connection.execute("SET enable_progress_bar = false; CREATE SCHEMA dsm")
        # If two threads get here, both use the first connection.
        first: duckdb.DuckDBPyConnection = vars(self).setdefault("connection", connection)
        return first

    @cached_property
    def resources(self) -> "Resources":
        """The thread and memory limits that the user gave, or else those that DuckDB finds for this machine."""
        from dsmstore.resources import Resources

        if self._root is not self:
            return self._root.resources
        limit = "coalesce($given, current_setting('memory_limit'))"  # the setting is rounded down
        query = f"SELECT current_setting('threads'), parse_formatted_bytes({limit})"
        return Resources(*self.fork().fetch(query, given=self._limits[1])[0])

    def fork(self) -> Self:
        """Return another connection to the same database, with its own temporary tables. Each thread needs one."""
        forked = copy.copy(self)
        forked.connection = self._root.connection.cursor()
        forked.connection.execute("SET enable_progress_bar = false")
        return forked

    def sibling(self) -> "Session":
        """Return a new, empty database with the same thread and memory limits."""
        return Session(*self._limits)

    def define(self, name: str, statement: Callable[[], str]) -> None:
        """Register a function that returns the SQL to create a view or macro. Private ones are named `dsm.name`."""
        self._pending[name] = statement
        self.names.add(name)

    def is_defined(self, name: str) -> bool:
        """Whether a view or macro has been registered with `define`, and not yet created."""
        return name in self._pending

    def add_function(self, name: str, function: Callable[..., Any], takes: list[str], gives: str) -> None:
        """Let SQL call a Python function of Arrow columns. It must not refer to this session, or neither is freed."""
        connection = self._root.connection
        kind, nulls = duckdb.func.ARROW, duckdb.func.SPECIAL
        connection.create_function(name, function, [*takes], gives, type=kind, null_handling=nulls, side_effects=True)

    def definitions(self) -> dict[str, str]:
        """Return the CREATE statement of each view and macro that is registered but not yet created."""
        return {name: statement() for name, statement in list(self._pending.items())}

    def create(self, names: Iterable[str] | None = None) -> None:
        """Create the registered views and macros with these names or, with None, all of them."""
        with self._lock:
            for name in list(self._pending) if names is None else names:
                if statement := self._pending.pop(name, None):
                    try:
                        self.fork().run(statement())
                    except BaseException:
                        self._pending[name] = statement
                        raise

    def run(self, sql: str, **parameters: Any) -> None:
        self.create(_private_names(sql))
        with querying():
            self.connection.execute(sql, parameters)

    def fetch(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        self.create(_private_names(sql))
        with querying():
            return self.connection.execute(sql, parameters).fetchall()

    def arrow(self, sql: str) -> "pa.Table":
        self.create(_private_names(sql))
        with querying():
            return self.connection.sql(sql).to_arrow_table()

    def query(self, sql: str, parameters: dict[str, Any] | None = None, /, **tables: "pa.Table") -> "pa.Table":
        """Run a query from any thread, and return its rows. Only this query can read `tables`, by their names."""
        session = self.fork()
        for name, table in tables.items():
            session.attach(name, table)
        self.create(_private_names(sql))
        with querying():
            return session.connection.sql(sql, params=parameters).to_arrow_table()

    def attach(self, name: str, table: "pa.Table") -> None:
        """Let queries read an Arrow table in place."""
        with querying():
            self.connection.register(name, table)

    def rows(self, sql: str) -> "Rows":
        self.create(_private_names(sql))
        return Rows(self.connection, sql)

    def values(self, names: list[str], rows: list[tuple[Any, ...]]) -> "Rows":
        """Turn a few rows of Python values into a query result."""
        session = self.fork()
        columns = ", ".join(f"unnest($c{at}) AS {identifier(name)}" for at, name in enumerate(names))
        lists = {f"c{at}": [row[at] for row in rows] for at in range(len(names))}
        session.run(f"CREATE TEMP TABLE given AS SELECT {columns}", **lists)
        return session.rows("FROM given")

    def close(self) -> None:
        self.connection.close()

    def _limit_memory(self, limit: str) -> None:
        try:
            enough = self.fetch("SELECT parse_formatted_bytes($limit)", limit=limit)[0][0] >= LEAST_MEMORY
        except QueryError:
            enough = False
        if not enough:
            raise UsageError(f"--memory-limit takes a size of 100MB or more, such as 4GB, not {limit!r}.")
        self.run(f"SET memory_limit = {literal(limit)}")


class Rows(NamedTuple):
    """A result that has not been fetched, so it can be streamed to a file of any size."""

    connection: duckdb.DuckDBPyConnection
    query: str

    def arrow(self) -> "pa.Table":
        with querying():
            return self.connection.sql(self.query).to_arrow_table()


@contextmanager
def querying() -> Iterator[None]:
    """Turn DuckDB's exceptions into dsmstore's own."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        # If our own Python code raised inside the query, DuckDB kept only the message. Restore the error's class.
        if ours := re.search(r"(?ms)\b(Service|DamagedStore|Store|Usage|Input)Error: (.*?)(?:\n\nAt:|\Z)", str(error)):
            kinds = {"Service": ServiceError, "DamagedStore": DamagedStoreError, "Store": StoreError}
            raise kinds.get(ours[1], QueryError)(ours[2]) from None
        # An error in the data points at the outermost query, which is one of ours and would only confuse.
        is_in_data = isinstance(error, duckdb.DataError | duckdb.InvalidInputException)
        raise QueryError(str(error).partition("\n\nLINE ")[0] if is_in_data else str(error)) from None


def read_parquet(paths: Iterable[object]) -> str:
    """Return SQL that reads exactly these files: `g[1]` is not taken for a glob, nor a folder `word=x` for a column."""
    files = ", ".join(map(literal, parquet_patterns(paths)))
    return f"read_parquet([{files}], hive_partitioning = false)"


def parquet_patterns(paths: Iterable[object]) -> list[str]:
    """Escape paths so that DuckDB does not read them as globs.

    A path with a backslash is left as it is: DuckDB finds no glob match for it, and then opens it literally.
    """
    return [path if os.sep == "/" and "\\" in path else glob.escape(path) for path in map(str, paths)]


def _private_names(sql: str) -> list[str]:
    return re.findall(rf"{QUOTED}|(\bdsm\.\w+)", sql)
