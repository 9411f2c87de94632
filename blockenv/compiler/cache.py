"""Keeping compiled code on disk, and never using it once its source has changed."""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

_IMPORT = re.compile(rb"^from (blockenv[\w.]*) import", re.MULTILINE)


def cache_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    """Give numba's wrapper of `function` a cache. With no writable folder, each process compiles anew.

    So it does, with a warning, under a numba whose private parts are not those that this file knows.
    """
    try:
        from numba.core import caching, serialize

        cache = caching.FunctionCache(function)
        stem = Path(cache.cache_path, cache._impl.filename_base)
        _replace(
            cache, "_cache_file", _SealedFiles(stem, _source_stamp(function.__module__), serialize.dumps)
        )
        cache.load_overload = cache._load_overload  # Skips importing the compiler, which takes half a second.
        _replace(compiled, "_cache", cache)
    except (RuntimeError, OSError):
        pass
    except (ImportError, AttributeError, TypeError):
        message = f"blockenv cannot cache code under numba {numba.__version__}, so it starts slowly"
        warnings.warn(f"{message}; upgrade blockenv, or install an older numba", stacklevel=1)


def _replace(owner: Any, attribute: str, value: Any) -> None:
    """Raises if there is no such attribute, where setting it would silently do nothing."""
    delattr(owner, attribute)
    setattr(owner, attribute, value)


class _SealedFiles:
    """A function's machine code, a file for each signature. Each starts with a hash of its code and source.

    Numba's own store looks at the kernel's file alone, so it would go on running an old copy of a function
    from another file. Its separate index can also name the wrong code after a full disk, or a race between
    processes. Here a file that is stale, half written or damaged fails its hash, and is compiled again.
    """

    def __init__(self, stem: Path, source_stamp: str, dumps: Callable[[Any], bytes]) -> None:
        self._stem, self._dumps = stem, dumps
        self._origin = f"{numba.__version__} {source_stamp}".encode()

    def load(self, key: object) -> Any:
        with contextlib.suppress(OSError):
            seal, _, code = self._path(key).read_bytes().partition(b"\n")
            if seal == self._seal(code):
                return pickle.loads(code)
        return None

    def save(self, key: object, compiled: Any) -> None:
        code = self._dumps(compiled)
        with contextlib.suppress(OSError):
            self._path(key).write_bytes(self._seal(code) + b"\n" + code)

    def _path(self, key: object) -> Path:
        """Numba's key holds the signature and the processor's features."""
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self._origin + code).hexdigest().encode()


@functools.cache
def _source_stamp(module: str) -> str:
    """A hash of a module and of all that it imports from us, by `from blockenv.module import name`."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources:
            sources[name] = Path(file).read_bytes()
            waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()
