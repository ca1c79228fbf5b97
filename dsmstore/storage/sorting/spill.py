"""Arrays that are kept on disk, so that memory does not grow with the input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from dsmstore.formats.arrays import Array


@dataclass(frozen=True)
class Spilled:
    """An array whose rows lie in ranges of files. Results can overwrite their inputs, to save disk space.

    It uses plain reads, since a memory map would count as the process's own memory.
    """

    dtype: np.dtype[Any]
    stretches: list[tuple[Path | Array, int, int]]  # a file or bytes in memory, and the start and stop of its rows

    @classmethod
    def create(cls, path: Path, values: Array) -> Self:
        path.write_bytes(values.view(np.uint8).data)
        return cls(values.dtype, [(path, 0, len(values))])

    @classmethod
    def reserve(cls, path: Path, dtype: np.dtype[Any], rows: int) -> Self:
        """Make an empty file for rows that will be written later."""
        path.touch()
        return cls(dtype, [(path, 0, rows)])

    @classmethod
    def held(cls, values: Array) -> Self:
        """Wrap an array that stays in memory, for when there is room for it."""
        return cls(values.dtype, [(values.view(np.uint8), 0, len(values))])

    @classmethod
    def join(cls, dtype: np.dtype[Any], pieces: Iterable[Self]) -> Self:
        return cls(dtype, [stretch for piece in pieces for stretch in piece.stretches])

    def __len__(self) -> int:
        return sum(stop - start for _, start, stop in self.stretches)

    def slice(self, low: int, high: int) -> Self:
        kept = []
        for place, start, stop in self.stretches:
            if max(low, 0) < min(high, stop - start):
                kept.append((place, start + max(low, 0), min(stop, start + high)))
            low, high = low - (stop - start), high - (stop - start)
        return type(self)(self.dtype, kept)

    def read(self) -> Array:
        """Return the rows. Those held in memory are not copied, so the caller must not change them."""
        if len(self.stretches) == 1 and not isinstance(held := self.stretches[0][0], Path):
            return held.view(self.dtype)[slice(*self.stretches[0][1:])]
        values = np.empty(len(self), self.dtype)
        for place, start, memory in self._beside(values):
            if isinstance(place, Path):
                with place.open("rb") as file:
                    file.seek(start)
                    file.readinto(memory.data)
            else:
                memory[:] = place[start : start + len(memory)]
        return values

    def overwrite(self, values: Array) -> Self:
        """Write `values` over the first rows, and return the array of just those."""
        shorter = self.slice(0, len(values))
        for place, start, memory in shorter._beside(values):
            _write(place, [(start, memory)])
        return shorter

    def scatter(self, values: Array, starts: Array, sizes: Array) -> int:
        """Split `values` into pieces of these sizes, and write each at its row in `starts`.

        Return the number of rows.
        """
        ((place, first, _),), size, some = self.stretches, self.dtype.itemsize, sizes > 0
        pieces = np.split(values.view(np.uint8), size * np.cumsum(sizes[some])[:-1])
        _write(place, zip((size * (first + starts[some])).tolist(), pieces, strict=True))
        return len(values)

    def delete(self) -> None:
        for place, _, _ in self.stretches:
            if isinstance(place, Path):
                place.unlink()

    def _beside(self, values: Array) -> Iterator[tuple[Path | Array, int, Array]]:
        """Yield each range's file, its first byte in that file, and the bytes of `values` that belong there."""
        memory, size = values.view(np.uint8), self.dtype.itemsize
        for place, start, stop in self.stretches:
            yield place, start * size, memory[: (stop - start) * size]
            memory = memory[(stop - start) * size :]


def _write(place: Path | Array, pieces: Iterable[tuple[int, Array]]) -> None:
    if isinstance(place, Path):
        with place.open("r+b") as file:
            for start, memory in pieces:
                file.seek(start)
                file.write(memory.data)
    else:
        for start, memory in pieces:
            place[start : start + len(memory)] = memory
