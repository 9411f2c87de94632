"""Reading a position back from an environment's observation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from blockenv.piece import LARGEST
from blockenv.position import Position
from blockenv.rules import Rules


def read_observation(rules: Rules, observation: Any) -> Position:
    """The position in a `dict` observation."""
    shapes = {"board": (rules.size, rules.size), "tray": (3, LARGEST, LARGEST), "streak": (1,)}
    if not isinstance(observation, Mapping) or not shapes.keys() <= observation.keys():
        raise ValueError('an observation is a dictionary of board, tray and streak; use observation="dict"')
    arrays = {key: np.atleast_1d(observation[key]) for key in shapes}
    for key, shape in shapes.items():
        if arrays[key].shape != shape:
            raise ValueError(
                f"the observation's {key} has shape {arrays[key].shape}, but one game of {rules.name} "
                f"gives {shape}"
            )
    if not np.isin(arrays["tray"], (0, 1)).all():
        raise ValueError("the observation's tray must hold only 0 and 1")
    tray = [
        "/".join("".join(".#"[int(cell)] for cell in row) for row in slot.tolist()) if slot.any() else None
        for slot in arrays["tray"]
    ]
    streak = arrays["streak"].item()
    if isinstance(streak, float) and streak.is_integer():
        streak = int(streak)
    return Position(rules, arrays["board"], tray, streak)
