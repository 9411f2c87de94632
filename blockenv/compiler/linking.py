"""Calling compiled code by its address, so that several kernels can share one copy of it.

Numba copies a function into every kernel that calls it, and the features take long to compile.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.ccallback import CFunc

from blockenv.compiler.cache import cache_on_disk
from blockenv.compiler.decorators import OPTIONS, primitive

_compiled: list[CFunc] = []  # An address is good only while its function lives.


def compiled_address(function: Callable[..., None], records: Sequence[np.dtype[np.void]]) -> int:
    """Compile a function of three records, or load it. Gives its address for `call_address`."""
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
    builder.call(builder.inttoptr(address, signature.as_pointer()), [first, second, third])
