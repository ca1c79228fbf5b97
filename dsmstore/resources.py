"""The threads and the memory that a job may use, and the user's cache folder."""

import ctypes
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from dsmstore.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

# The bytes that Python and the libraries take by themselves. A job's peak is at most its limit plus this.
OVERHEAD = 300_000_000
# Below this much memory for each thread, batches would be too small to be worth a thread.
LEAST_MEMORY_PER_THREAD = 32 << 20
# With this much memory, a job may run two large steps at the same time.
AMPLE_MEMORY = 3_000_000_000
MOST_TOGETHER = 16  # items that `Resources.each` hands to a thread at once

_blas_setting = threading.Lock()  # the setting belongs to the whole process, so two jobs must take turns


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run matrix products on one thread. For small ones that is quicker, and the last digits repeat exactly."""
    from threadpoolctl import threadpool_limits

    with _blas_setting, threadpool_limits(1, "blas"):
        yield


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dsmstore"


class Resources:
    """A job's limits, and a pool of threads that works within them. `memory` is in bytes."""

    def __init__(self, threads: int, memory: int) -> None:
        self.threads = max(1, min(threads, memory // LEAST_MEMORY_PER_THREAD))
        self.memory = memory
        self._worker = threading.local()
        self._pool = ThreadPoolExecutor(self.threads, "dsmstore", setattr, (self._worker, "is_busy", True))
        self._abandoned = False

    def require(self, needed: int, job: str) -> None:
        """Raise an error if a job needs more bytes than the limit. Call it for data that cannot be handled in parts."""
        if needed > self.memory:
            least = 50 * math.ceil(needed / 50e6)
            raise UsageError(
                f"{job} needs {least:,} MB of memory, and the limit is {self.memory / 1e6:,.0f} MB. "
                f"Give --memory-limit {least}MB or more."
            )
        self._release(needed)

    def _release(self, coming: int) -> None:
        """Allocators hold on to freed memory. Give it back if `coming` more bytes would otherwise pass the limit."""
        with suppress(AttributeError, OSError):  # only Linux has this file, and only glibc has malloc_trim
            pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            if pages * os.sysconf("SC_PAGE_SIZE") + coming > OVERHEAD + self.memory:
                import pyarrow as pa

                pa.default_memory_pool().release_unused()
                ctypes.CDLL(None).malloc_trim(0)

    def batch(self, bytes_each: int, best: int) -> int:
        """Return the size of a batch: `best` items, or fewer if the batches of all threads would not fit in memory."""
        return max(1, min(best, self.memory // (2 * (self.threads + 1) * bytes_each)))

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], bytes_of: Callable[[Item], int] = lambda _: 0
    ) -> Iterator[Result]:
        """Like the built-in `map`, but on all threads. It reads only a few items ahead, so memory does not grow.

        If items can be very large, give `bytes_of` to say how much memory one takes. Fewer are then worked on at once.
        """
        # One item needs no thread. Nor may a worker use the pool itself: it could wait for a free thread for ever.
        if (isinstance(items, list) and len(items) < 2) or hasattr(self._worker, "is_busy"):
            return map(work, items)
        return self._spread(work, items, bytes_of)

    def each(self, work: Callable[[Item], object], items: Sequence[Item]) -> None:
        """Call `work` for every item, on all threads, and discard the results. It suits many small items."""
        step = min(MOST_TOGETHER, 1 + len(items) // (MOST_TOGETHER * self.threads))
        portions = [items[start : start + step] for start in range(0, len(items), step)]
        list(self.map(lambda portion: list(map(work, portion)), portions))

    def _spread(
        self, work: Callable[[Item], Result], items: Iterable[Item], bytes_of: Callable[[Item], int]
    ) -> Iterator[Result]:
        running: deque[Future[Result]] = deque()
        sizes: deque[int] = deque()
        try:
            for item in items:
                if self._abandoned:
                    raise CancelledError
                sizes.append(bytes_of(item))
                while running and sum(sizes) > self.memory // 2:
                    sizes.popleft()
                    yield running.popleft().result()
                running.append(self._pool.submit(work, item))
                if len(running) > self.threads:
                    sizes.popleft()
                    self._release(self.memory // 2)
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            wait([future for future in running if not future.cancel()])

    @contextmanager
    def meanwhile(self, work: Callable[[], None]) -> Iterator[None]:
        """Run `work` on another thread while the `with` block runs, and wait for it at the end.

        If the block raises, `work` is cancelled at its next call to `map`.
        """
        if self.threads == 1:
            work()
            yield
            return
        with ThreadPoolExecutor(1) as aside:
            future = aside.submit(work)
            try:
                yield
                future.result()
            finally:
                self._abandoned = not future.done()
                wait([future])
                self._release(self.memory // 2)
                self._abandoned = False
