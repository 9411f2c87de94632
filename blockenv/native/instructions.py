"""The C for each WebAssembly instruction that only computes, loads or stores.

The tables follow the order of opcodes in the WebAssembly specification. They hold nearly all of the scalar
instructions, and those on vectors that LLVM is likely to choose. `library/runtime.h` has what they call.
"""

from collections.abc import Sequence
from typing import NamedTuple

MISCELLANEOUS, VECTOR = 0xFC00, 0xFD00
"""Prefixes, which are added to the opcodes that follow them."""


class Instruction(NamedTuple):
    """A C expression.

    Attributes:
        result: the type that it is cast to, or "" for a statement.
        code: `$a`, `$b` and `$c` are its operands, `$offset` is added to an address, and `$lane` is an index.
    """

    result: str
    code: str


def _from(first: int, result: str, codes: Sequence[str]) -> dict[int, Instruction]:
    """Return instructions with consecutive opcodes. An empty string skips one."""
    return {first + index: Instruction(result, code) for index, code in enumerate(codes) if code}


def _integers(bits: int, comparisons: int, arithmetic: int) -> dict[int, Instruction]:
    a, b, count, rest = f"(s{bits})$a", f"(s{bits})$b", f"($b & {bits - 1})", f"((0 - $b) & {bits - 1})"
    orders = [code for sign in ("<", ">", "<=", ">=") for code in (f"{a} {sign} {b}", f"$a {sign} $b")]
    codes = [f"leading_zeros($a) - {64 - bits}", f"$a ? trailing_zeros($a) : {bits}", "popcount($a)"]
    codes += ["$a + $b", "$a - $b", "$a * $b"]
    for sign, by_minus_one in ("/", "0 - $a"), ("%", "0"):  # In C, a signed division by -1 can overflow.
        codes += [f"$b + 1 > 1 ? (u{bits})({a} {sign} {b}) : $b ? {by_minus_one} : (trap(core), 0)"]
        codes += [f"$b ? $a {sign} $b : (trap(core), 0)"]
    codes += ["$a & $b", "$a | $b", "$a ^ $b", f"$a << {count}", f"{a} >> {count}", f"$a >> {count}"]
    codes += [f"$a << {count} | $a >> {rest}", f"$a >> {count} | $a << {rest}"]
    tests = ["$a == 0", "$a == $b", "$a != $b", *orders]
    return _from(comparisons, "u32", tests) | _from(arithmetic, f"u{bits}", codes)


def _floats(kind: str, comparisons: int, arithmetic: int, conversions: int) -> dict[int, Instruction]:
    """C's functions of a double serve floats too: rounding their result again gives the same bits."""
    codes = ["fabs($a)", "-$a", "ceil($a)", "floor($a)", "trunc($a)", "", "sqrt($a)"]
    codes += ["$a + $b", "$a - $b", "$a * $b", "$a / $b", "", "", "copysign($a, $b)"]
    return (
        _from(comparisons, "u32", [f"$a {sign} $b" for sign in ("==", "!=", "<", ">", "<=", ">=")])
        | _from(arithmetic, kind, codes)
        | _from(conversions, kind, ["(s32)$a", "$a", "(s64)$a", "$a", "$a"])
    )


def _saturated(bits: int) -> list[str]:
    """Return the conversions of a float to a signed and to an unsigned integer. NaN gives 0."""
    limit, highest = f"0x1p{bits - 1}", f"INT{bits}_MAX"
    return [
        f"$a >= {limit} ? {highest} : $a > -{limit} ? (s{bits})$a : $a < 0 ? INT{bits}_MIN : 0",
        f"$a >= 2 * {limit} ? U{highest} : $a > 0 ? (u{bits})$a : 0",
    ]


def _loads(kinds: str) -> list[str]:
    return [f"load_{kind}(core, $a, $offset)" for kind in kinds.split()]


def _stores(kinds: str) -> list[str]:
    return [f"store_{kind}(core, $a, $offset, ({kind})$b)" for kind in kinds.split()]


