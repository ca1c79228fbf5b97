"""Writes a Spark frame to a Parquet folder. A local folder appears only when it is complete."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.engines.spark import hadoop_path, running
from dsmstore.errors import UsageError
from dsmstore.formats.files.folders import filling
from dsmstore.warehouses.spark_inputs import place_of


@contextmanager
def parquet_writer(output: Path, inputs: Iterable[Any]) -> Iterator[Callable[[Any], None]]:
    """Yield a function that writes a Spark frame. It replaces an earlier local result, but never one at a URL."""
    place = place_of(output)
    is_local = isinstance(place, Path)
    read = [Path(given).resolve() for given in inputs if isinstance(given, str | PathLike)]
    if is_local and any(path.is_relative_to(place.resolve()) or place.resolve().is_relative_to(path) for path in read):
        raise UsageError(f"{output} is, holds or lies in an input of this command. Write to another folder.")
    with filling(place, replace=True) if is_local else nullcontext(place) as draft:

        def write(frame: Any) -> None:
            with running():
                frame.write.parquet(hadoop_path(draft, to_read=False), "append" if is_local else "errorifexists")

        yield write
