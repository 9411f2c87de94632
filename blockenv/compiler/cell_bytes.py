"""Bitboards written out as one byte a cell. Every array is contiguous int8, of any shape, by flat index."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from blockenv.compiler.bitboard import Bitboard, holds
from blockenv.compiler.decorators import inline, primitive

_RUN = 32


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [start])


@primitive(types.none)
def write_byte(context: Any, builder: Any, kinds: Any, out: Any, start: Any, value: Any) -> None:
    """`write_byte(out, start, value)`."""
    byte = context.cast(builder, value, kinds[2], types.int8)
    builder.store(byte, _address(context, builder, kinds[0], out, start))


@primitive(types.none)
def copy_bytes(context: Any, builder: Any, kinds: Any, out: Any, start: Any, source: Any, count: Any) -> None:
    """`copy_bytes(out, start, source, count)`: the first `count` bytes of another array."""
    first = _address(context, builder, kinds[2], source, start.type(0))
    cgutils.raw_memcpy(builder, _address(context, builder, kinds[0], out, start), first, count, 1)


@primitive(types.none)
def _write_run(context: Any, builder: Any, kinds: Any, out: Any, start: Any, board: Any, first: Any) -> None:
    """Write 32 cells from `first` on. Read as a vector of single bits, they widen to bytes all at once."""
    wide = ir.IntType(128)
    low, high = (builder.zext(builder.extract_value(board, half), wide) for half in range(2))
    cells = builder.lshr(builder.or_(low, builder.shl(high, wide(64))), builder.zext(first, wide))
    bits = builder.bitcast(builder.trunc(cells, ir.IntType(_RUN)), ir.VectorType(ir.IntType(1), _RUN))
    run = builder.zext(bits, ir.VectorType(ir.IntType(8), _RUN))
    address = _address(context, builder, kinds[0], out, builder.add(start, first))
    builder.store(run, builder.bitcast(address, run.type.as_pointer()), align=1)


@inline
def write_cells(out: Any, start: int, board: Bitboard, cells: int) -> None:
    """Write exactly `cells` bytes. The last run overlaps the one before, so as not to pass the end."""
    if cells < _RUN:
        for cell in range(cells):
            write_byte(out, start + cell, holds(board, cell))
        return
    _write_run(out, start, board, 0)
    if cells > 2 * _RUN:
        _write_run(out, start, board, _RUN)
    if cells > 3 * _RUN:
        _write_run(out, start, board, 2 * _RUN)
    _write_run(out, start, board, cells - _RUN)
