"""Reading a position back from an environment's observation."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.checking import shown
from blockenv.formats.position_parts import Parts, checked_parts
from blockenv.piece import LARGEST
from blockenv.rules import Rules

_TRAY_SHAPE = (3, LARGEST, LARGEST)


def read_observation(rules: Rules, observation: Any) -> Parts:
    """The position in one game's observation, in any layout."""
    shapes = {"board": (rules.size, rules.size), "tray": _TRAY_SHAPE, "streak": (1,)}
    if not isinstance(observation, Mapping):
        observation = _as_dict(rules, np.asarray(observation))
    if not shapes.keys() <= observation.keys():
        raise ValueError(f"an observation has the keys board, tray and streak, not {shown([*observation])}")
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
    return checked_parts(rules, arrays["board"], tray, streak)


def _as_dict(rules: Rules, array: NDArray[Any]) -> dict[str, Any]:
    """A `flat` or `planes` observation as a `dict` one."""
    size, cells = rules.size, rules.size**2
    flat, planes = (cells + 1 + math.prod(_TRAY_SHAPE),), (5, size, size)
    if array.shape == flat:
        board, streak, tray = np.split(array, [cells, cells + 1])
        return {"board": board.reshape(size, size), "tray": tray.reshape(_TRAY_SHAPE), "streak": streak}
    if array.shape == planes:
        return {"board": array[0], "tray": array[1:4, :LARGEST, :LARGEST], "streak": array[4, 0, 0]}
    raise ValueError(
        f"one observation of {rules.name} is a dictionary, or an array of shape {flat} or {planes}, "
        f"not {array.shape}"
    )
