"""`Floats`: one float32 for each of `LANES` positions, which compiled code works on all at once.

Each operation is a single IEEE operation on every lane, so results are the same on any CPU, and in
WebAssembly. A plain number is rounded to float32 and then applies to every lane.
`min` and `max` work lane by lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from blockenv.compiler.jit import overload_operator, primitive
from blockenv.compiler.target import WEBASSEMBLY

LANES = 4 if WEBASSEMBLY else 8
"""As many floats as a vector holds. More would not stay in registers. No result depends on it."""
FLOAT_LANES = ir.VectorType(ir.FloatType(), LANES)

Floats = Any
"""Exists only in compiled code, where numba checks its use."""


class _FloatsType(types.Type):
    pass


FLOATS = _FloatsType("Floats")
register_model(_FloatsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOAT_LANES))


def splat(builder: Any, value: Any) -> Any:
    """Emit a vector with `value` in every lane."""
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def call_llvm(builder: Any, name: str, *operands: Any) -> Any:
    """Emit a call of an LLVM intrinsic whose result has the type of its first operand."""
    kind = operands[0].type
    is_vector = isinstance(kind, ir.VectorType)
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if is_vector else kind.intrinsic_name
    signature = ir.FunctionType(kind, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


def lanes_pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    """Emit the address of `LANES` items of a contiguous array, from the flat index `start`."""
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), LANES).as_pointer())


def _as_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return value if kind == FLOATS else splat(builder, context.cast(builder, value, kind, types.float32))


def _arithmetic(functions: list[Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (_as_lanes(context, builder, *pair) for pair in zip(signature.args, values, strict=True))
        return emit(builder, a, b)

    operands = [(_FloatsType, _FloatsType), (_FloatsType, types.Number), (types.Number, _FloatsType)]
    overload_operator(functions, operands, lambda *_: FLOATS, lower)


_arithmetic([operator.add, operator.iadd], lambda builder, a, b: builder.fadd(a, b))
_arithmetic([operator.sub, operator.isub], lambda builder, a, b: builder.fsub(a, b))
_arithmetic([operator.mul, operator.imul], lambda builder, a, b: builder.fmul(a, b))
_arithmetic([operator.truediv], lambda builder, a, b: builder.fdiv(a, b))
_arithmetic([operator.floordiv], lambda builder, a, b: call_llvm(builder, "floor", builder.fdiv(a, b)))
_arithmetic([min], lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_arithmetic([max], lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@primitive(FLOATS)
def floats(context: Any, builder: Any, kinds: Any, number: Any) -> Any:
    """`floats(number)`: the number in every lane."""
    return _as_lanes(context, builder, kinds[0], number)


@primitive(FLOATS)
def square_root(context: Any, builder: Any, kinds: Any, value: Any) -> Any:
    """`square_root(value)`: correctly rounded, like the four operations."""
    return call_llvm(builder, "sqrt", value)


@primitive(FLOATS)
def load_floats(context: Any, builder: Any, kinds: Any, array: Any, start: Any) -> Any:
    """`load_floats(array, start)`: `LANES` items of a float32 array, from a flat index."""
    return builder.load(lanes_pointer(context, builder, kinds[0], array, start), align=4)


@primitive(FLOATS)
def broadcast(context: Any, builder: Any, kinds: Any, array: Any, index: Any) -> Any:
    """`broadcast(array, index)`: a float32 array's item in every lane. The index is never negative."""
    data = context.make_array(kinds[0])(context, builder, array).data
    return splat(builder, builder.load(builder.gep(data, [index])))


@primitive(types.none)
def store_floats(context: Any, builder: Any, kinds: Any, array: Any, start: Any, value: Any) -> None:
    """`store_floats(array, start, value)`: the reverse of `load_floats`."""
    builder.store(value, lanes_pointer(context, builder, kinds[0], array, start), align=4)
