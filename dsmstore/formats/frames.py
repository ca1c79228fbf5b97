"""Turns results into the polars frames that the Python API returns."""

import itertools
import os
from collections.abc import Callable

import polars as pl
import pyarrow as pa

from dsmstore.errors import QueryError, UsageError

_FIRST_PROCESS = os.getpid()


class _Stream:
    """Presents a table to polars as an Arrow stream, which it reads without its threads. So it works after a fork."""

    def __init__(self, table: pa.Table) -> None:
        self.__arrow_c_stream__ = table.__arrow_c_stream__


def to_frame(table: pa.Table) -> pl.DataFrame:
    if len(set(names := table.schema.names)) < len(names):
        table = table.rename_columns(_numbered(names))
    try:
        return pl.DataFrame(_Stream(table))
    except pl.exceptions.PolarsError as error:
        raise QueryError(f"A frame cannot hold the result ({str(error).splitlines()[0]}). Cast that column.") from None


class PicturedFrame(pl.DataFrame):
    """A frame that a notebook shows as a drawing, such as a tree. Frames derived from it show as rows."""

    _draw: Callable[[], str] | None = None

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        return self._draw() if self._draw else super()._repr_html_(_from_series=_from_series)


def pictured(frame: pl.DataFrame, draw: Callable[[], str]) -> pl.DataFrame:
    result = PicturedFrame(frame)
    result._draw = draw
    return result


def refuse_if_forked() -> None:
    """Raise an error in a forked process, where polars would hang. Call it before polars computes anything."""
    if os.getpid() != _FIRST_PROCESS:
        raise UsageError("polars cannot compute in a forked process. Use multiprocessing.get_context('spawn').")


def _numbered(names: list[str]) -> list[str]:
    """Make column names distinct as DuckDB does: `a, a, a` becomes `a, a_1, a_2`."""
    numbered: list[str] = []
    for name in names:
        choices = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(1)))
        numbered.append(next(choice for choice in choices if choice not in numbered))
    return numbered
