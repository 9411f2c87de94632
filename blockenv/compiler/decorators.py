"""How our code is compiled: `kernel` for what Python calls, `inline` and `routine` for what kernels call.

Compiled code allocates nothing, checks no bounds and uses no fast-math. Callers pass in every array, checked.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
from numba.core.typing import templates
from numba.extending import lower_builtin

from blockenv.compiler.cache import cache_on_disk
from blockenv.compiler.libraries import compile_for_linking
from blockenv.compiler.target import WEBASSEMBLY

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no reference counting.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk where possible."""
    if WEBASSEMBLY:
        return routine(function)
    if numba.config.DISABLE_JIT:
        return cast(F, lambda *_: require_jit())
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    cache_on_disk(dispatcher, function)
    return cast(F, dispatcher)


def require_jit() -> None:
    """Raise if numba is told not to compile."""
    if numba.config.DISABLE_JIT:
        raise ValueError(
            "NUMBA_DISABLE_JIT is set, but blockenv's engine runs only as compiled code; unset that variable"
        )


def inline(function: F) -> F:
    """Mark a small function that is compiled into the body of each caller."""
    return cast(F, _callable_when_compiled(function, forceinline=True))


def routine(function: F) -> F:
    """Mark a large function that compiled code calls, where a copy for each caller would be wasteful."""
    return cast(F, _callable_when_compiled(function, forceinline=False))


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


def _callable_when_compiled(function: Callable[..., Any], *, forceinline: bool) -> Callable[..., Any]:
    """Let compiled code call `function`, with every argument given by position."""

    @functools.cache
    def compiled(*kinds: Any) -> Any:
        return compile_for_linking(function, kinds, {"forceinline": forceinline, **OPTIONS})

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = compiled(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    operands = (numba.types.Type,) * function.__code__.co_argcount
    overload_operator([function], [operands], lambda *kinds: compiled(*kinds).signature.return_type, lower)
    return function
