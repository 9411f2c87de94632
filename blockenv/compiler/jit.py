"""How our code is compiled: `kernel` for what Python calls, `inline` and `routine` for what kernels call.

Compiled code allocates nothing, checks no bounds and uses no fast-math. Callers pass in every array, checked.
"""

import functools
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.typing import templates
from numba.extending import lower_builtin

from blockenv.compiler.cache import cache_on_disk
from blockenv.compiler.target import WEBASSEMBLY

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no reference counting.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_definitions: Counter[tuple[str, str]] = Counter()


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk where possible."""
    return _kernel(function, nogil=True)


def short_kernel(function: F) -> F:
    """Like `kernel`, for a function so short that releasing the GIL would cost a good share of its time."""
    return _kernel(function, nogil=False)


def _kernel(function: F, *, nogil: bool) -> F:
    if WEBASSEMBLY:
        return routine(function)
    if numba.config.DISABLE_JIT:
        return cast(F, lambda *_: require_jit())
    dispatcher = numba.njit(nogil=nogil, no_cfunc_wrapper=True, **OPTIONS)(function)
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
    _definitions[function.__module__, function.__qualname__] += 1
    name = f"{function.__qualname__}_{_definitions[function.__module__, function.__qualname__]}"

    @functools.cache
    def compiled(*kinds: Any) -> Any:
        # Cached kernels are linked by name. Numba gives the closures of one `def` the same name, and tells
        # types of record apart by numbers that differ between processes.
        function.__qualname__ = f"{name}_{zlib.crc32(str(kinds).encode())}"
        return compile_for_linking(function, kinds, {"forceinline": forceinline, **OPTIONS})

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = compiled(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    operands = (numba.types.Type,) * function.__code__.co_argcount
    overload_operator([function], [operands], lambda *kinds: compiled(*kinds).signature.return_type, lower)
    return function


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


class Direct(dict[Hashable, Callable[..., Any]]):
    """A kernel's machine code. `direct[key](*arguments)` checks the types only the first time.

    All calls with one key must give arrays of the same dtypes and numbers of axes, or the process may crash.
    """

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def __missing__(self, key: Hashable) -> Callable[..., Any]:
        def first_call(*arguments: Any) -> Any:
            require_jit()
            self[key] = self._kernel.compile(tuple(map(numba.typeof, arguments)))
            return self[key](*arguments)

        return first_call


SHARED = "shared"
"""In WebAssembly there is one such function, which is called by this name."""

_compiled: list[Any] = []  # An address is good only while its function lives.


def compiled_address(function: Callable[..., None], records: Sequence[np.dtype[np.void]]) -> int:
    """Compile a function of three records, or load it. Gives its address for `call_address`."""
    from numba.core.ccallback import CFunc

    require_jit()
    arguments = tuple(numba.from_dtype(dtype) for dtype in records)
    compiled = CFunc(function, (arguments, numba.types.none), locals={}, options=OPTIONS)
    cache_on_disk(compiled, function)
    compiled.compile()
    _compiled.append(compiled)
    assert compiled.address is not None
    return int(compiled.address)


@primitive(numba.types.none)
def call_address(
    context: Any, builder: Any, kinds: Any, address: Any, first: Any, second: Any, third: Any
) -> None:
    """`call_address(address, first, second, third)`: call such a function."""
    signature = ir.FunctionType(ir.VoidType(), [first.type, second.type, third.type])
    if WEBASSEMBLY:
        function = cgutils.get_or_insert_function(builder.module, signature, SHARED)
    else:
        function = builder.inttoptr(address, signature.as_pointer())
    builder.call(function, [first, second, third])


class _Listener(event.Listener):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell, self._told = tell, False

    def on_start(self, _: event.Event) -> None:
        if not self._told:
            self._told = True
            self._tell()

    def on_end(self, _: event.Event) -> None:
        pass


def on_first_compile(tell: Callable[[], None]) -> Any:
    """A context in which `tell` is called as the first compilation starts."""
    return event.install_listener("numba:compile", _Listener(tell))
