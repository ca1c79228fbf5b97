"""Every error that dsmstore raises. A message says where the problem is, what it is, and how to fix it."""

import re
from collections.abc import Iterable
from numbers import Integral

CREDENTIALS = re.compile(r"(\b[a-z][a-z0-9+]+:/+)[^\s/@]*:\S*@|(\bpassword ?= ?)(?:'[^']*'|[^\s&]+)")


class DsmError(Exception):
    """The root of all errors. `exit_code` is what the command line exits with."""

    exit_code = 1

    def __str__(self) -> str:
        return without_credentials(super().__str__())


class QueryError(DsmError):
    """The SQL engine refused a query, or failed while running it."""


class StoreError(DsmError):
    """The store cannot be opened or changed as asked."""


class ServiceError(DsmError):
    """A database, a bucket or a cluster cannot be reached, or refused what was asked."""


class ModelError(DsmError):
    """A fitted model does not match the program that reads it."""


class UsageError(DsmError):
    """An option or argument that makes no sense."""

    exit_code = 2


class OutdatedError(UsageError):
    """A decision was refused, since others have been recorded after the version of the log that the reviewer saw."""


class InputError(DsmError):
    """A file or table that cannot be read. `line` counts from 1, and is a row where there are no lines."""

    exit_code = 3

    def __init__(self, file: str, cause: str, cure: str, line: int | None = None) -> None:
        super().__init__(file, cause, cure, line)
        self.file, self.cause, self.cure, self.line = file, cause, cure, line

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}, line {self.line}"
        return without_credentials(f"{where}: {self.cause}. {self.cure}.")


class EmptyInputError(InputError):
    """A file or table with no rows."""


class DamagedStoreError(StoreError):
    """A file of the store is missing, or is not what the manifest says it is."""

    exit_code = 4


def without_credentials(message: str) -> str:
    """Replace passwords in a message with ***. An error may repeat a connection string that the user typed."""
    return CREDENTIALS.sub(lambda match: f"{match[1]}***@" if match[1] else f"{match[2]}***", message)


def check_range(option: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise UsageError(f"{option} must be from {least:,} to {most:,}, not {value!r}.")


def missing_extra(feature: str, extra: str) -> UsageError:
    return UsageError(f"{feature} needs an extra package. Install it with: pip install 'dsmstore[{extra}]'")


def unknown_choice(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    return UsageError(f"There is no {kind} named {name!r}. Choose from: {', '.join(choices)}.")
