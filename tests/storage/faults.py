"""Runs commands in real processes, and breaks them.

A server imports dsmstore once and forks for each command, so a run costs only its work. A *step* is any call that
changes a file of the store. A fault strikes just before a given step, or some time after it.
"""

import ctypes
import errno
import functools
import importlib
import json
import os
import resource
import signal
import subprocess
import sys
import time
import traceback
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import typer
from typer.testing import CliRunner

from dsmstore.cli.app import main, program

SIGNALS = {"kill": signal.SIGKILL, "interrupt": signal.SIGINT}
EVENTS = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.rmtree")
STEP_BYTES, CALL_DEPTH = 4, 3
# These start threads or only compile kernels. dsmstore refuses to use polars if it was itself imported before a fork.
UNSAFE_TO_FORK = ("onnxruntime", "numba", "__", "dsmstore")


class Outcome(NamedTuple):
    code: int  # negative for a signal
    messages: str
    steps: list[int]  # for each step, a hash of the lines of dsmstore that led to it
    seconds: float


class Saboteur:
    def __init__(self):
        command = [sys.executable, __file__]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(self, arguments, store, fault=None, step=0, delay=0, room=0, warms_up=False):
        """`fault` is kill, interrupt, full (with `room` bytes left for each file) or unprivileged.

        After a run that `warms_up`, the server imports the libraries that the command did, to make later runs quick.
        """
        print(
            json.dumps([list(map(str, arguments)), str(store), fault, step, delay, room, warms_up]),
            file=self._server.stdin,
        )
        self._server.stdin.flush()
        return Outcome(*json.loads(self._server.stdout.readline()))

    def close(self):
        self._server.communicate()


def _serve():
    CliRunner().invoke(program(), ["vacuum", "--keep-hours", "0", os.devnull])  # typer imports more as it parses
    typer.main.get_command = functools.cache(typer.main.get_command)
    typer.main.get_command(program())
    for line in sys.stdin:
        arguments, store, fault, step, delay, room, warms_up = json.loads(line)
        (messages, their_messages), (steps, their_steps) = os.pipe(), os.pipe()
        if not (child := os.fork()):
            os.dup2(their_messages, 1)
            os.dup2(their_messages, 2)
            _arm(store, None if delay else fault, step, room, their_steps)
            code = _command(arguments)
            if warms_up:
                Path(f"{store}.modules").write_text("\n".join(sys.modules))
            os._exit(code)
        os.close(their_messages)
        os.close(their_steps)
        with os.fdopen(messages) as messages, os.fdopen(steps, "rb") as steps:
            taken, start = steps.read(STEP_BYTES * (step + 1)), time.monotonic()
            if delay:
                time.sleep(delay)
                os.kill(child, SIGNALS[fault])
            text, taken = messages.read(), taken + steps.read()
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        for module in Path(f"{store}.modules").read_text().split() if warms_up else ():
            if module not in sys.modules and not module.startswith(UNSAFE_TO_FORK):
                with suppress(ImportError):  # some are made by other modules, and have no file
                    importlib.import_module(module)
        print(json.dumps([code, text, list(memoryview(taken).cast("I")), time.monotonic() - start]), flush=True)


def _command(arguments):
    signal.alarm(300)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["dsmstore", *arguments]
    try:
        main()
    except SystemExit as stop:
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
    return 70


def _call_path():
    """The innermost lines only, so that writing one table counts as the same path as writing another."""
    frames = traceback.walk_stack(sys._getframe())
    lines = [(frame.f_code.co_filename, line) for frame, line in frames if "/dsmstore/" in frame.f_code.co_filename]
    return zlib.crc32(repr(lines[:CALL_DEPTH]).encode())


def _arm(store, fault, at, room, report):
    import pyarrow.parquet as pq

    taken = 0

    def step(needs_space):
        nonlocal taken
        number, taken = taken, taken + 1
        os.write(report, _call_path().to_bytes(STEP_BYTES))
        if number == at and fault in SIGNALS:
            os.kill(os.getpid(), SIGNALS[fault])
        if number >= at and fault == "full":
            # The kernel then refuses writes, whichever library makes them.
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
            if needs_space and not room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(event, details):
        if event in EVENTS and str(details[0]).startswith(store):
            if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
                step(False)
            elif event != "open" and not (event == "os.mkdir" and Path(details[0]).exists()):
                step(event in ("os.mkdir", "os.rename"))

    def watch(owner, name, needs_space):
        original = getattr(owner, name)
        setattr(owner, name, lambda *given, **options: step(needs_space) or original(*given, **options))

    watch(os, "fsync", True)
    for name in ("__init__", "write_table", "close"):
        watch(pq.ParquetWriter, name, False)
    sys.addaudithook(audit)
    if fault == "unprivileged" and os.geteuid() == 0:
        # Without its capabilities, root is bound by permissions as anyone is.
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0


if __name__ == "__main__":
    _serve()
