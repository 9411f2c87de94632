"""Compiling a function only so far that it can be linked into a kernel, or into WebAssembly.

Numba's compiler is imported here, and only once something has to be compiled.
"""

from collections.abc import Callable, Mapping
from typing import Any

from blockenv.compiler.target import WEBASSEMBLY


def compile_for_linking(
    function: Callable[..., Any], kinds: tuple[Any, ...], options: Mapping[str, Any]
) -> Any:
    """Numba's result for `function`, given the types of its arguments. It holds no machine code."""
    from numba.core import compiler, registry

    target, flags = registry.cpu_target, compiler.Flags()
    target.options.parse_as_flags(flags, {"nopython": True, **options})
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    library = target.target_context.codegen().create_library(function.__name__)
    # Numba would optimise and emit every function at every level of nesting, which is much slower.
    # A numba with other names for these steps just runs them.
    library._optimize_final_module = lambda: None
    library._finalize_final_module = lambda: setattr(library, "_finalized", True)
    if WEBASSEMBLY:
        library._optimize_functions = lambda _: None  # It would build in the size of this machine's pointers.
    contexts = target.typing_context, target.target_context
    return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)
