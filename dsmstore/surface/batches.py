"""Macros that call Python once for all the rows of a query.

DuckDB hands a function 2,048 rows at a time, and most of our work is shared between rows. So a macro first gives each
row a ticket, and only then, on the other side of an aggregate, asks for the answers to the tickets.
"""

import threading
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.formats.arrays import to_arrow, to_table

Work = Callable[[pa.Table], pa.Array]  # from columns u, v and k, a value for each row

QUERY = "current_connection_id(), current_query_id()"
MOST_CONNECTIONS = 256  # whose last query's answers are kept


class Batches:
    """It keeps no session, so a function in the session's own database can hold it."""

    def __init__(self) -> None:
        self.work: dict[str, Work] = {}
        self._queues: dict[int, tuple[int, dict[str, _Queue]]] = {}  # for each connection's latest query
        self._lock = threading.Lock()
        self._functions: dict[str, str] = {}

    def call(self, session: Session, name: str, gives: str, u: str, v: str = "NULL", k: str = "NULL") -> str:
        """SQL for the value of `work[name]`, of the type `gives`, for some expressions."""
        if not self._functions:
            takes = ["UBIGINT", "UBIGINT", "VARCHAR", "VARCHAR", "VARCHAR", "BIGINT"]
            session.add_function("dsm_ticket", self._ticket, takes, "BIGINT")
        if gives not in self._functions:
            self._functions[gives] = f"dsm_answer_{len(self._functions)}"
            session.add_function(
                self._functions[gives], self._answer, ["UBIGINT", "UBIGINT", "VARCHAR", "BIGINT"], gives
            )
        ticket = f"dsm_ticket({QUERY}, {literal(name)}, {u}::VARCHAR, {v}::VARCHAR, {k}::BIGINT) AS dsm_number"
        return f"(SELECT {self._functions[gives]}({QUERY}, {literal(name)}, min(dsm_number)) FROM (SELECT {ticket}))"

    def _ticket(
        self, connection: pa.Array, query: pa.Array, name: pa.Array, u: pa.Array, v: pa.Array, k: pa.Array
    ) -> pa.Array:
        return self._queue(connection, query, name).add(to_table(u=u, v=v, k=k))

    def _answer(self, connection: pa.Array, query: pa.Array, name: pa.Array, tickets: pa.Array) -> pa.Array:
        return self._queue(connection, query, name).answer(tickets)

    def _queue(self, *constants: pa.Array) -> "_Queue":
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
        self._answers: list[pa.Array] = []

    def add(self, rows: pa.Table) -> pa.Array:
        with self._lock:
            self._waiting.append(rows)
            self._tickets += len(rows)
            return to_arrow(np.arange(self._tickets - len(rows), self._tickets))

    def answer(self, tickets: pa.Array) -> pa.Array:
        with self._lock:
            if self._waiting:
                self._answers = [pa.concat_arrays([*self._answers, self._work(pa.concat_tables(self._waiting))])]
                self._waiting = []
            return self._answers[0].take(tickets)
