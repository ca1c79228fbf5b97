"""Results as polars frames. A forked process lacks polars' threads, and would wait for them for ever."""

import os
from collections import Counter
from collections.abc import Callable

import polars as pl
import pyarrow as pa

from dsmstore.errors import UsageError

_FIRST_PROCESS = os.getpid()


class _Stream:
    """polars takes an Arrow stream in a third of the time of a table, and on none of its own threads."""

    def __init__(self, table: pa.Table) -> None:
        self.__arrow_c_stream__ = table.__arrow_c_stream__


def to_frame(table: pa.Table) -> pl.DataFrame:
    if len(set(names := table.schema.names)) < len(names):
        table = table.rename_columns(_numbered(names))
    return pl.DataFrame(_Stream(table))


class PicturedFrame(pl.DataFrame):
    """A notebook shows it as a picture. A frame that is made from it has none, and shows as rows."""

    _draw: Callable[[], str] | None = None

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        return self._draw() if self._draw else super()._repr_html_(_from_series=_from_series)


def pictured(frame: pl.DataFrame, draw: Callable[[], str]) -> pl.DataFrame:
    result = PicturedFrame(frame)
    result._draw = draw
    return result


def refuse_if_forked() -> None:
    """Call it before polars computes anything."""
    if os.getpid() != _FIRST_PROCESS:
        raise UsageError("polars cannot compute in a forked process. Use multiprocessing.get_context('spawn').")


def _numbered(names: list[str]) -> list[str]:
    """A query may give several columns one name. As in DuckDB, the later ones get _1, _2 and so on."""
    seen, numbered = Counter[str](), []
    for name in names:
        numbered.append(f"{name}_{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return numbered
