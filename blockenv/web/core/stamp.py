"""A hash of all that goes into the core, which tells when the built file is out of date."""

import ast
import hashlib
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from blockenv import compiler

_COMPILER_FILES = ("bitboard", "floats", "jit", "target", "webassembly")


def stamp_of(*roots: object) -> str:
    """It follows functions to the functions, records and numbers that they name, and no further.

    Comments, docstrings, annotations and the layout of the text make no difference.
    """
    folder = Path(compiler.__file__).parent
    parts = [_bare(ast.parse((folder / f"{name}.py").read_bytes())) for name in _COMPILER_FILES]
    return hashlib.sha256("\n".join([*parts, *_parts(roots, set())]).encode()).hexdigest()[:16]


def _parts(thing: Any, seen: set[FunctionType]) -> Iterator[str]:
    thing = getattr(thing, "py_func", thing)  # The function behind a kernel.
    if isinstance(thing, FunctionType):
        if thing not in seen and not thing.__module__.startswith(compiler.__name__):
            seen.add(thing)
            yield _bare(ast.parse(textwrap.dedent(inspect.getsource(thing))))
            named = [thing.__globals__.get(name) for name in _names(thing.__code__)]
            yield from _parts([*named, *(cell.cell_contents for cell in thing.__closure__ or ())], seen)
    elif isinstance(thing, np.dtype):
        yield str(thing.descr)
    elif isinstance(thing, np.generic):  # Its `repr` differs between versions of numpy.
        yield f"{thing.dtype} {thing.item()}"
    elif isinstance(thing, dict):
        yield from _parts(list(thing.items()), seen)
    elif isinstance(thing, tuple | list):
        for item in thing:
            yield from _parts(item, seen)
    elif not isinstance(thing, ModuleType | None):
        yield repr(dict(getattr(thing, "__members__", {})) or thing)


def _names(code: CodeType) -> list[str]:
    """In order of name, since each Python lists them in an order of its own."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return sorted({*code.co_names, *inner})


def _bare(node: Any) -> str:
    """A tree of syntax as text. Unlike `ast.dump`, it is the same in every version of Python."""
    if isinstance(node, list):
        return ",".join(_bare(each) for each in node if not _is_docstring(each))
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
    kept = (f"{name}={_bare(value)}" for name, value in fields if name not in ("annotation", "returns"))
    return f"{type(node).__name__}({' '.join(kept)})"


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
