"""Calling compiled code by its address, so that several kernels can share one copy of it.

Numba copies a function into every kernel that calls it, and the features take long to compile.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from blockenv.compiler.cache import cache_on_disk
from blockenv.compiler.decorators import OPTIONS, primitive, require_jit
from blockenv.compiler.target import WEBASSEMBLY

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