def _lanes(first: int, kind: str) -> dict[int, Instruction]:
    extract, replace = f"LANES($a).{kind}[$lane]", f"replace_{kind}($a, $lane, $b)"
    return {first: Instruction(kind, extract), first + 1: Instruction("v128", replace)}


def _vectors(operands: str, **opcodes: int) -> dict[int, Instruction]:
    return {VECTOR + opcode: Instruction("v128", f"{name}({operands})") for name, opcode in opcodes.items()}


INSTRUCTIONS = {
    **_from(0x28, "u32", _loads("u32")),
    **_from(0x29, "u64", _loads("u64")),
    **_from(0x2A, "f32", _loads("f32")),
    **_from(0x2B, "f64", _loads("f64")),
    **_from(0x2C, "u32", _loads("s8 u8 s16 u16")),
    **_from(0x30, "u64", _loads("s8 u8 s16 u16 s32 u32")),
    **_from(0x36, "", _stores("u32 u64 f32 f64 u8 u16 u8 u16 u32")),
    **_integers(32, comparisons=0x45, arithmetic=0x67),
    **_integers(64, comparisons=0x50, arithmetic=0x79),
    **_floats("f32", comparisons=0x5B, arithmetic=0x8B, conversions=0xB2),
    **_floats("f64", comparisons=0x61, arithmetic=0x99, conversions=0xB7),
    **_from(0xA7, "u32", ["$a"]),
    **_from(0xAC, "u64", ["(s32)$a", "$a"]),
    **_from(0xBC, "u32", ["BITS(f32, u32, $a)"]),
    **_from(0xBD, "u64", ["BITS(f64, u64, $a)"]),
    **_from(0xBE, "f32", ["BITS(u32, f32, $a)"]),
    **_from(0xBF, "f64", ["BITS(u64, f64, $a)"]),
    **_from(0xC0, "u32", ["(s8)$a", "(s16)$a"]),
    **_from(0xC2, "u64", ["(s8)$a", "(s16)$a", "(s32)$a"]),
    **_from(MISCELLANEOUS, "u32", _saturated(32) * 2),
    **_from(MISCELLANEOUS + 4, "u64", _saturated(64) * 2),
    **_from(VECTOR, "v128", _loads("v128")),
    **_from(VECTOR + 9, "v128", [f"splat_{kind}({_loads(kind)[0]})" for kind in ("u32", "u64")]),
    **_from(VECTOR + 11, "", ["store_v128(core, $a, $offset, $b)"]),
    **_from(VECTOR + 17, "v128", ["splat_u32($a)", "splat_u64($a)", "splat_u32(BITS(f32, u32, $a))"]),
    **_lanes(VECTOR + 27, "u32"),
    **_lanes(VECTOR + 29, "u64"),
    **_lanes(VECTOR + 31, "f32"),
    **_vectors("$a, $b", f32x4_eq=65, f32x4_ne=66, f32x4_lt=67, f32x4_gt=68, f32x4_le=69, f32x4_ge=70),
    **_vectors("$a", v128_not=77, i8x16_popcnt=98, i16x8_add_pairs=125, i32x4_add_pairs=127),
    **_vectors("$a, $b", v128_and=78, v128_andnot=79, v128_or=80, v128_xor=81),
    **_vectors("$a, $b, $c", v128_bitselect=82),
    **_vectors("$a, $b", i8x16_shl=107, i8x16_shr_u=109, i8x16_add=110),
    **_vectors(
        "$a, $b", i32x4_eq=55, i32x4_ne=56, i32x4_shl=171, i32x4_shr_u=173, i32x4_add=174, i32x4_sub=177
    ),
    **_vectors(
        "$a, $b", i64x2_shl=203, i64x2_shr_u=205, i64x2_add=206, i64x2_sub=209, i64x2_eq=214, i64x2_ne=215
    ),
    **_vectors("$a", i64x2_neg=193, f32x4_floor=104, f32x4_neg=225, f32x4_sqrt=227, f32x4_convert=250),
    **_vectors(
        "$a, $b", f32x4_add=228, f32x4_sub=229, f32x4_mul=230, f32x4_div=231, f32x4_pmin=234, f32x4_pmax=235
    ),
}
