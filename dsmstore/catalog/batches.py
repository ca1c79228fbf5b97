"""Lets a SQL macro call Python once for all the rows of a query, where DuckDB would call it for every 2,048.

A macro makes two calls. The first queues each row's arguments and returns a ticket, its place in the queue. An
aggregate makes DuckDB finish all of those before the second call, which answers the whole queue and looks up each
ticket. An argument such as a window function may differ between the calls: those rows are then computed directly.
"""

import threading
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.formats.arrays import to_arrow, to_table

Column: TypeAlias = pa.Array
Work = Callable[[pa.Table], Column]  # from columns u, v and k, a value for each row

QUERY = "current_connection_id(), current_query_id()"
MOST_CONNECTIONS = 256  # the answers to the last query are kept for this many connections


class Batches:
    """The queued rows of every macro. It must not refer to the session, or the session would never be freed."""

    def __init__(self) -> None:
        self.work: dict[str, Work] = {}
        self._queues: dict[int, tuple[int, dict[str, _Queue]]] = {}  # for each connection's latest query
        self._lock = threading.Lock()
        self._functions: dict[str, str] = {}

    def call(self, session: Session, name: str, gives: str, u: str, v: str = "NULL", k: str = "NULL") -> str:
        """Return SQL that applies `work[name]` to the SQL expressions u, v and k. `gives` is the result's SQL type."""
        takes = ["UBIGINT", "UBIGINT", "VARCHAR", "VARCHAR", "VARCHAR", "BIGINT"]
        if not self._functions:
            session.add_function("dsm_ticket", self._ticket, takes, "BIGINT")
        if gives not in self._functions:
            self._functions[gives] = f"dsm_answer_{len(self._functions)}"
            session.add_function(self._functions[gives], self._answer, [*takes, "BIGINT"], gives)
        row = f"{QUERY}, {literal(name)}, {u}::VARCHAR, {v}::VARCHAR, {k}::BIGINT"
        return (
            f"{self._functions[gives]}({row}, (SELECT min(dsm_number) FROM (SELECT dsm_ticket({row}) AS dsm_number)))"
        )

    def _ticket(self, connection: Column, query: Column, name: Column, u: Column, v: Column, k: Column) -> Column:
        return self._queue(connection, query, name).add(to_table(u=u, v=v, k=k))

    def _answer(
        self, connection: Column, query: Column, name: Column, u: Column, v: Column, k: Column, tickets: Column
    ) -> Column:
        return self._queue(connection, query, name).answer(to_table(u=u, v=v, k=k), tickets)

    def _queue(self, *constants: Column) -> "_Queue":
        connection, query, name = (column[0].as_py() for column in constants)
        with self._lock:
            latest = self._queues.pop(connection, None)
            self._queues[connection] = latest = latest if latest and latest[0] == query else (query, {})
            if len(self._queues) > MOST_CONNECTIONS:
                del self._queues[next(iter(self._queues))]
            return latest[1].setdefault(name, _Queue(self.work[name]))


class _Queue:
    def __init__(self, work: Work) -> None:
        self._work, self._lock, self._tickets = work, threading.Lock(), 0
        self._waiting: list[pa.Table] = []
        self._answered: list[pa.Table] = []  # at most one table: the rows so far, and their `answer`

    def add(self, rows: pa.Table) -> Column:
        with self._lock:
            self._waiting.append(rows)
            self._tickets += len(rows)
            return to_arrow(np.arange(self._tickets - len(rows), self._tickets))

    def answer(self, rows: pa.Table, tickets: Column) -> Column:
        with self._lock:
            if self._waiting:
                waiting, self._waiting = pa.concat_tables(self._waiting), []
                done = waiting.append_column("answer", self._work(waiting))
                self._answered = [pa.concat_tables([*self._answered, done]).combine_chunks()]
            found = self._answered[0].take(tickets) if self._answered and not tickets.null_count else None
        return found["answer"] if found and found.drop_columns("answer").equals(rows) else self._work(rows)
