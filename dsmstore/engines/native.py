"""Runs kernels: loops that are written in Python and compiled by numba.

Importing numba takes half a second, so it is only used on a machine's first run. A kernel is compiled once, its machine
code is kept in the user's cache folder, and later runs load that with llvmlite alone. If that fails, plain numba
compiles the kernel again in each process.

A kernel's module is read as text, and never imported. A kernel takes arrays and integers, returns an integer, must not
allocate memory or raise, and runs without the GIL.
"""

import ctypes
import hashlib
import importlib.util
import json
import os
import re
import struct
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from dsmstore.engines import compiler
from dsmstore.engines.compilers import TITLE, Batch, Compiler
from dsmstore.reporting import log, task
from dsmstore.resources import Resources, cache_folder

USUAL_KERNELS = Path(__file__).with_name("usual_kernels.json")  # written by: python -m benchmarks.first_run --record
INTEGER = (np.dtype(np.int64), 0)
PACKAGE_IMPORT = re.compile(r"^from (dsmstore\.[\w.]+) import", re.MULTILINE)
SIBLING_IMPORT = re.compile(r"^from \.(\w+) import (?:\([^)]*\)|.*)", re.MULTILINE)


class Kernel(NamedTuple):
    module: str
    function: str
    overrides: str
    signature: tuple[tuple[Any, int], ...]  # each argument's NumPy type, and its number of dimensions


_loaded: dict[Kernel, tuple[Callable[[bytes], int], object]] = {}  # the C function, and the object that owns its code
_expected: list[Callable[[], Batch]] = []  # see `expecting`
_lock = threading.Lock()


def kernel(module: str, function: str, overrides: str = "") -> Callable[..., int]:
    """Return a function of `module` as a kernel. `overrides` is source code that redefines the module's globals."""

    def call(*arguments: Any) -> int:
        signature, words = [], list[int]()
        for argument in arguments:
            if not isinstance(argument, np.ndarray):
                signature.append(INTEGER)
                words.append(argument)
            elif argument.dtype.isnative and argument.flags.c_contiguous:
                signature.append((argument.dtype, argument.ndim))
                words += argument.ctypes.data, *argument.shape
            else:
                raise ValueError(f"The kernel {function} takes only contiguous arrays in native byte order.")
        wanted = Kernel(module, function, overrides, tuple(signature))
        entry, _ = _loaded.get(wanted) or _load(wanted)
        return entry(struct.pack(f"{len(words)}q", *words))

    return call


@contextmanager
def expecting(job: str, resources: Resources) -> Iterator[None]:
    """If a kernel has to be compiled inside this block, compile all that the job usually needs, side by side."""
    context, batches = copy_context(), list[Batch]()

    def batch() -> Batch:
        if not batches:
            batches.append(Batch(_uncompiled_sources(job), resources, _write_cache, context))
        return batches[0]

    _expected.append(batch)
    try:
        yield
    finally:
        _expected.remove(batch)
        for started in batches:
            started.stop()


def _uncompiled_sources(job: str) -> list[str]:
    sources = []
    for usual in json.loads(USUAL_KERNELS.read_text(encoding="utf-8"))[job]:
        with suppress(ModuleNotFoundError):  # a list that is out of date only costs time
            sources.append(_whole_source(Kernel(*usual)))
    return [source for source in sources if _read_cache(source) is None]


def _load(wanted: Kernel) -> tuple[Callable[[bytes], int], object]:
    source = _whole_source(wanted)
    with _lock:
        if wanted not in _loaded:
            try:
                if os.environ.get("DSMSTORE_PLAIN_NUMBA"):  # for a machine on which the loader crashes
                    raise RuntimeError("DSMSTORE_PLAIN_NUMBA is set")
                address, owner = _link(_read_cache(source) or _compile(source))
            except (RuntimeError, OSError) as error:
                log.debug(f"Plain numba runs {wanted.function}, since its machine code cannot be loaded: {error}")
                address, owner = _by_plain_numba(source)
            _loaded[wanted] = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address), owner
    return _loaded[wanted]


def _compile(source: str) -> bytes:
    for batch in list(_expected):
        with suppress(KeyError, RuntimeError, CancelledError):
            return batch().jobs[source].result()
    with task(TITLE, None):
        code = _read_cache(source) or _compiler_of(os.getpid()).compile(source)
    _write_cache(source, code)
    return code


@cache
def _compiler_of(process_id: int) -> Compiler:
    return Compiler()


def _by_plain_numba(source: str) -> tuple[int, object]:
    with task("Compiling", None):
        function = compiler.numba_function(source, inline=True)
    return function.address, function


def _link(code: bytes) -> tuple[int, object]:
    """Load machine code. Return the address of its function, and the engine that holds it."""
    machine = compiler.target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(compiler.ENTRY)):
        raise RuntimeError("it has no entry")
    return address, engine


def _whole_source(wanted: Kernel) -> str:
    """The kernel's modules, its overrides, and `_entry`, which unpacks its arguments from one array of integers."""
    arguments, at = [], 0
    for dtype, dimensions in wanted.signature:
        shape = "".join(f"words[{at + 1 + axis}], " for axis in range(dimensions))
        arguments.append(f"array_at(words[{at}], ({shape}), _np.{dtype})" if shape else f"words[{at}]")
        at += 1 + dimensions
    imports = "import numpy as _np\nfrom dsmstore.engines.intrinsics import array_at"
    entry = f"def _entry(words):\n    return {wanted.function}({', '.join(arguments)})\n"
    return "\n".join([*_with_siblings(wanted.module).values(), wanted.overrides, imports, entry])


def _source(module: str) -> str:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    return Path(spec.origin).read_text(encoding="utf-8")


def _with_siblings(module: str) -> dict[str, str]:
    """A module's source, after that of the modules that it imports relatively. They are compiled as one."""
    source = _source(module)
    sources: dict[str, str] = {}
    for name in SIBLING_IMPORT.findall(source):
        sources |= _with_siblings(f"{module.rpartition('.')[0]}.{name}")
    return sources | {module: SIBLING_IMPORT.sub("", source)}


def _imported(source: str) -> list[str]:
    """The source of every module that it imports from this package, since their constants are compiled in too."""
    return [text for one in map(_source, PACKAGE_IMPORT.findall(source)) for text in (one, *_imported(one))]


def _cache_path(source: str) -> Path:
    tools = compiler.this_processor(), llvm.get_default_triple(), llvmlite.__version__, _source(compiler.__name__)
    return (
        cache_folder() / "kernels" / hashlib.sha256(repr((source, _imported(source), tools)).encode()).hexdigest()[:32]
    )


def _read_cache(source: str) -> bytes | None:
    """A cached file is the SHA-256 of the code, and then the code. So a half-written one is never used."""
    with suppress(OSError):
        content = _cache_path(source).read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return content[32:]
    return None


def _write_cache(source: str, code: bytes) -> None:
    with suppress(OSError):  # without a cache, the next run compiles it again
        path = _cache_path(source)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
