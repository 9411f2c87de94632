"""Calling a kernel without numba's look at the type of each argument, which costs more than a move."""

from collections.abc import Callable, Hashable
from typing import Any

import numba

from blockenv.compiler.decorators import require_jit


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
