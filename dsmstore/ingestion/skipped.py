"""The bad rows that `--skip-bad-rows` saves."""

from collections.abc import Callable
from typing import Self

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.formats.tables.chunks import BadRow
from dsmstore.reporting import counted
from dsmstore.storage.manifest import File
from dsmstore.storage.transaction import Transaction


class SkippedRows:
    def __init__(self, transaction: Transaction, is_allowed: bool) -> None:
        self._transaction, self._is_allowed, self._path, self._rows = transaction, is_allowed, transaction.scratch(), 0

    def __enter__(self) -> Self:
        self._saved = self._path.open("w", encoding="utf-8", newline="\n")
        return self

    def __exit__(self, *_: object) -> None:
        self._saved.close()

    def callback(self, file: str | None = None) -> Callable[[BadRow], None] | None:
        """Return a function that saves a bad row, under `file:line`. Return None if bad rows are errors."""

        def take(row: BadRow) -> None:
            self._rows += 1
            line = f"{file}:{row.line}" if file else row.line
            self._saved.write("line\tcause\trow\n" * (self._rows == 1) + f"{line}\t{row.cause}\t{row.text}\n")

        return take if self._is_allowed else None

    def require_some(self, name: str, tuples: int) -> None:
        cure = "Give rows of word, link, context and weight"
        if not tuples and self._rows:
            raise InputError(name, f"all of its {counted(self._rows, 'row')} are bad", cure)
        if not tuples:
            raise EmptyInputError(name, "it holds no tuples", cure)

    def seal(self) -> dict[str, File]:
        return {"skipped": self._transaction.seal(self._path, "skipped", self._rows, "tsv")} if self._rows else {}
