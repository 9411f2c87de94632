"""Checking the actions that a caller hands to a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.jit import Direct, kernel
from blockenv.engine.records import Records
from blockenv.validation import whole_number

_INTEGER = np.dtype(np.int64)


def batch_actions(actions: Any, episodes: Records, action_count: int) -> NDArray[np.int64]:
    """A copy of one action for each game, all inside the action space. An ended game's may be anything."""
    given = np.asarray(actions)
    if given.shape != episodes.shape:
        raise ValueError(f"actions must have shape {episodes.shape}, one for each game, not {given.shape}")
    if given.dtype.kind in "iu":
        numbers = given.astype(_INTEGER)
        if _IN_SPACE[None](numbers, episodes, action_count):
            return numbers
    checked = [
        0 if skip else whole_number(f"game {index}'s action", action, 0, action_count - 1)
        for index, (action, skip) in enumerate(
            zip(np.asarray(actions, object), episodes["ended"], strict=True)
        )
    ]
    return np.array(checked, np.int64)


@kernel
def _in_space(actions: NDArray[np.int64], episodes: Records, action_count: int) -> bool:
    """Whether all are inside the action space, once any that an ended game has outside it is set to 0."""
    for index in range(len(actions)):
        if not 0 <= actions[index] < action_count:
            if not episodes[index].ended:
                return False
            actions[index] = 0
    return True


_IN_SPACE = Direct(_in_space)
