"""Memory operations for compiled code: counters that threads share, and prefetching."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from blockenv.compiler.jit import primitive

_ON_X86 = platform.machine().lower() in ("x86_64", "amd64")


def _counter(context: Any, builder: Any, kind: Any, counters: Any) -> Any:
    return context.make_array(kind)(context, builder, counters).data


@primitive(types.int64)
def fetch_add(context: Any, builder: Any, kinds: Any, counters: Any, amount: Any) -> Any:
    """`fetch_add(counters, amount)`: add to the first counter atomically, and give its old value."""
    return builder.atomic_rmw("add", _counter(context, builder, kinds[0], counters), amount, "acq_rel")


@primitive(types.int64)
def poll(context: Any, builder: Any, kinds: Any, counters: Any) -> Any:
    """`poll(counters)`: the first counter, after a pause that leaves the core to its other thread."""
    if _ON_X86:
        nothing = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, nothing, "llvm.x86.sse2.pause"), [])
    return builder.load_atomic(_counter(context, builder, kinds[0], counters), "acquire", 8)


@primitive(types.none)
def prefetch(context: Any, builder: Any, kinds: Any, array: Any, offset: Any) -> None:
    """`prefetch(array, offset)`: start fetching the cache line so many bytes in. Any offset is harmless."""
    data = builder.bitcast(context.make_array(kinds[0])(context, builder, array).data, cgutils.voidptr_t)
    to_write, keep, is_data = map(cgutils.int32_t, (1, 3, 1))
    signature = ir.FunctionType(ir.VoidType(), [data.type, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.gep(data, [offset]), to_write, keep, is_data])
