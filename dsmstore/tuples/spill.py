"""Arrays set aside on disk, so that memory does not grow with the input."""

from pathlib import Path

import numpy as np

from dsmstore.formats.arrays import Array


class Spilled:
    """Read with plain reads: a memory map would count as the process's own memory."""

    def __init__(self, path: Path, values: Array) -> None:
        self._path, self._dtype, self.rows = path, values.dtype, len(values)
        path.touch()
        self.write(0, values)

    def read(self, start: int = 0, stop: int | None = None, into: Array | None = None) -> Array:
        values = np.empty((self.rows if stop is None else stop) - start, self._dtype) if into is None else into
        with self._path.open("rb") as file:
            file.seek(start * values.itemsize)
            file.readinto(values.view(np.uint8).data)
        return values

    def write(self, start: int, values: Array) -> None:
        with self._path.open("r+b") as file:
            file.seek(start * values.itemsize)
            file.write(values.view(np.uint8).data)

    def delete(self) -> None:
        self._path.unlink()


def read_together(pieces: list[tuple[Spilled, int, int]], dtype: np.dtype[np.void]) -> Array:
    """Stretches of several arrays, end to end."""
    values, at = np.empty(sum(stop - start for _, start, stop in pieces), dtype), 0
    for spilled, start, stop in pieces:
        spilled.read(start, into=values[at : at + stop - start])
        at += stop - start
    return values
