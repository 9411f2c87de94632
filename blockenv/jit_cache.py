"""Keeping compiled code on disk, and never using it once its source has changed."""

import contextlib
import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import caching

_IMPORT = re.compile(rb"^from (blockenv[\w.]*) import", re.MULTILINE)


def cache_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    """Give numba's wrapper of `function` a cache. With no writable folder, each process compiles for itself."""
    with contextlib.suppress(RuntimeError, OSError):
        compiled._cache = _SourceKeyedCache(function)


class _SourceKeyedCache(caching.FunctionCache):
    """A cache that goes stale when any of our modules that a kernel's module imports has changed.

    Numba's own looks at the kernel's file alone, and would go on running an old copy of a function
    from another file. Modules with kernels must import by `from blockenv.module import name`.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_stamp(function.__module__)


@functools.cache
def _source_stamp(module: str) -> str:
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources:
            sources[name] = Path(file).read_bytes()
            waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()
