"""Translate the core from WebAssembly to C.

This runs at each export, so the C can never be out of date, and an export needs no tool. wabt's `wasm2c`
would put megabytes of generated C in the repository, and its output needs wabt's runtime and SIMDe. Objects
from LLVM would need a build for each platform, and would check no address.

It reads what LLVM writes, not all of WebAssembly: there are no imports, no tables and no `if`, and a branch
carries no value. `library/runtime.h` checks every address and divisor, as a browser does.
"""

import graphlib
import io
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from string import Template
from typing import NamedTuple, TypeVar

from blockenv.native.instructions import INSTRUCTIONS, MISCELLANEOUS, VECTOR

_Item = TypeVar("_Item")

_PAGE_BYTES = 65536
_TYPES = {0x7F: "u32", 0x7E: "u64", 0x7D: "f32", 0x7C: "f64", 0x7B: "v128"}
_CUSTOM, _TYPE, _FUNCTION, _MEMORY, _GLOBAL, _EXPORT, _CODE, _DATA = 0, 1, 3, 5, 6, 7, 10, 11
_UNREACHABLE, _BLOCK, _LOOP, _END, _BR, _BR_IF, _BR_TABLE, _RETURN, _CALL = 0, 2, 3, *range(11, 17)
_DROP, _SELECT, _LOCAL_GET, _LOCAL_SET, _LOCAL_TEE, _GLOBAL_GET, _GLOBAL_SET = 26, 27, *range(32, 37)
_I32_CONST, _I64_CONST, _F32_CONST, _F64_CONST = range(0x41, 0x45)
_MEMORY_COPY, _MEMORY_FILL = MISCELLANEOUS + 10, MISCELLANEOUS + 11
_V128_CONST, _SHUFFLE = VECTOR + 12, VECTOR + 13
_LONGEST_EXPRESSION = 200  # Compilers limit how deeply brackets may nest.


class _Reader(io.BytesIO):
    """WebAssembly's encodings."""

    def byte(self) -> int:
        return self.read(1)[0]

    def number(self, signed: bool = False) -> int:
        """Read seven bits from each byte, up to the first whose top bit is clear."""
        value, shift, byte = 0, 0, 128
        while byte & 128:
            byte = self.byte()
            value, shift = value | (byte & 127) << shift, shift + 7
        return value - (1 << shift) if signed and byte & 64 else value

    def sized(self) -> bytes:
        return self.read(self.number())

    def items(self, read_item: Callable[["_Reader"], _Item]) -> list[_Item]:
        return [read_item(self) for _ in range(self.number())]

    def kind(self) -> str:
        return _TYPES[self.byte()]

    def constant(self) -> int:
        """Read an `i32.const` and its `end`."""
        _, value, _ = self.byte(), self.number(signed=True), self.byte()
        return value


class _Signature(NamedTuple):
    parameters: list[str]
    results: list[str]


class _Value(NamedTuple):
    """A C expression that waits on WebAssembly's stack."""

    kind: str
    code: str


