"""Checks on what callers hand to an environment."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.checking import shown


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, if it is a Python or numpy integer or a 0-d array of one, and in range."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lowest or (highest is not None and number > highest):
        span = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
        raise ValueError(f"{name} must be a whole number {span}, not {shown(value)}")
    return number


def check_choice(name: str, value: Any, choices: Sequence[str | None]) -> None:
    """Refuse a value that is none of the choices."""
    if value not in choices:
        raise ValueError(f"unknown {name} {shown(value)}; choose from {', '.join(map(repr, choices))}")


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
