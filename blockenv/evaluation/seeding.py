"""Making a user's agent repeatable when it draws from the global generators of Python, numpy or torch."""

import contextlib
import random
import sys
import threading
from collections.abc import Callable, Iterator

import numpy as np

_ONE_TASK_AT_A_TIME = threading.RLock()
_DASKS_DRAWERS = ("dask.sizeof", "distributed.comm.core", "distributed.utils_comm")


@contextlib.contextmanager
def own_draws(seed: int, task: int, prepare: Callable[[], object]) -> Iterator[None]:
    """Give a task draws of its own, wherever it runs and whatever ran there before. Restore them afterwards.

    The threads of a process share its generators, so their tasks take turns. `prepare` runs before the
    seeding, since it may draw numbers too.
    """
    with _ONE_TASK_AT_A_TIME, _generators_restored():
        prepare()
        _keep_dask_apart()
        number = hash((seed, task)) % 2**32
        random.seed(number)
        np.random.seed(number)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(number)  # On every device.
        yield


def _keep_dask_apart() -> None:
    """Dask's own thread draws from `random` at any moment, as to sample a list. Give it another generator."""
    for module in filter(None, map(sys.modules.get, _DASKS_DRAWERS)):
        if vars(module).get("random") is random:
            vars(module)["random"] = random.Random()


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            for gpus in (torch.cuda, torch.xpu):
                if gpus.is_initialized():  # Asking for their state would start them.
                    stack.callback(gpus.set_rng_state_all, gpus.get_rng_state_all())
            if torch.backends.mps.is_available():
                stack.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
        yield
