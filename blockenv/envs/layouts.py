"""The three layouts of an observation, and the way from one to another. All are int8.

- "dict": `board` `(n, n)`, `tray` `(3, 5, 5)` with each piece at the top left, and `streak` `(1,)`.
- "flat": `(n·n + 76,)`: the board, the streak and then the tray, as Gymnasium would flatten the dict.
- "planes": `(5, n, n)`: the board, each slot's piece at the top left, and the streak in every cell.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from blockenv.envs.observing import PLANE_COUNT, TRAY_CELLS
from blockenv.formats.checking import check_choice
from blockenv.piece import LARGEST
from blockenv.rules import RulesSource, load_rules

LAYOUTS = ("dict", "flat", "planes")
TRAY_SHAPE = (3, LARGEST, LARGEST)

Observation = Any
"""A dict of arrays or one array, with or without leading batch axes."""


def observation_space(game: RulesSource, layout: str = "dict") -> spaces.Space[Any]:
    """The space of one game's observations."""
    rules = load_rules(game)
    board = (rules.size, rules.size)
    if layout == "dict":
        streak = spaces.Box(0, rules.highest_streak, (1,), np.int8)
        return spaces.Dict(
            {"board": spaces.MultiBinary(board), "streak": streak, "tray": spaces.MultiBinary(TRAY_SHAPE)}
        )
    highest = {"board": np.ones(board), "streak": [rules.highest_streak], "tray": np.ones(TRAY_SHAPE)}
    high = to_layout(highest, layout)
    if layout == "planes":
        high[:-1] = 1
    return spaces.Box(0, high, dtype=np.int8)


def layout_of(observation: Observation) -> str:
    """The layout of an observation, a batch of them, or their space."""
    if isinstance(observation, Mapping):
        return "dict"
    shape = np.shape(observation)
    if len(shape) >= 3 and shape[-3] == PLANE_COUNT and LARGEST <= shape[-1] == shape[-2] <= 11:
        return "planes"
    if shape and shape[-1] - 1 - TRAY_CELLS in [size * size for size in range(LARGEST, 12)]:
        return "flat"
    raise ValueError(f"no observation has shape {shape}; flat ones are (n·n + 76,) and planes (5, n, n)")


def to_layout(observation: Observation, layout: str) -> Observation:
    """A copy of an observation, or of a batch of them, in another layout."""
    check_choice("observation", layout, LAYOUTS)
    board, streak, tray = (np.array(part, np.int8) for part in _parts(observation))
    *batch, size, _ = board.shape
    if layout == "dict":
        return {"board": board, "streak": streak, "tray": tray}
    if layout == "flat":
        parts = [board.reshape(*batch, size * size), streak, tray.reshape(*batch, TRAY_CELLS)]
        return np.concatenate(parts, axis=-1)
    planes = np.zeros((*batch, PLANE_COUNT, size, size), np.int8)
    planes[..., 0, :, :] = board
    planes[..., 1:4, :LARGEST, :LARGEST] = tray
    planes[..., 4, :, :] = streak[..., np.newaxis]
    return planes


def _parts(observation: Observation) -> tuple[Any, Any, Any]:
    """The board, the streak and the tray."""
    layout = layout_of(observation)
    if layout == "dict":
        return observation["board"], observation["streak"], observation["tray"]
    array = np.asarray(observation)
    if layout == "planes":
        return array[..., 0, :, :], array[..., 4, 0, :1], array[..., 1:4, :LARGEST, :LARGEST]
    *batch, length = array.shape
    size = math.isqrt(length - 1 - TRAY_CELLS)
    board, streak, tray = np.split(array, [size * size, size * size + 1], axis=-1)
    return board.reshape(*batch, size, size), streak, tray.reshape(*batch, *TRAY_SHAPE)
