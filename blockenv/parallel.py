"""A Dask cluster as a `concurrent.futures.Executor`."""

import contextlib
import importlib
from collections.abc import Iterator
from concurrent.futures import Executor
from multiprocessing.pool import ThreadPool
from typing import Any

from blockenv import __version__

_PATIENCE = 10
"""Seconds to wait for the scheduler, and then for its first worker."""


@contextlib.contextmanager
def connect(address: str, timeout: float = _PATIENCE) -> Iterator[Executor]:
    """An executor on the scheduler at an address such as `tcp://10.0.0.5:8786`.

    Its workers need the same version of this package. The tasks of a worker that dies are run again.
    """
    try:
        import distributed
    except ImportError:
        raise ValueError("a cluster needs Dask; install it with: pip install '.[cluster]'") from None
    remedy = "give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786"
    if not address.strip():  # Dask would start a cluster of its own.
        raise ValueError(f"the cluster's address is empty; {remedy}")
    try:
        # Dask waits for ever on a port that listens and stays silent, such as its dashboard's.
        with ThreadPool(1) as aside:
            options = {"timeout": timeout, "set_as_default": False}
            client = aside.apply_async(distributed.Client, [address], options).get(2 * timeout)
    except Exception as error:
        raise ValueError(f"no Dask scheduler answers at {address}; {remedy}") from error
    with contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError:
            raise ValueError(f"the cluster has no workers; start one with: dask worker {address}") from None
        _check_versions(client, address)
        yield client.get_executor(pure=False)


def _check_versions(client: Any, address: str) -> None:
    """A worker with another release could play differently, and nothing in its results would show it."""
    # This function is sent whole, so that it also runs where the package is missing.
    versions = client.run(lambda: importlib.import_module("blockenv").__version__, on_error="return")
    for worker, version in versions.items():
        if version != __version__:
            found = f"has blockenv {version}" if isinstance(version, str) else "cannot import blockenv"
            raise ValueError(f"worker {worker} of {address} {found}; install blockenv {__version__} there")
