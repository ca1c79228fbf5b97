"""A PostgreSQL connection that moves Arrow batches by binary COPY, and never shows a password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote

from dsmstore.errors import ServiceError, UsageError, missing_extra

if TYPE_CHECKING:
    import pyarrow as pa

# SQLAlchemy's postgresql+driver:// is taken too.
URL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?P<rest>(?:[^:@/?]*(?::(?P<password>[^@/]*))?@)?(?P<host>[^@/?]*)[^@?]*"
    r"(?:\?(?P<settings>[^@]*))?)"
)
BATCH_BYTES = 4 << 20


def is_postgres(given: object) -> bool:
    return isinstance(given, str) and bool(re.match(r"postgres(ql)?(\+\w+)?://", given))


def without_password(url: str) -> str:
    """Return a URL that is safe to keep. The password must then come from PGPASSWORD or ~/.pgpass."""
    url = re.sub(r"^([^/]*//[^:@/?]*):[^@/]*@", r"\1@", url)
    return re.sub(r"(?<=[?&])\w*password=[^&]*&?", "", url).rstrip("?&")


class Postgres:
    """A connection with one transaction, which is rolled back unless `commit` is called. PGHOST and the like apply."""

    def __init__(self, url: str, read_only: bool = False) -> None:
        try:
            from adbc_driver_postgresql import dbapi
        except ImportError:
            raise missing_extra("PostgreSQL", "postgres") from None
        if not (parts := URL.fullmatch(url)):
            # libpq would take a part of such a password for the host, and show it.
            raise UsageError(
                "Write the URL as postgresql://USER@HOST:PORT/DATABASE, with any other @ as %40 and any / as %2F. "
                "A password is best left to PGPASSWORD or ~/.pgpass."
            )
        settings = dict(parse_qsl(parts["settings"] or ""))
        secrets = [parts["password"] or "", *re.findall(r"password=([^&]*)", url), os.environ.get("PGPASSWORD", "")]
        self._secrets = sorted({*secrets, *map(unquote, secrets)} - {""}, key=len, reverse=True)
        host = parts["host"] or settings.get("host") or settings.get("service") or os.environ.get("PGHOST", "")
        self.name, self._errors = f"postgresql://{host}", dbapi.Error
        with self.asking("Check that the server runs, and the URL or PGHOST, PGPORT, PGUSER and PGPASSWORD"):
            self._connection = dbapi.connect(f"postgresql://{parts['rest']}", autocommit=True)
            self._cursor = self._connection.cursor()
        # The driver would not begin a transaction until the first query.
        self.run("BEGIN READ ONLY" if read_only else "BEGIN ISOLATION LEVEL READ COMMITTED")
        self.run("SET client_encoding = 'UTF8'")
        self.run("SET standard_conforming_strings = on")
        self.run("SET client_min_messages = error")
        self.name += f"/{self.fetch('SELECT current_database()::text')[0][0]}"

    def run(self, sql: str) -> None:
        with self.asking():
            self._cursor.executescript(sql)

    def fetch(self, sql: str, *parameters: str) -> list[tuple[Any, ...]]:
        with self.asking():
            return list(self._cursor.execute(sql, parameters or None).fetchall())

    def stream(self, sql: str) -> Iterator["pa.Table"]:
        """Yield a query's rows in batches. The first batch is empty, and only shows the columns."""
        import pyarrow as pa

        with self.asking():
            self._cursor.adbc_statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": BATCH_BYTES})
            reader = self._cursor.execute(sql).fetch_record_batch()
            yield pa.Table.from_batches([], reader.schema)
            yield from (pa.Table.from_batches([batch]) for batch in reader)

    def load(self, schema: str, table: str, batches: Iterator["pa.RecordBatch"]) -> None:
        import pyarrow as pa

        from dsmstore.engines.postgres_arrays import with_encoded_arrays

        encoded, faults = map(with_encoded_arrays, batches), list[BaseException]()
        if (first := next(encoded, None)) is None:
            return

        def guarded() -> Iterator["pa.RecordBatch"]:
            """Stop at an error, and keep it to raise later. The driver would put its traceback in a message."""
            try:
                yield first
                yield from encoded
            except (Exception, KeyboardInterrupt) as fault:
                faults.append(fault)

        with self.asking():
            rows = pa.RecordBatchReader.from_batches(first.schema, guarded())
            self._cursor.adbc_ingest(table, rows, "append", db_schema_name=schema)
        if faults:
            raise faults[0]

    def commit(self) -> None:
        with self.asking("The server has either all of the export or none of it"):
            self._cursor.executescript("COMMIT")

    def close(self) -> None:
        for resource in (self._cursor, self._connection):
            with suppress(self._errors):
                resource.close()

    @contextmanager
    def asking(self, cure: str = "Nothing was changed") -> Iterator[None]:
        try:
            yield
        except (self._errors, OSError) as error:
            raise ServiceError(f"{self.name}: {self._cause(str(error))}. {cure}.") from None

    def _cause(self, message: str) -> str:
        """Return the server's message, without passwords and without the text that the driver adds."""
        for secret in self._secrets:
            message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", message)
        message = re.split(r"\n(?:LINE \d|Query was)|\.? SQLSTATE", message)[0]
        message = re.sub(r"(?s)^(?:.*?ERROR: +|(?:[A-Z_]+: |\[libpq\] )+)", "", message, count=1)
        return " ".join(message.split()).rstrip(".?")
