"""`Bitboard`: a set of cells as 128 bits, for compiled code. Cell `row * size + col` is that bit.

It has `&`, `|`, `^`, `~`, and shifts by less than 64. Boards side by side, one in each lane (`load_boards`),
have the same operators, and a single board mixes with them, so that a rule written once serves both. Only a
single board has `==` and a truth value. In arrays and records a board is two uint64 words, the low one first.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from blockenv.compiler.floats import FLOAT_LANES, FLOATS, LANES, call_llvm, lanes_pointer, splat
from blockenv.compiler.jit import inline, overload_operator, primitive
from blockenv.compiler.target import ONE_WORD, WEBASSEMBLY

Bitboard = Any
"""Exists only in compiled code, where numba checks its use."""

_WORD = ir.IntType(64)


class _BitboardType(types.Type):
    pass


_ONE, _MANY, _SMALL = map(_BitboardType, ("Bitboard", "Bitboards", "SmallBitboards"))
"""`_SMALL` is `_MANY` with no high words. That suits boards up to 8×8, and halves the work."""


@register_model(_BitboardType)
def _model(manager: Any, kind: Any) -> Any:
    word = _WORD if kind == _ONE else ir.VectorType(_WORD, LANES)
    return models.PrimitiveModel(manager, kind, ir.LiteralStructType([word] * (1 if kind == _SMALL else 2)))


def to_words(bits: int) -> tuple[int, int]:
    """Split a board held in a Python integer into its low and high words."""
    return bits & (2**64 - 1), bits >> 64


def from_words(words: Any) -> int:
    """The reverse of `to_words`."""
    return int(words[0]) | int(words[1]) << 64


def _split(builder: Any, board: Any) -> list[Any]:
    low = builder.extract_value(board, 0)
    return [low, low.type(None) if ONE_WORD or len(board.type) == 1 else builder.extract_value(board, 1)]


def _join(builder: Any, kind: Any, words: Any) -> Any:
    low, high = words
    high = high.type(None) if ONE_WORD else high
    return cgutils.make_anonymous_struct(builder, [low] if kind == _SMALL else [low, high])


def _bitwise(functions: list[Any], instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, boards: Any) -> Any:
        a, b = (
            [
                word if kind == signature.return_type else splat(builder, word)
                for word in _split(builder, board)
            ]
            for kind, board in zip(signature.args, boards, strict=True)
        )
        return _join(builder, signature.return_type, map(getattr(builder, instruction), a, b))

    overload_operator(functions, [(_BitboardType, _BitboardType)], lambda a, b: b if a == _ONE else a, lower)


def _shift(function: Any, toward: str, back: str, funnel: str) -> None:
    """One word only loses bits. The other also gains those that cross, which is a funnel shift."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def spread(word: Any) -> Any:
            return word if signature.return_type == _ONE else splat(builder, word)

        distance = context.cast(builder, values[1], signature.args[1], types.uint64)
        words, order = _split(builder, values[0]), 1 if function is operator.rshift else -1
        gaining, losing = words[::order]
        shift, shift_back, by = getattr(builder, toward), getattr(builder, back), spread(distance)
        if signature.return_type == _SMALL:
            return _join(builder, _SMALL, [shift(word, by) for word in _split(builder, values[0])])
        if WEBASSEMBLY:  # It has no funnel shift, and LLVM would make one lane by lane.
            crossing = shift_back(
                shift_back(losing, spread(_WORD(1))), spread(builder.sub(_WORD(63), distance))
            )
            gained = builder.or_(shift(gaining, by), crossing)
        else:
            gained = call_llvm(builder, funnel, words[1], words[0], by)
        return _join(builder, signature.return_type, [gained, shift(losing, by)][::order])

    overload_operator([function], [(_BitboardType, types.Integer)], lambda board, _: board, lower)


def _invert(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _join(builder, signature.return_type, map(builder.not_, _split(builder, values[0])))


def _any_cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.or_(*_split(builder, values[0])), _WORD(0))


