"""Building UTF-8 text in compiled code, which cannot allocate a string."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from blockenv.compiler.jit import inline, primitive, routine

TEXT = np.dtype([("length", np.int32), ("bytes", np.uint8, 188)])
"""A buffer. Text that does not fit is cut off, and the last byte stays 0, as C expects."""


@primitive(types.int64)
def length(context: Any, builder: Any, kinds: Any, string: Any) -> Any:
    """`length(string)`: how many characters a constant string has."""
    return cgutils.create_struct_proxy(kinds[0])(context, builder, string).length


@primitive(types.int64)
def code_at(context: Any, builder: Any, kinds: Any, string: Any, index: Any) -> Any:
    """`code_at(string, index)`: `ord(string[index])`, for a constant string of Latin-1 characters."""
    data = cgutils.create_struct_proxy(kinds[0])(context, builder, string).data
    return builder.zext(builder.load(builder.gep(data, [index])), index.type)


@routine
def append(text: Any, string: str) -> None:
    """Append a constant string of Latin-1 characters."""
    for index in range(length(string)):
        append_code(text, code_at(string, index))


@routine
def append_code(text: Any, code: int) -> None:
    """Append one Latin-1 character."""
    if code >= 128:
        _append_byte(text, 0xC0 | code >> 6)
        code = 0x80 | code & 0x3F
    _append_byte(text, code)


@routine
def append_number(text: Any, number: int) -> None:
    """Append a whole number that is not negative."""
    power = 1
    while power * 10 <= number:
        power *= 10
    while power:
        _append_byte(text, 48 + number // power % 10)
        power //= 10


@inline
def _append_byte(text: Any, byte: int) -> None:
    if text.length < len(text.bytes) - 1:
        text.bytes[text.length] = byte
        text.length += 1
