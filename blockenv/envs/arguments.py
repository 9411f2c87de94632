"""Checking the actions that a caller hands to a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.checking import whole_number


def batch_actions(actions: Any, ignored: NDArray[np.bool_], action_count: int) -> NDArray[np.int64]:
    """A copy of one action for each game, all inside the action space. An ignored one may be anything."""
    given = np.asarray(actions)
    if given.shape != ignored.shape:
        raise ValueError(f"actions must have shape {ignored.shape}, one for each game, not {given.shape}")
    if given.dtype.kind in "iu":
        numbers = given.astype(np.int64)
        unsigned = numbers.view(np.uint64)  # Negative numbers turn into huge ones.
        if unsigned[unsigned.argmax()] < action_count:
            return numbers
        numbers[ignored] = 0
        if unsigned.max() < action_count:
            return numbers
    checked = [
        0 if skip else whole_number(f"game {index}'s action", action, 0, action_count - 1)
        for index, (action, skip) in enumerate(zip(np.asarray(actions, object), ignored, strict=True))
    ]
    return np.array(checked, np.int64)