def _equal(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    differences = map(builder.xor, _split(builder, values[0]), _split(builder, values[1]))
    return builder.icmp_unsigned("==", builder.or_(*differences), _WORD(0))


_bitwise([operator.and_, operator.iand], "and_")
_bitwise([operator.or_, operator.ior], "or_")
_bitwise([operator.xor, operator.ixor], "xor")
_shift(operator.rshift, "lshr", "shl", "fshr")
_shift(operator.lshift, "shl", "lshr", "fshl")
overload_operator([operator.invert], [(_BitboardType,)], lambda board: board, _invert)
overload_operator([bool], [(_BitboardType,)], lambda _: types.boolean, _any_cell)
overload_operator([operator.eq], [(_BitboardType, _BitboardType)], lambda *_: types.boolean, _equal)


@primitive(_ONE)
def join_words(context: Any, builder: Any, kinds: Any, low: Any, high: Any) -> Any:
    """`join_words(low, high)`: the board made of two 64-bit integers."""
    return _join(builder, _ONE, [low, high])


@primitive(types.uint64)
def low_word(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`low_word(board)`: cells 0 to 63."""
    return builder.extract_value(board, 0)


@primitive(types.uint64)
def high_word(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`high_word(board)`: cells 64 to 127."""
    return builder.extract_value(board, 1)


@primitive(lambda board: types.int64 if board == _ONE else FLOATS)
def popcount(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`popcount(board)`: how many cells it holds; an integer, or `Floats` for boards in lanes."""
    if WEBASSEMBLY and kinds[0] == _MANY:
        return builder.sitofp(_count_by_bytes(builder, board), FLOAT_LANES)
    total = builder.add(*(call_llvm(builder, "ctpop", word) for word in _split(builder, board)))
    if kinds[0] == _ONE:
        return total
    return builder.sitofp(builder.trunc(total, ir.VectorType(ir.IntType(32), LANES)), FLOAT_LANES)


def _count_by_bytes(builder: Any, boards: Any) -> Any:
    """WebAssembly's vectors count only the bits of each byte. Neighbouring counts are then added in pairs."""

    def vector(bits: int, width: int = 128) -> Any:
        return ir.VectorType(ir.IntType(bits), width // bits)

    in_bytes = (builder.bitcast(word, vector(8, 256)) for word in _split(builder, boards))
    halves = builder.bitcast(
        builder.add(*(call_llvm(builder, "ctpop", x) for x in in_bytes)), vector(32, 256)
    )
    pairs = (builder.shuffle_vector(halves, halves, vector(32)(list(range(odd, 8, 2)))) for odd in (0, 1))
    total = builder.bitcast(builder.add(*pairs), vector(8))
    for bits in 16, 32:
        name = f"llvm.wasm.extadd.pairwise.unsigned.v{128 // bits}i{bits}"
        widen = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector(bits), [total.type]), name
        )
        total = builder.call(widen, [total])
    return total


def _as_integer(builder: Any, board: Any) -> Any:
    low, high = (builder.zext(word, ir.IntType(128)) for word in _split(builder, board))
    return builder.or_(low, builder.shl(high, high.type(64)))


@primitive(types.int64)
def lsb(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`lsb(board)`: its lowest cell, which is the number of zeros below the lowest set bit."""
    return builder.trunc(call_llvm(builder, "cttz", _as_integer(builder, board), cgutils.false_bit), _WORD)


@primitive(_ONE)
def clear_lsb(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`clear_lsb(board)`: subtracting one flips the lowest set bit and only zeros besides."""
    bits = _as_integer(builder, board)
    rest = builder.and_(bits, builder.sub(bits, bits.type(1)))
    words = [builder.trunc(word, _WORD) for word in (rest, builder.lshr(rest, bits.type(64)))]
    return _join(builder, _ONE, words)


@primitive(lambda board: board)
def lsb_mask(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`lsb_mask(board)`: its lowest cell alone. A word and its negative share only the lowest set bit."""
    low, high = (builder.and_(word, builder.neg(word)) for word in _split(builder, board))
    zero = low.type(None)
    return _join(builder, kinds[0], [low, builder.select(builder.icmp_unsigned("==", low, zero), high, zero)])


@primitive(lambda board, _: board)
def either(context: Any, builder: Any, kinds: Any, board: Any, otherwise: Any) -> Any:
    """`either(board, otherwise)`: the first if it holds any cell, like Python's `or`, but lane by lane."""
    low, high = _split(builder, board)
    is_empty = builder.icmp_unsigned("==", builder.or_(low, high), low.type(None))
    pairs = zip(_split(builder, otherwise), (low, high), strict=True)
    return _join(builder, kinds[0], [builder.select(is_empty, *pair) for pair in pairs])


@primitive(_MANY)
def shift_each(context: Any, builder: Any, kinds: Any, boards: Any, distances: Any, byte: Any) -> Any:
    """`shift_each(boards, distances, byte)`: `>>` in each lane, by a byte of its low word in `distances`."""
    (low, high), largest = _split(builder, boards), splat(builder, _WORD(63))
    by = builder.lshr(_split(builder, distances)[0], splat(builder, builder.mul(byte, _WORD(8))))
    by = builder.and_(by, largest)
    return _join(builder, _MANY, [call_llvm(builder, "fshr", high, low, by), builder.lshr(high, by)])


@primitive(lambda board: board)
def reversed_cells(context: Any, builder: Any, kinds: Any, board: Any) -> Any:
    """`reversed_cells(board)`: all its bits in the opposite order."""
    words = [call_llvm(builder, "bitreverse", word) for word in _split(builder, board)]
    return _join(builder, kinds[0], words if ONE_WORD or kinds[0] == _SMALL else words[::-1])


def _kind_in(highs: Any) -> Any:
    return _SMALL if highs.shape == (0,) else _MANY


@primitive(lambda _lows, highs, _start: _kind_in(highs))
def load_boards(context: Any, builder: Any, kinds: Any, lows: Any, highs: Any, start: Any) -> Any:
    """`load_boards(lows, highs, start)`: a board in each lane. `highs` is empty if they have one word."""
    pointers = [lanes_pointer(context, builder, kinds[0], words, start) for words in (lows, highs)]
    return _join(builder, _kind_in(kinds[1]), [builder.load(pointer, align=8) for pointer in pointers])


@primitive(types.none)
def store_boards(
    context: Any, builder: Any, kinds: Any, lows: Any, highs: Any, start: Any, boards: Any
) -> None:
    """`store_boards(lows, highs, start, boards)`: the reverse of `load_boards`."""
    for words, value in zip((lows, highs)[: len(boards.type)], _split(builder, boards), strict=False):
        builder.store(value, lanes_pointer(context, builder, kinds[0], words, start), align=8)


@inline
def load(words: Any) -> Bitboard:
    """The board in an array of two words."""
    return join_words(words[0], words[1])


@inline
def store(words: Any, board: Bitboard) -> None:
    """Write a board into an array of two words."""
    words[0] = low_word(board)
    words[1] = high_word(board)


@inline
def msb_mask(board: Bitboard) -> Bitboard:
    """Its highest cell alone."""
    return reversed_cells(lsb_mask(reversed_cells(board)))


@inline
def moved_to(cells: Bitboard, cell: int) -> Bitboard:
    """Shift cell 0 to `cell`, in two halves because one shift must be by less than 64."""
    half = cell >> 1
    return cells << half << (cell - half)


@inline
def single_cell(cell: int) -> Bitboard:
    """The set of that cell alone."""
    return moved_to(join_words(1, 0), cell)


@inline
def has_cell(board: Bitboard, cell: int) -> bool:
    """Whether `cell` is in the set."""
    return bool(board & single_cell(cell))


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
    target = builder.bitcast(_address(context, builder, kinds[0], out, start), first.type)
    cgutils.raw_memcpy(builder, target, first, count, 1)


def _run_writer(length: int) -> Any:
    @primitive(types.none)
    def write_run(context: Any, builder: Any, kinds: Any, out: Any, start: Any, board: Any) -> None:
        """Write a board's first cells. Each byte picks its own bit from a copy of eight."""
        word = builder.trunc(builder.extract_value(board, 0), ir.IntType(max(length, 8)))
        octets = builder.bitcast(word, ir.VectorType(ir.IntType(8), max(length // 8, 1)))
        which = ir.VectorType(ir.IntType(32), length)([cell // 8 for cell in range(length)])
        copies = builder.shuffle_vector(octets, octets, which)
        bits = builder.and_(copies, copies.type([1 << cell % 8 for cell in range(length)]))
        run = call_llvm(builder, "umin", bits, bits.type([1] * length))
        address = _address(context, builder, kinds[0], out, start)
        builder.store(run, builder.bitcast(address, run.type.as_pointer()), align=1)

    return write_run


_write_8, _write_32 = _run_writer(8), _run_writer(32)


@inline
def write_cells(out: Any, start: int, board: Bitboard, cells: int) -> None:
    """Write exactly `cells` bytes, at least 8. The last run overlaps the one before, and ends at the end."""
    for first in range(0, cells - 31, 32):
        _write_32(out, start + first, _from_cell(board, first))
    for first in range(cells & -32, cells, 8):
        _write_8(out, start + min(first, cells - 8), _from_cell(board, min(first, cells - 8)))


@inline
def _from_cell(board: Bitboard, cell: int) -> Bitboard:
    return board >> cell if cell < 64 else join_words(high_word(board), 0) >> cell - 64
