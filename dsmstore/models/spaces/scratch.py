"""Working arrays for kernels, which cannot allocate memory themselves."""

import math
import threading
from collections.abc import Iterator

from numpy.typing import DTypeLike

from dsmstore.formats.arrays import Array, aligned_zeros


class Scratch(threading.local):
    """Each thread reuses its arrays from call to call, since the first write to new memory is slow."""

    def __call__(self, **wanted: tuple[tuple[int, ...], DTypeLike]) -> Iterator[Array]:
        """Yield an array for each name, with the given shape and type. It holds whatever was last written to it."""
        for name, (shape, dtype) in wanted.items():
            size = math.prod(shape)
            if len(getattr(self, name, ())) < size:
                setattr(self, name, aligned_zeros((size + size // 4,), dtype))
            yield getattr(self, name)[:size].reshape(shape)