class Module:
    """A WebAssembly module.

    Attributes:
        memory_bytes: how much memory its own stack and constants take, from address 0.
        custom_section: the name and then the content of its last custom section.
    """

    def __init__(self, content: bytes) -> None:
        reader, sections = _Reader(content[8:]), {}
        while number := reader.read(1):
            sections[number[0]] = reader.sized()

        def items(section: int, read_item: Callable[[_Reader], _Item]) -> list[_Item]:
            return _Reader(sections.get(section, b"\0")).items(read_item)

        types = items(_TYPE, lambda r: (r.byte(), _Signature(r.items(_Reader.kind), r.items(_Reader.kind))))
        self._signatures = [types[index][1] for index in items(_FUNCTION, _Reader.number)]
        self._bodies = items(_CODE, _Reader.sized)
        exports = items(_EXPORT, lambda r: (r.sized().decode(), r.byte(), r.number()))
        self._exports = {name: index for name, _, index in exports}
        [(_, self._stack_top)] = items(_GLOBAL, lambda r: (r.read(2), r.constant()))
        self._data = items(_DATA, lambda r: (r.byte(), r.constant(), r.sized()))
        [(_, pages)] = items(_MEMORY, lambda r: (r.byte(), r.number()))
        self.memory_bytes, self.custom_section = pages * _PAGE_BYTES, sections.get(_CUSTOM, b"")

    def to_c(self, entries: Mapping[str, Sequence[int]]) -> str:
        """Return C with a function `int blockenv_core_NAME(struct core *)` for each of these exports.

        Each calls its export with the given arguments, and returns 0 if that traps.
        """
        functions: dict[int, _Function] = {}
        waiting = {self._exports[name] for name in entries}
        while waiting:
            index = waiting.pop()
            functions[index] = _Function(self._signatures, index, self._bodies[index])
            waiting |= functions[index].callees - functions.keys()
        # This raises for recursion, which could overflow C's stack.
        order = graphlib.TopologicalSorter(
            {index: sorted(functions[index].callees) for index in sorted(functions)}
        )
        lines = [
            '#include "runtime.h"',
            *(line for each in order.static_order() for line in functions[each].lines),
        ]

        lines += ["FUNCTION void start(struct core *core) {", f"core->stack_pointer = {self._stack_top};"]
        for _, address, data in self._data:
            rows = (",".join(map(str, data[start : start + 32])) for start in range(0, len(data), 32))
            lines += ["{ static const u8 data[] = {", ",\n".join(rows), "};"]
            lines += [f"memcpy(span(core, {address}, sizeof data), data, sizeof data); }}"]
        lines += ["}"]
        for name, arguments in entries.items():
            lines += [
                f"int blockenv_core_{name}(struct core *core) {{",
                "if (setjmp(core->trap)) return 0;",
                "start(core);",
                f"function{self._exports[name]}({', '.join(['core', *map(str, arguments)])});",
                "return 1;\n}",
            ]
        return "\n".join(lines) + "\n"


