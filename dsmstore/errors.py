"""Every error that dsmstore raises. Each says where, what, and what to do."""

from collections.abc import Iterable


class DsmError(Exception):
    """The root of all errors. `exit_code` is what the command line exits with."""

    exit_code = 1


class QueryError(DsmError):
    """The SQL engine refused a query, or failed while running it."""


class StoreError(DsmError):
    """The store cannot be opened or changed as asked."""


class UsageError(DsmError):
    """An option or argument that makes no sense."""

    exit_code = 2


class InputError(DsmError):
    """A file or table that cannot be read. `line` counts from 1, and is a row where there are no lines."""

    exit_code = 3

    def __init__(self, file: str, cause: str, cure: str, line: int | None = None) -> None:
        super().__init__(file, cause, cure, line)
        self.file, self.cause, self.cure, self.line = file, cause, cure, line

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{where}: {self.cause}. {self.cure}."


class DamagedStoreError(StoreError):
    """A file of the store is missing, or is not what the manifest says it is."""

    exit_code = 4


def unknown_choice(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    return UsageError(f"There is no {kind} named {name!r}. Choose from: {', '.join(choices)}.")
