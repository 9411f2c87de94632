"""Parallel work that evaluation and training share: counting cores, and using a Dask cluster."""

import contextlib
import importlib
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import Executor
from multiprocessing.pool import ThreadPool
from types import FrameType
from typing import Any

from blockenv import __version__
from blockenv.validation import printable, whole_number

MAX_JOBS = 1024
_RECIPE = "see Cores and clusters in docs/evaluation.md"


def core_count() -> int:
    """Return how many cores this process may use, within any container's limit."""
    import loky

    return int(loky.cpu_count())


def check_jobs(jobs: int | None) -> None:
    """Raise a ValueError unless `jobs` is None or a usable number of workers."""
    if jobs is not None:
        whole_number("the number of jobs", jobs, 1, MAX_JOBS)


@contextlib.contextmanager
def connect(address: str, timeout: float = 10) -> Iterator[Executor]:
    """Yield an executor on the Dask scheduler at `address`. It runs a dead worker's tasks again.

    Raise a ValueError if the scheduler, or then its first worker, does not answer within `timeout` seconds,
    or if a worker has another release of this package.
    """
    try:
        import distributed
    except ImportError:
        raise ValueError("a cluster needs Dask; install it with: pip install '.[cluster]'") from None
    remedy = "give the scheduler's address, such as tcp://127.0.0.1:8786"
    if not address.strip():  # Dask would start a cluster of its own.
        raise ValueError(f"the cluster's address is empty; {remedy}")
    try:
        # Dask waits for ever on a port that listens and stays silent, such as its dashboard's.
        with ThreadPool(1) as thread:
            options = {"timeout": timeout, "set_as_default": False}
            client = thread.apply_async(distributed.Client, [address], options).get(2 * timeout)
    except Exception as error:
        raise ValueError(f"no Dask scheduler answers at {address}; {remedy}") from error
    with contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError:
            raise ValueError(f"the cluster at {address} has no workers; {_RECIPE}") from None
        _check_versions(client, address)
        yield client.get_executor(pure=False)


def _check_versions(client: Any, address: str) -> None:
    """Refuse a worker with another release, which could play differently with no sign in its results."""
    # A lambda is sent by value, so it also runs where the package is missing.
    versions = client.run(lambda: importlib.import_module("blockenv").__version__, on_error="return")
    for worker, version in versions.items():
        if version != __version__:
            found = f"has blockenv {version}" if isinstance(version, str) else "cannot import blockenv"
            raise ValueError(f"worker {worker} of {address} {found}; install blockenv {__version__} there")


def describe_exception(error: BaseException) -> str:
    """Return one line for an exception from a task, with the last place in its traceback that is a user's."""
    text = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_user_code(frame)
    ]
    return printable(f"{text:.400}{places[-1] if places else ''}")


def _is_user_code(frame: FrameType) -> bool:
    file, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
    libraries = (
        "blockenv",
        *sys.stdlib_module_names - {"builtins"},
    )  # A user's file may run under that name.
    return package not in libraries and "site-packages" not in file and not file.startswith("<")