class _Function:
    """One function's C. Its values stay expressions until a statement might change what they read."""

    def __init__(self, signatures: Sequence[_Signature], index: int, body: bytes) -> None:
        self._signatures, self._reader = signatures, _Reader(body)
        parameters, self._results = signatures[index]
        groups = self._reader.items(lambda reader: reader.number() * [reader.kind()])
        self._locals = [*parameters, *(kind for group in groups for kind in group)]
        self._stack: list[_Value] = []
        self._blocks: list[tuple[int, str]] = []
        self.callees: set[int] = set()

        names = [f"{kind} local{number}" for number, kind in enumerate(self._locals)]
        result, arguments = (
            [*self._results, "void"][0],
            ", ".join(["struct core *core", *names[: len(parameters)]]),
        )
        self.lines = [f"FUNCTION {result} function{index}({arguments}) {{"]
        self.lines += [f"{name} = {{0}};" for name in names[len(parameters) :]]
        while self._reader.tell() < len(body) - 1:
            opcode = self._reader.byte()
            self._translate((opcode << 8) + self._reader.number() if opcode >= MISCELLANEOUS >> 8 else opcode)
        if self._stack:
            self._translate(_RETURN)
        self.lines += ["}"]

    def _translate(self, opcode: int) -> None:
        if opcode in INSTRUCTIONS:
            self._apply(*INSTRUCTIONS[opcode])
        elif not (self._control(opcode) or self._variable(opcode) or self._with_immediate(opcode)):
            raise NotImplementedError(f"the core has opcode {opcode:#x}; add it to native/instructions.py")

    def _control(self, opcode: int) -> bool:
        reader = self._reader
        if opcode in (_BLOCK, _LOOP):
            reader.byte()
            self._blocks.append((opcode, f"at{reader.tell()}"))
            self._statement(f"{self._blocks[-1][1]}:" if opcode == _LOOP else "")
        elif opcode == _END:
            start, label = self._blocks.pop()
            self._statement(f"{label}:" if start == _BLOCK else "")
        elif opcode == _BR:
            self._statement(self._jump(reader.number()))
        elif opcode == _BR_IF:
            self._apply("", f"if ($a) {self._jump(reader.number())}")
        elif opcode == _BR_TABLE:
            depths = reader.items(_Reader.number)
            cases = "".join(f"case {index}: {self._jump(depth)};\n" for index, depth in enumerate(depths))
            self._apply("", f"switch ($a) {{\n{cases}default: {self._jump(reader.number())}; }}")
        elif opcode == _RETURN:
            self._apply("", "return $a" if self._results else "return")
        elif opcode == _UNREACHABLE:
            self._statement("trap(core)")
        elif opcode == _CALL:
            self._call(reader.number())
        else:
            return False
        return True

    def _variable(self, opcode: int) -> bool:
        if opcode in (_LOCAL_GET, _LOCAL_SET, _LOCAL_TEE):
            number = self._reader.number()
            if opcode != _LOCAL_GET:
                self._statement(f"local{number} = {self._stack.pop().code}", changes=rf"\blocal{number}\b")
            if opcode != _LOCAL_SET:
                self._stack.append(_Value(self._locals[number], f"local{number}"))
        elif opcode in (_GLOBAL_GET, _GLOBAL_SET):
            self._reader.number()
            self._apply(
                *(
                    ("u32", "core->stack_pointer")
                    if opcode == _GLOBAL_GET
                    else ("", "core->stack_pointer = $a")
                )
            )
        elif opcode == _DROP:
            self._stack.pop()
        elif opcode == _SELECT:
            self._apply(self._stack[-2].kind, "$c ? $a : $b")
        else:
            return False
        return True

    def _with_immediate(self, opcode: int) -> bool:
        reader = self._reader
        if opcode == _I32_CONST:
            self._stack.append(_Value("u32", f"{reader.number(signed=True) % 2**32}u"))
        elif opcode == _I64_CONST:
            self._stack.append(_Value("u64", f"{reader.number(signed=True) % 2**64}ull"))
        elif opcode in (_F32_CONST, _F64_CONST):
            bits = 32 if opcode == _F32_CONST else 64
            self._apply(
                f"f{bits}", f"BITS(u{bits}, f{bits}, {int.from_bytes(reader.read(bits // 8), 'little'):#x}u)"
            )
        elif opcode == _V128_CONST:
            self._apply("v128", "vector({:#x}u, {:#x}u)".format(*struct.unpack("<QQ", reader.read(16))))
        elif opcode == _SHUFFLE:
            self._apply("v128", f"SHUFFLE($a, $b, {','.join(map(str, reader.read(16)))})")
        elif opcode == _MEMORY_COPY:
            reader.read(2)
            self._apply("", "memmove(span(core, $a, $c), span(core, $b, $c), $c)")
        elif opcode == _MEMORY_FILL:
            reader.read(1)
            self._apply("", "memset(span(core, $a, $c), (u8)$b, $c)")
        else:
            return False
        return True

    def _apply(self, result: str, code: str) -> None:
        """Replace the operands on the stack by an `Instruction`'s result."""
        fields: dict[str, object] = {}
        if "$offset" in code:
            _, fields["offset"] = self._reader.number(), self._reader.number()
        if "$lane" in code:
            fields["lane"] = self._reader.byte()
        for name in sorted({*re.findall(r"\$([abc])", code)}, reverse=True):
            value = self._stack.pop()
            is_long = len(value.code) > _LONGEST_EXPRESSION
            fields[name] = (self._saved(value) if is_long or code.count(f"${name}") > 1 else value).code
        code = Template(code).substitute(fields)
        if result:  # A vector may be a struct, which cannot be cast.
            self._stack.append(_Value(result, f"({code})" if result == "v128" else f"({result})({code})"))
        else:
            self._statement(code)

    def _call(self, index: int) -> None:
        self.callees.add(index)
        parameters, results = self._signatures[index]
        arguments = [self._stack.pop().code for _ in parameters]
        call, name = (
            f"function{index}({', '.join(['core', *reversed(arguments)])})",
            f"returned{self._reader.tell()}",
        )
        self._statement(f"{results[0]} {name} = {call}" if results else call)
        self._stack += [_Value(kind, name) for kind in results]

    def _jump(self, depth: int) -> str:
        return f"goto {self._blocks[-1 - depth][1]}"

    def _statement(self, code: str, changes: str = r"\bv\d|core") -> None:
        """Write a statement, after saving the waiting values in which the pattern `changes` is found."""
        self._stack = [self._saved(each) if re.search(changes, each.code) else each for each in self._stack]
        if code:
            self.lines.append(f"{code};")

    def _saved(self, value: _Value) -> _Value:
        name = f"t{len(self.lines)}"
        self.lines.append(f"{value.kind} {name} = {value.code};")
        return _Value(value.kind, name)
