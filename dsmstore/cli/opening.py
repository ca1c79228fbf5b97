"""The `Store` that a command asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore import Store
from dsmstore.arguments import Frame, Methods
from dsmstore.cli.printing import as_rows

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows


class CommandStore(Store):
    """It is asked once, and its results go to a `Printer` as they are: importing polars outlasts most commands."""

    _asks_again = False

    def _result(self, rows: Any, picture: object = None) -> Any:
        return rows

    def rows(self, result: Frame) -> "Rows":
        """A result in the database that is already open, which spares the printer another."""
        return as_rows(result, self._reader().session)

    def stream(self, query: str, *, measures: Methods | None = None) -> "Rows | None":
        """As `sql`, but the rows are left unfetched, so that there may be any number of them."""
        with self._reading() as reader:
            return self._catalog(reader).rows(query, measures)


@contextmanager
def opened(
    path: Path,
    *,
    space: str = "default",
    embedding: str | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Iterator[CommandStore]:
    """Print inside the block: a result may be read from the store only then."""
    from dsmstore.storage.damage import diagnosing

    store = CommandStore(path, space, threads, memory_limit, embedding)
    with diagnosing(path, store._manifest):
        yield store
