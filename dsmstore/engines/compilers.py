"""Processes that compile kernels. Only separate processes can compile side by side, or set numba's options freely."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context

from dsmstore.reporting import task
from dsmstore.resources import Resources

TITLE = "Compiling for this machine (first run only)"
MOST_AT_ONCE = 4
BYTES_PER_COMPILER = 250_000_000


class Compiler:
    """A process that runs `dsmstore.engines.compiler`. It starts when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._owner = threading.Lock(), os.getpid()

    def compile(self, source: str) -> bytes:
        """Return the machine code of a kernel's source, or raise RuntimeError."""
        with self._lock:
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            try:
                pickle.dump(source, process.stdin)
                process.stdin.flush()
                return bytes(pickle.load(process.stdout))
            except BaseException as error:
                self.stop()  # also after Ctrl-C, or its answer would be taken for that of the next request
                if isinstance(error, Exception):
                    raise RuntimeError("the compiler failed") from error
                raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and self._owner == os.getpid():  # a forked process must leave its parent's compiler alone
            atexit.unregister(self.stop)
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        command, pipe = [sys.executable, "-P", "-m", "dsmstore.engines.compiler"], subprocess.PIPE
        atexit.register(self.stop)
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


class Batch:
    """Compiles several kernels in parallel, in the background. `keep` is called with each one's machine code.

    The progress bar is shown by the display of `context`: see `reporting.showing`.
    """

    def __init__(
        self, sources: list[str], resources: Resources, keep: Callable[[str, bytes], None], context: Context
    ) -> None:
        count = min(resources.threads, MOST_AT_ONCE, 1 + resources.memory // (2 * BYTES_PER_COMPILER))
        self._compilers = [Compiler() for _ in range(count)]
        self._idle, self._keep = list(self._compilers), keep
        self._threads = ThreadPoolExecutor(len(self._compilers))
        longest_first = sorted(sources, key=len, reverse=True)
        self.jobs = {source: self._threads.submit(self._compile, source) for source in longest_first}
        self._watcher = threading.Thread(target=context.run, args=[self._show_progress])
        self._watcher.start()

    def stop(self) -> None:
        """Cancel the compilation of the kernels that are not finished yet."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for compiler in self._compilers:
            compiler.stop()
        self._watcher.join()

    def _show_progress(self) -> None:
        with task(TITLE, len(self.jobs)) as advance:
            for job in self.jobs.values():
                job.add_done_callback(lambda _: advance(1))
            self._threads.shutdown()
        for compiler in self._compilers:
            compiler.stop()

    def _compile(self, source: str) -> bytes:
        compiler = self._idle.pop()
        try:
            self._keep(source, code := compiler.compile(source))
            return code
        finally:
            self._idle.append(compiler)
