"""Spreading tasks over processes or any executor, and getting their results in order."""

import collections
import contextlib
import itertools
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from blockenv.evaluation.entrant import Entrant
from blockenv.evaluation.errors import AgentError, describe_exception
from blockenv.parallel import check_jobs as check_jobs
from blockenv.parallel import core_count as core_count

T = TypeVar("T")

_HEAD_START = 1.5
"""Processes take about this many seconds to start, so shorter work is done without them."""
_TASKS_PER_WORKER = 6


def worker_count(executor: Executor) -> int:
    """How many tasks an executor runs at once. The interface has no way to ask, so this may be a guess."""
    if client := getattr(executor, "_client", None):
        return max(1, sum(client.nthreads().values()))
    return int(getattr(executor, "_max_workers", None) or core_count())


def run_tasks(
    entrant: Entrant,
    tasks: Iterator[Callable[[], T]],
    jobs: int | None,
    executor: Executor | None,
    most_at_once: int = sys.maxsize,
) -> Generator[T, None, None]:
    """The result of each task, in the tasks' order. Close the generator to stop the workers.

    Task `n` is not taken from `tasks` before the caller has dealt with result `n - most_at_once`.
    """
    waiting: collections.deque[Future[T]] = collections.deque()
    with contextlib.ExitStack() as stack:
        stack.callback(_cancel, waiting)
        if executor is None:
            deadline = time.monotonic() + _seconds_alone(entrant, jobs)
            while (task := next(tasks, None)) and time.monotonic() < deadline:
                yield task()
            if not task:
                return
            tasks = itertools.chain([task], tasks)
            executor = stack.enter_context(_pool(jobs or core_count(), waiting))
        if not isinstance(executor, ThreadPoolExecutor):
            entrant.pack()
        window = min(most_at_once, _TASKS_PER_WORKER * worker_count(executor))
        while True:
            with _blaming_the_workers():
                waiting.extend(map(executor.submit, itertools.islice(tasks, window - len(waiting))))
                if not waiting:
                    return
                result = waiting[0].result()
            waiting.popleft()
            yield result


def _seconds_alone(entrant: Entrant, jobs: int | None) -> float:
    """How long to work in the calling thread before starting a pool."""
    if jobs is not None:
        return math.inf if jobs == 1 else 0
    return _HEAD_START if entrant.portable and core_count() > 1 else math.inf


@contextlib.contextmanager
def _pool(jobs: int, waiting: Collection[object]) -> Iterator[Executor]:
    """Loky's processes do not run the caller's script again, and can be stopped in the middle of a task."""
    import loky

    one_thread = {name: os.environ.get(name, "1") for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS")}
    processes = loky.ProcessPoolExecutor(jobs, timeout=30, initializer=_become_worker, env=one_thread)
    try:
        yield processes
    finally:
        processes.shutdown(kill_workers=bool(waiting))


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent acts on it.
    os.dup2(2, 1)  # An agent's prints stay out of the results.
    sys.stdout = sys.stderr


@contextlib.contextmanager
def _blaming_the_workers() -> Iterator[None]:
    try:
        yield
    except AgentError:
        raise
    except CancelledError as error:
        raise AgentError("the work was cancelled: the cluster was lost, or the executor shut down") from error
    except BrokenExecutor as error:
        raise AgentError("a worker process died: the agent crashed it, or memory ran out") from error
    except Exception as error:
        raise AgentError(f"a worker failed: {describe_exception(error)}") from error


def _cancel(futures: Collection[Future[T]]) -> None:
    for future in futures:
        future.cancel()
