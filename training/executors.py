"""Where the search stage plays its games: on threads, or on a Dask cluster."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, TypeVar

from blockenv.parallel import check_jobs, connect, core_count, describe_exception

T = TypeVar("T")


@contextlib.contextmanager
def open_executor(jobs: int | None, cluster: str | None) -> Iterator[Executor]:
    """The workers of the scheduler at `cluster` if there is one, and otherwise `jobs` threads."""
    check_jobs(jobs)
    if cluster is None:
        with ThreadPoolExecutor(jobs or core_count()) as threads:
            yield threads
    else:
        with connect(cluster) as workers:
            yield _Cluster(workers, cluster)


class _Cluster(Executor):
    """Dask has many exceptions for a lost scheduler or a broken worker. `map` turns them into one."""

    def __init__(self, workers: Executor, address: str) -> None:
        self._workers, self._address = workers, address

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], **options: Any) -> Iterator[T]:
        try:
            # Dask's own `map` takes only sequences, and the standard one takes any iterable.
            yield from Executor.map(self._workers, fn, *iterables, **options)
        except Exception as error:
            cause = describe_exception(error)
            raise ConnectionError(f"the cluster at {self._address} failed: {cause}") from error
