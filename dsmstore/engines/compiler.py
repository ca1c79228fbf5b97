"""Compiles a kernel's source to machine code. `compilers.Compiler` runs this module as a process of its own.

numba would optimise every function, and then optimise it again inside each of its callers. Here numba runs with its
optimiser turned off, and LLVM optimises the whole kernel once, which takes about half the time.
"""

import gc
import pickle
import sys
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm

ENTRY = "dsmstore_kernel"  # the name of the C function in the machine code
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}
MOST_OPTIMISER_RUNS = 3


def this_processor() -> tuple[str, str]:
    """Return the name of this machine's CPU and its instruction set features, as LLVM spells them."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def target_machine() -> Any:
    processor = this_processor()
    return llvm.Target.from_default_triple().create_target_machine(*processor, opt=3, jit=True)


def numba_function(source: str, inline: bool) -> Any:
    """Compile the function `_entry` of the source, and all that it calls, to a numba C function."""
    import numba

    names: dict[str, Any] = {"__name__": ENTRY}
    exec(compile(source, "<kernel>", "exec"), names)
    entry = names.pop("_entry")
    options: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    for name, value in names.items():
        if isinstance(value, FunctionType) and value.__module__ == ENTRY:
            names[name] = numba.njit(value, **options)
    return numba.cfunc(numba.int64(numba.types.CPointer(numba.int64)), **OPTIONS)(entry)


def machine_code(source: str) -> bytes:
    """An object file with the function ENTRY, which runs in a process that has not imported numba."""
    compiled, machine = numba_function(source, inline=False), target_machine()
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = ENTRY
    for function in module.functions:
        if not function.is_declaration and function.name != ENTRY:
            function.linkage = "internal"
            function.add_function_attribute("alwaysinline")
    tuning = llvm.create_pipeline_tuning_options(3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False  # as in numba
    # Code that could raise an exception calls numba. The optimiser removes it, though not always in one run.
    for _ in range(MOST_OPTIMISER_RUNS):
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        if not any(function.name.startswith(("numba_", "NRT_")) for function in module.functions):
            return bytes(machine.emit_object(module))
    raise RuntimeError("The kernel may raise an exception or allocate memory.")


if __name__ == "__main__":
    gc.set_threshold(200_000)  # numba makes many objects and little garbage
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        pickle.dump(machine_code(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
