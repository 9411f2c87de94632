"""`Crew`: the threads that step a batch together."""

import queue
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from blockenv.envs.lanes import SCRATCH
from blockenv.envs.sharing import new_tally

_Job = tuple[Callable[..., bool], tuple[Any, ...]]
_Inbox = queue.SimpleQueue[_Job | None]


class Crew:
    """The calling thread and `members - 1` others, which end with `close` or when the crew is dropped."""

    def __init__(self, members: int) -> None:
        self._members = members
        self._bell, self._scratches = np.zeros(16, np.int64), np.zeros(members, SCRATCH)
        self._inboxes = [_Inbox() for _ in range(members - 1)]
        for member, inbox in enumerate(self._inboxes, start=1):
            threading.Thread(target=_work, args=(inbox, member), name="blockenv", daemon=True).start()
        self.close = weakref.finalize(self, _dismiss, self._inboxes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, (self._members,)

    def run(self, kernel: Callable[..., bool], inputs: tuple[Any, ...], outputs: tuple[Any, ...]) -> None:
        """Call `kernel(member, tally, bell, scratches, *inputs, *outputs)` on each thread, to the end."""
        arguments = (new_tally(self._members), self._bell, self._scratches, *inputs, *outputs)
        for inbox in self._inboxes:
            if inbox.empty():  # Otherwise that member is behind, or was lost in a fork.
                inbox.put((kernel, arguments))
        while not kernel(0, *arguments):
            time.sleep(1e-5)  # A member was put off its core in mid-chunk.


def _work(inbox: _Inbox, member: int) -> None:
    while job := inbox.get():
        job[0](member, *job[1])
        del job


def _dismiss(inboxes: list[_Inbox]) -> None:
    while inboxes:
        inboxes.pop().put(None)
