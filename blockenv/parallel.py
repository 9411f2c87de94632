"""Parallel work for evaluation and training: cores, worker processes and Dask clusters."""

import contextlib
import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from multiprocessing.pool import ThreadPool
from types import FrameType
from typing import Any, cast

from blockenv import __version__
from blockenv.validation import printable, whole_number

MAX_JOBS = 1024
_CONNECTION_LOST = "the connection to the scheduler was lost"
_this_thread = threading.local()


def core_count() -> int:
    """Return how many cores this process may use, within any container's limit."""
    import loky

    return int(loky.cpu_count())


def check_jobs(jobs: int | None) -> None:
    """Raise a ValueError unless `jobs` is None or a usable number of workers."""
    if jobs is not None:
        whole_number("the number of jobs", jobs, 1, MAX_JOBS)


def worker_count(executor: Any) -> int:
    """Return how many tasks an executor runs at once. There is no way to ask, so this may be a guess."""
    if isinstance(executor, DaskExecutor):
        return max(1, int(sum(executor.client.nthreads().values())))
    return int(getattr(executor, "_max_workers", None) or core_count())


@contextlib.contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Yield a pool whose processes do not rerun the caller's script, and are killed after an exception."""
    import loky

    one_thread = {name: os.environ.get(name, "1") for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS")}
    pool = loky.ProcessPoolExecutor(jobs, timeout=30, initializer=_become_worker, env=one_thread)
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent acts on it.
    os.dup2(2, 1)  # What a task prints stays out of the results.
    sys.stdout = sys.stderr


def run_in_child(task: Callable[[], Any]) -> Any:
    """Return `task()`, run in a child process that the calling thread keeps for its next task.

    This is for Dask's workers. They are daemon processes, which no standard pool will start from.
    """
    import cloudpickle

    child: Any = getattr(_this_thread, "child", None)
    if child is None:
        command = [sys.executable, "-c", f"import {__name__} as parallel; parallel._serve_parent()"]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        child = _this_thread.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
    try:
        cloudpickle.dump(task, child.stdin)
        child.stdin.flush()
        result, error = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        del _this_thread.child
        raise BrokenExecutor("the child process died") from None
    if error:
        raise error
    return result


def _serve_parent() -> None:
    """Run each task that arrives on standard input, until the parent has gone."""
    with contextlib.suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        _become_worker()
        while task := pickle.load(sys.stdin.buffer):
            try:
                pickle.dump((task(), None), answers)
            except Exception as error:
                pickle.dump((None, error), answers)
            answers.flush()


class DaskExecutor(Executor):
    """Stands in for Dask's own executor, which mishandles a death while it is fetching a result.

    That one waits for ever if the scheduler dies then, and may fail a finished task if a worker does. The
    client's futures have neither fault, so this waits on those.
    """

    def __init__(self, client: Any, **options: Any) -> None:
        self.client, self._options = client, options

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Return a future that has only `result` and `cancel`."""
        if self.client.status != "running":
            raise CancelledError(_CONNECTION_LOST)
        return _DaskFuture(self.client.submit(fn, *args, **self._options, **kwargs))


class _DaskFuture:
    def __init__(self, future: Any) -> None:
        self._future = future

    def result(self, timeout: None = None) -> Any:
        try:
            return self._future.result()
        except Exception as error:
            if self._future.status == "error":  # The task itself raised it.
                raise
            raise CancelledError(_CONNECTION_LOST) from error

    def cancel(self) -> None:
        self._future.release()  # Unlike Dask's `cancel`, this needs no answer from the scheduler.


def replace_dask_executor(executor: Any) -> Executor:
    """Return a `DaskExecutor` for one that came from Dask's `get_executor`, and any other as it is."""
    if type(executor).__module__.startswith("distributed."):
        return DaskExecutor(executor._client, **executor._kwargs)
    return cast(Executor, executor)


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
            remedy = "docs/evaluation.md shows how to start them"
            raise ValueError(f"the cluster at {address} has no workers; {remedy}") from None
        _check_versions(client, address)
        yield DaskExecutor(client, pure=False)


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
    libraries = "blockenv", *sys.stdlib_module_names - {"builtins"}  # A user's file may run under that name.
    return package not in libraries and "site-packages" not in file and not file.startswith("<")
