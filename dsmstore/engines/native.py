"""numba kernels that start in milliseconds.

Importing numba and loading a function from its own cache takes nearly half a second. So a kernel is
compiled once to a C function, its machine code is kept in the user's cache folder, and later runs load
that with llvmlite alone. A kernel's module is never imported: it may take arrays and numbers, must not
allocate or raise, and runs without the GIL. Where that code cannot be loaded, plain numba runs the same
function in each process.
"""

import ctypes
import hashlib
import importlib.util
import os
import re
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from dsmstore.reporting import log, task
from dsmstore.resources import cache_folder

Kind = tuple[np.dtype[Any], int, bool]  # an argument's type, its dimensions, and whether it is contiguous
Signature = tuple[Kind, ...]
Entry = Callable[[object], int]

INTEGER: Kind = (np.dtype(np.int64), 0, True)
ENTRY = "dsmstore_kernel"
PACKAGE_IMPORT = re.compile(r"^from (dsmstore\.[\w.]+) import", re.MULTILINE)
SIBLING_IMPORT = re.compile(r"^from \.(\w+) import (?:\([^)]*\)|.*)", re.MULTILINE)
_lock = threading.Lock()


def kernel(module: str, function: str, overrides: str = "") -> Callable[..., int]:
    """A function of `module`, which returns an integer. `overrides` is source that redefines its globals."""

    def call(*arguments: Any) -> int:
        signature: list[Kind] = []
        words: list[int] = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                signature.append((argument.dtype, argument.ndim, argument.flags.c_contiguous))
                words += argument.ctypes.data, *argument.shape
            else:
                signature.append(INTEGER)
                words.append(argument)
        with _lock:
            entry, _ = _load(module, function, overrides, tuple(signature))
        return entry(struct.pack(f"{len(words)}q", *words))

    return call


@cache
def _load(module: str, function: str, overrides: str, signature: Signature) -> tuple[Entry, object]:
    """The kernel, and what owns its code."""
    if not all(dtype.isnative and is_contiguous for dtype, _, is_contiguous in signature):
        raise ValueError(f"The kernel {function} takes only contiguous arrays in native byte order.")
    source = "\n".join([*_with_siblings(module).values(), overrides, _entry(function, signature)])
    try:
        if os.environ.get("DSMSTORE_PLAIN_NUMBA"):  # for a machine on which the loader crashes
            raise RuntimeError("DSMSTORE_PLAIN_NUMBA is set")
        address, owner = _link(source)
    except (RuntimeError, OSError) as error:
        log.debug(f"Plain numba runs {function}, since its machine code cannot be loaded: {error}")
        owner = _compile(source)
        address = owner.address
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address), owner


def _link(source: str) -> tuple[int, Any]:
    """The address of the cached machine code, which is made first if need be, and the engine that holds it."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(*processor, opt=3, jit=True)
    recipe = (source, processor, machine.triple, llvmlite.__version__, _source(__name__), _imported(source))
    path = cache_folder() / "kernels" / hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]
    code = _read(path)
    if code is None:
        code = machine.emit_object(_standing_alone(_compile(source)))
        _write(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(ENTRY)):
        raise RuntimeError("it has no entry")
    return address, engine


def _source(module: str) -> str:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    return Path(spec.origin).read_text(encoding="utf-8")


def _with_siblings(module: str) -> dict[str, str]:
    """Its source, after that of the modules that it imports relatively. They are compiled as one."""
    source = _source(module)
    sources: dict[str, str] = {}
    for name in SIBLING_IMPORT.findall(source):
        sources |= _with_siblings(f"{module.rpartition('.')[0]}.{name}")
    return sources | {module: SIBLING_IMPORT.sub("", source)}


def _imported(source: str) -> list[str]:
    """The source of all that it imports from this package, since their constants are compiled in too."""
    return [text for one in map(_source, PACKAGE_IMPORT.findall(source)) for text in (one, *_imported(one))]


def _entry(function: str, signature: Signature) -> str:
    """A function that unpacks one array of addresses, lengths and integers into the kernel's arguments."""
    arguments, at = [], 0
    for dtype, dimensions, _ in signature:
        shape = "".join(f"words[{at + 1 + axis}], " for axis in range(dimensions))
        arguments.append(f"array_at(words[{at}], ({shape}), _np.{dtype.name})" if shape else f"words[{at}]")
        at += 1 + dimensions
    imports = "import numpy as _np\nfrom dsmstore.engines.intrinsics import array_at\n"
    return f"{imports}def _entry(words):\n    return {function}({', '.join(arguments)})\n"


def _compile(source: str) -> Any:
    """numba's C function for the entry."""
    import numba

    names: dict[str, Any] = {"__name__": ENTRY}
    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    with task("Compiling a kernel, once", None), _compiling():
        exec(compile(source, "<kernel>", "exec"), names)
        entry = names.pop("_entry")
        for name, value in names.items():
            if isinstance(value, FunctionType) and value.__module__ == ENTRY:
                inlined = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
                names[name] = numba.njit(value, **inlined, **options)
        return numba.cfunc(numba.int64(numba.types.CPointer(numba.int64)), **options)(entry)


@contextmanager
def _compiling() -> Iterator[None]:
    """Set aside NUMBA_DISABLE_JIT and NUMBA_BOUNDSCHECK. A kernel cannot run as Python, and cannot raise."""
    from numba.core import config

    config.reload_config()  # or the first compilation would read the environment over these
    before = config.DISABLE_JIT, config.BOUNDSCHECK
    config.DISABLE_JIT, config.BOUNDSCHECK = 0, 0
    try:
        yield
    finally:
        config.DISABLE_JIT, config.BOUNDSCHECK = before


def _standing_alone(compiled: Any) -> Any:
    """Its LLVM module, which must run in a process that has not imported numba."""
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = ENTRY
    imports = [function.name for function in module.functions if function.is_declaration]
    if needed := [name for name in imports if name.startswith(("numba_", "NRT_"))]:
        raise RuntimeError(f"it calls {', '.join(needed)}")
    return module


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return content[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    """A half-written file fails its checksum, and with no cache a kernel is compiled again: both are safe."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
