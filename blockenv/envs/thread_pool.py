"""A work-stealing thread pool for the steps of a batch.

Each thread claims chunks from its own range of the games, which keeps them in its core's cache, and then
from the others' ranges. So a thread that is late, or never comes, holds nobody up.

With `concurrent.futures`, waking a sleeping thread takes a large part of a step of a few thousand games.
These threads spin for a moment after each step, without the GIL, and are still awake for the next.
"""

import queue
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.atomics import fetch_add, poll
from blockenv.compiler.jit import inline

Counters = NDArray[np.int64]
"""Atomic counters. Each is the first number of a row, so that no two share a cache line."""

_COUNTER, _ROW = np.dtype(np.int64), 16
CHUNK = 64
"""The most games that a thread claims at once. A 64-bit integer has a bit for each."""
_SPINS = 3000  # 0.2 ms at most, a few times what waking a thread takes.

_Inbox = queue.SimpleQueue[tuple[Callable[..., bool], tuple[Any, ...]] | None]


class ThreadPool:
    """The calling thread, number 0, and `threads - 1` workers. They end on `close`, or when it is dropped."""

    def __init__(self, threads: int) -> None:
        self._threads, self._steps = threads, np.zeros(_ROW, _COUNTER)
        self._inboxes = [_Inbox() for _ in range(threads - 1)]
        for thread, inbox in enumerate(self._inboxes, start=1):
            threading.Thread(target=_work, args=(inbox, thread), name="blockenv", daemon=True).start()
        self.close = weakref.finalize(self, _stop_workers, self._inboxes)

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadPool, (self._threads,)

    def run(self, kernel: Callable[..., bool], *arguments: Any) -> None:
        """Call `kernel(thread, progress, steps, *arguments)` on each thread, until every game is done.

        `steps` counts the steps begun; `progress` the games claimed in each range, and last those done.
        The kernel calls `begin_step`, then `claim_chunk` and `finish_chunk` in turn, and returns `spin_wait`.
        """
        arguments = (np.zeros((self._threads + 1, _ROW), _COUNTER), self._steps, *arguments)
        for inbox in self._inboxes:
            if inbox.empty():  # Otherwise that worker is behind, or was lost in a fork.
                inbox.put((kernel, arguments))
        while not kernel(0, *arguments):
            time.sleep(1e-5)  # A worker was descheduled in the middle of a chunk.


def _work(inbox: _Inbox, thread: int) -> None:
    while job := inbox.get():
        job[0](thread, *job[1])
        del job  # Frees the step's arrays while this thread waits.


def _stop_workers(inboxes: list[_Inbox]) -> None:
    while inboxes:
        inboxes.pop().put(None)


@inline
def begin_step(steps: Counters, thread: int) -> int:
    """Return the number of steps begun. Thread 0 adds one, which ends the workers' spinning."""
    return int(fetch_add(steps, int(thread == 0)))


@inline
def claim_chunk(progress: Counters, thread: int, games: int) -> tuple[int, int]:
    """Return the start and stop of a chunk that no other thread has. They are equal if none is left."""
    threads = len(progress) - 1
    length = (games + threads - 1) // threads
    for turn in range(thread, thread + threads):
        owner = turn - threads if turn >= threads else turn
        start = owner * length + fetch_add(progress[owner], CHUNK)
        stop = min((owner + 1) * length, games)
        if start < stop:
            return start, min(start + CHUNK, stop)
    return 0, 0


@inline
def finish_chunk(progress: Counters, games: int) -> None:
    """Count a chunk's games as done."""
    fetch_add(progress[-1], games)


@inline
def spin_wait(progress: Counters, steps: Counters, thread: int, steps_begun: int, games: int) -> bool:
    """Spin briefly: thread 0 until all games are done, a worker until the next step. True if it came."""
    for _ in range(_SPINS):
        if (poll(progress[-1]) == games) if thread == 0 else (poll(steps) != steps_begun):
            return True
    return False
