"""numba kernels that start in milliseconds.

Importing numba and loading a function from its own cache takes nearly half a second. So a kernel is
compiled once to a C function, its machine code is kept in the user's cache folder, and later runs load
that with llvmlite alone. A kernel's module is never imported: it may take arrays and numbers, must not
allocate or raise, and runs without the GIL.
"""

import ctypes
import hashlib
import importlib.util
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from dsmstore.reporting import task

Signature = tuple[tuple[str, int], ...]  # each argument's type and number of dimensions

ENTRY = "dsmstore_kernel"
COMPILER = [Path(__file__).with_name(name) for name in ("native.py", "intrinsics.py", "lanes.py")]
_lock = threading.Lock()


def kernel(module: str, function: str, overrides: str = "") -> Callable[..., int]:
    """A function of `module`, which returns an integer. `overrides` is source that redefines its globals."""

    def call(*arguments: Any) -> int:
        signature, words = [], []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                assert argument.flags.c_contiguous
                signature.append((argument.dtype.name, argument.ndim))
                words += [argument.ctypes.data, *argument.shape]
            else:
                signature.append(("int64", 0))
                words.append(argument)
        with _lock:
            entry, _ = _load(module, function, overrides, tuple(signature))
        return int(entry((ctypes.c_int64 * len(words))(*words)))

    return call


@cache
def _load(module: str, function: str, overrides: str, signature: Signature) -> tuple[Any, object]:
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin
    source = "\n".join([Path(spec.origin).read_text(encoding="utf-8"), overrides, _entry(function, signature)])
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(*processor, opt=3, jit=True)
    recipe = (source, processor, machine.triple, llvmlite.__version__, *map(Path.read_bytes, COMPILER))
    path = cache_folder() / "kernels" / hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]
    code = _read(path)
    if code is None:
        with task("Compiling a kernel, once", None):
            code = machine.emit_object(_compile(source))
        _write(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    # The engine owns the code, so it is kept with it.
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(engine.get_function_address(ENTRY)), engine


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dsmstore"


def _entry(function: str, signature: Signature) -> str:
    """A function that unpacks one array of addresses, lengths and integers into the kernel's arguments."""
    arguments, at = [], 0
    for dtype, dimensions in signature:
        shape = "".join(f"words[{at + 1 + axis}], " for axis in range(dimensions))
        arguments.append(f"_array_at(words[{at}], ({shape}), _np.{dtype})" if shape else f"words[{at}]")
        at += 1 + dimensions
    return f"def _entry(words):\n    return {function}({', '.join(arguments)})\n"


def _compile(source: str) -> Any:
    import numba

    from dsmstore.engines.intrinsics import array_at

    names: dict[str, Any] = {"__name__": ENTRY, "_np": np, "_array_at": array_at}
    exec(compile(source, "<kernel>", "exec"), names)
    entry = names.pop("_entry")
    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    for name, value in names.items():
        if isinstance(value, FunctionType) and value.__module__ == ENTRY:
            names[name] = numba.njit(value, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    compiled = numba.cfunc(numba.int64(numba.types.CPointer(numba.int64)), **options)(entry)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = ENTRY
    # Anything else would be left unresolved in a process that has not imported numba.
    imports = [function.name for function in module.functions if function.is_declaration]
    assert not [name for name in imports if name.startswith(("numba_", "NRT_"))], imports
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
