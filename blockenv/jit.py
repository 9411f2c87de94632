"""How our code is compiled: `kernel` for what Python calls, `inline` and `routine` for what kernels call.

Compiled code allocates nothing, checks no bounds and uses no fast-math. Callers pass in every array, checked.
"""

import contextlib
import functools
import hashlib
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.typing import templates
from numba.extending import lower_builtin, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_IMPORT = re.compile(rb"^from (blockenv[\w.]*) import", re.MULTILINE)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk where possible."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError, OSError):  # With no writable folder, each process compiles.
        dispatcher._cache = _SourceKeyedCache(function)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Mark a small function that is compiled into the body of each caller."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def routine(function: F) -> F:
    """Mark a large function that compiled code calls, where a copy for each caller would be wasteful."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def overload_operator(
    functions: Sequence[Any],
    operands: Sequence[tuple[Any, ...]],
    result: Callable[..., Any],
    lower: Callable[..., Any],
) -> None:
    """Give `functions` a meaning in compiled code, for each tuple of numba type classes in `operands`.

    `result` maps the operands' types to the result's, and `lower` emits the LLVM instructions.
    """

    class Template(templates.AbstractTemplate):
        def generic(self, kinds: Any, keywords: Any) -> Any:
            kinds = [numba.types.unliteral(kind) for kind in kinds]
            if any(len(kinds) == len(each) and all(map(isinstance, kinds, each)) for each in operands):
                return templates.signature(result(*kinds), *kinds)
            return None

    for function in functions:
        template = type(function.__name__, (Template,), {"key": staticmethod(function)})
        templates.infer_global(function, numba.types.Function(template))
        for classes in operands:
            lower_builtin(function, *classes)(lower)


def primitive(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that emits LLVM instructions into one that compiled code can call.

    It is given numba's context, an LLVM builder, the arguments' types and then their values.
    `result` is the type that it returns, or a function from the arguments' types to that.
    """

    def register(emit: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(context, builder, signature.args, *values)
            return context.get_dummy_value() if value is None else value

        def result_of(*kinds: Any) -> Any:
            return result if isinstance(result, numba.types.Type) else result(*kinds)

        operands = (numba.types.Type,) * (emit.__code__.co_argcount - 3)
        overload_operator([emit], [operands], result_of, lower)
        return emit

    return register


class _SourceKeyedCache(caching.FunctionCache):
    """A cache that goes stale when any of our modules that a kernel's module imports has changed.

    Numba's own looks at the kernel's file alone, and would go on running an old copy of a function
    from another file. Modules with kernels must import by `from blockenv.module import name`.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_stamp(function.__module__)


@functools.cache
def _source_stamp(module: str) -> str:
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources:
            sources[name] = Path(file).read_bytes()
            waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()
