"""One run of a command: it opens the store, calls the Python API and prints the result."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore import Store
from dsmstore.arguments import Methods
from dsmstore.cli.printing import Printer

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows


def is_method(function: Callable[..., Any]) -> bool:
    return "self" in inspect.signature(function).parameters


def returns_rows(function: Callable[..., Any]) -> bool:
    return bool(inspect.signature(function).return_annotation == "pl.DataFrame")


class CommandStore(Store):
    """A store that answers one question. Its results stay in DuckDB or Arrow, so that large ones print as a stream."""

    _asks_again = False

    def _result(self, rows: Any, picture: object = None) -> Any:
        return rows

    def stream(self, query: str, *, measures: Methods | None = None) -> "Rows | None":
        """As `sql`, but the rows are not fetched yet, so there may be any number of them."""
        with self._reading() as reader:
            return self._catalog(reader).rows(query, measures)


class Call:
    """`given` holds the command's arguments and options by parameter name, without those that are None."""

    def __init__(self, function: Callable[..., Any], given: dict[str, Any]) -> None:
        self.function, self.given = function, given
        self.limits: dict[str, Any] = {name: given.get(name) for name in ("threads", "memory_limit")}

    def run(self) -> None:
        """Call the function, and print the rows that it returns, if any."""
        printer = self.printer if returns_rows(self.function) else None
        with self.opened() if is_method(self.function) else nullcontext() as store:
            result = self.invoke(self.function.__get__(store) if store else self.function)
            if printer:
                printer.print(result)

    def invoke(self, function: Callable[..., Any], /, **changes: Any) -> Any:
        """Call a function with those of the given values that it has parameters for, and with `changes`."""
        signature = inspect.signature(function)
        values = {name: value for name, value in (self.given | changes).items() if name in signature.parameters}
        bound = inspect.BoundArguments(signature, values)
        return function(*bound.args, **bound.kwargs)

    @contextmanager
    def opened(self) -> Iterator[CommandStore]:
        """Open STORE. Print inside the block, since a result may be read from the store only as it is printed."""
        from dsmstore.storage.damage import diagnosing

        path, space, embedding = self.given["store"], self.given.get("space", "default"), self.given.get("embedding")
        space = space if isinstance(space, str) else space[0]  # `evaluate` takes several
        store = CommandStore(path, space, embedding=embedding, **self.limits)
        with diagnosing(path, store._manifest):
            yield store

    @cached_property
    def printer(self) -> Printer:
        """Return the printer for the result. Call this first, so that a bad --format or --output is refused at once."""
        return Printer(self.given.get("format"), self.given.get("output"), *self.input_files(), **self.limits)

    def input_files(self) -> list[Path | str]:
        """The files that the command reads, which --output must not overwrite."""
        values = [value for name, value in self.given.items() if name != "output"]
        items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
        return [item for item in items if isinstance(item, Path) or str(item).lower().endswith(".sql")]
