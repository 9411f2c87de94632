"""Making a user's agent repeatable when it draws from the global generators of Python, numpy or torch."""

import contextlib
import random
import sys
from collections.abc import Iterator

import numpy as np


def seed_generators(seed: int, task: int) -> None:
    """Give a task draws of its own, whichever process runs it and whatever ran there before."""
    number = hash((seed, task)) % 2**32
    random.seed(number)
    np.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(number)


@contextlib.contextmanager
def generators_restored() -> Iterator[None]:
    """Leave the caller's generators as they were."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield
