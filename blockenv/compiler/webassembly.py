"""Compiling functions of records to one WebAssembly module, which imports nothing.

Numba does not support this, so only maintainers run it, in a process that `target.WEBASSEMBLY` marks.
The functions' LLVM code is taken before anything about this machine is built into it, and is optimised
for `wasm32` instead. LLVM's `wasm-ld` links it.
"""

import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import compiler_lock

from blockenv.compiler.jit import OPTIONS, SHARED, compile_for_linking

Entry = tuple[Callable[..., None], Sequence[np.dtype[np.void]]]
"""A function that gives nothing, and the records that it takes."""

_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+simd128,+bulk-memory,+sign-ext,+nontrapping-fptoint"  # Safari has had them all since 16.4.
_STACK_BYTES = 65_536


def compile_object(exports: Mapping[str, Entry], shared: Entry) -> bytes:
    """An object file for `link`.

    Args:
        exports: by name. Each takes its records' addresses.
        shared: the function that `call_address` calls.
    """
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(_TRIPLE).create_target_machine(
        "mvp", _FEATURES, opt=3, reloc="static", codemodel="default"
    )
    entries = {**exports, SHARED: shared}
    module, *others = (_entry_module(name, *entry) for name, entry in entries.items())
    for other in others:
        module.link_in(other)
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name not in exports:
            symbol.linkage = "internal"
    _optimise(module, machine)
    return bytes(machine.emit_object(module))


def link(objects: Sequence[Path], exports: Sequence[str], sections: Mapping[str, bytes]) -> bytes:
    """The module, with these custom sections. It also exports its `memory`, which the caller may grow."""
    linker = shutil.which("wasm-ld")
    if linker is None:
        raise FileNotFoundError("linking WebAssembly needs wasm-ld, from LLVM's lld; `make core` gets it")
    flags = ["--no-entry", "--strip-all", "--compress-relocations", "--stack-first"]
    flags += ["-z", f"stack-size={_STACK_BYTES}", *(f"--export={name}" for name in exports)]
    code = subprocess.check_output([linker, *flags, *objects, "-o", "-"])
    return code + b"".join(map(_section, sections.items()))


def _entry_module(name: str, function: Callable[..., None], records: Sequence[np.dtype[np.void]]) -> Any:
    """The function with all that it calls, behind a plain C function of this name."""
    kinds = tuple(numba.from_dtype(dtype) for dtype in records)
    with compiler_lock.global_compiler_lock:
        result = compile_for_linking(function, kinds, OPTIONS)
        code = result.library._get_module_for_linking()
    context = result.target_context
    wrapper = context.create_module(name)
    signature = ir.FunctionType(ir.VoidType(), [context.get_value_type(kind) for kind in kinds])
    entry = ir.Function(wrapper, signature, name)
    builder = ir.IRBuilder(entry.append_basic_block())
    context.call_internal_no_propagate(builder, result.fndesc, result.signature, entry.args)
    builder.ret_void()
    module = binding.parse_assembly(str(wrapper))
    module.link_in(code, preserve=True)
    return module


def _optimise(module: Any, machine: Any) -> None:
    """The code has its own vectors, and unrolled loops would only add to the download."""
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)


def _section(named: tuple[str, bytes]) -> bytes:
    """Section 0, which engines pass over: a name and any bytes."""
    name, content = named
    return b"\0" + _sized(_sized(name.encode()) + content)


def _sized(content: bytes) -> bytes:
    """Its length goes first, seven bits to a byte, with the top bit set in all but the last."""
    return bytes(len(content) >> shift & 127 | 128 * (shift < 28) for shift in range(0, 35, 7)) + content
