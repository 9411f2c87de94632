"""Bitboards written out as one byte a cell. Every array is contiguous int8, of any shape, by flat index."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from blockenv.compiler.bitboard import Bitboard
from blockenv.compiler.decorators import inline, primitive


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


def _run_writer(length: int) -> Any:
    @primitive(types.none)
    def write_run(context: Any, builder: Any, kinds: Any, out: Any, start: Any, board: Any) -> None:
        """Write a board's first cells. Read as a vector of single bits, they widen to bytes all at once."""
        cells = builder.trunc(builder.extract_value(board, 0), ir.IntType(length))
        bits = builder.bitcast(cells, ir.VectorType(ir.IntType(1), length))
        run = builder.zext(bits, ir.VectorType(ir.IntType(8), length))
        address = _address(context, builder, kinds[0], out, start)
        builder.store(run, builder.bitcast(address, run.type.as_pointer()), align=1)

    return write_run


_write_16, _write_64 = _run_writer(16), _run_writer(64)


@inline
def write_cells(out: Any, start: int, board: Bitboard, cells: int) -> None:
    """Write exactly `cells` bytes, at least 16. The last run overlaps the one before, and ends at the end."""
    if cells >= 64:
        _write_64(out, start, board)
        if cells > 64:
            _write_64(out, start + cells - 64, board >> cells - 64)
        return
    for first in range(0, cells, 16):
        at = min(first, cells - 16)
        _write_16(out, start + at, board >> at)
