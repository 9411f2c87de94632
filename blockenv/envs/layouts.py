"""The three layouts of an observation, and the way from one to another.

- "dict": `board` `(n, n)`, `tray` `(3, 5, 5)` with each piece at the top left, and `streak` `(1,)`.
- "flat": `(n·n + 76,)`: the board, the streak and then the tray, as Gymnasium would flatten the dict.
- "planes": `(5, n, n)`: the board, each slot's piece at the top left, and the streak in every cell.

Rules with a grace add it: as `grace` `(1,)`, before the streak in "flat", and as a last plane.
All is int8, but a streak that may pass 127 is int32, and so is a "flat" or "planes" array that holds one.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from blockenv.envs.observing import PLANE_COUNT, TRAY_CELLS
from blockenv.formats.observation import streak_type
from blockenv.piece import LARGEST
from blockenv.rules import RulesSource, load_rules
from blockenv.validation import check_choice

LAYOUTS = ("dict", "flat", "planes")
TRAY_SHAPE = (3, LARGEST, LARGEST)
_KEYS = ("board", "grace", "streak", "tray")
_SIZES = range(LARGEST, 12)

Observation = Any
"""A dict of arrays or one array, with or without leading batch axes."""


def observation_space(game: RulesSource, layout: str = "dict") -> spaces.Space[Any]:
    """The space of one game's observations."""
    rules = load_rules(game)
    board = (rules.size, rules.size)
    counts = {"streak": np.array([rules.highest_streak], streak_type(rules))}
    if rules.highest_grace:
        counts["grace"] = np.array([rules.highest_grace], np.int8)
    if layout == "dict":
        boxes = {key: spaces.Box(0, high, dtype=high.dtype.type) for key, high in counts.items()}
        return spaces.Dict(
            {"board": spaces.MultiBinary(board), **boxes, "tray": spaces.MultiBinary(TRAY_SHAPE)}
        )
    high = to_layout({"board": np.ones(board), "tray": np.ones(TRAY_SHAPE), **counts}, layout)
    if layout == "planes":
        high[:4] = 1
    return spaces.Box(0, high, dtype=high.dtype)


def layout_of(observation: Observation) -> str:
    """The layout of an observation, a batch of them, or their space."""
    if isinstance(observation, Mapping):
        return "dict"
    shape = np.shape(observation)
    if len(shape) >= 3 and shape[-3] in (PLANE_COUNT, PLANE_COUNT + 1) and shape[-1] == shape[-2] in _SIZES:
        return "planes"
    if shape and shape[-1] - TRAY_CELLS in [size * size + counts for size in _SIZES for counts in (1, 2)]:
        return "flat"
    raise ValueError(
        f"no observation has shape {shape}; flat ones are (n·n + 76,) and planes (5, n, n), "
        "or one more with a grace"
    )


def to_layout(observation: Observation, layout: str) -> Observation:
    """A copy of an observation, or of a batch of them, in another layout."""
    check_choice("observation", layout, LAYOUTS)
    given = parts_of(observation)
    streak = np.asarray(given["streak"])
    kind = np.int32 if streak.dtype == np.int32 or streak.max(initial=0) > 127 else np.int8
    parts = {key: np.array(given[key], kind if key == "streak" else np.int8) for key in _KEYS if key in given}
    *batch, size, _ = parts["board"].shape
    if layout == "dict":
        return parts
    if layout == "flat":
        rows = [part.reshape(*batch, math.prod(part.shape[len(batch) :])) for part in parts.values()]
        return np.concatenate(rows, axis=-1)
    planes = np.zeros((*batch, PLANE_COUNT + ("grace" in parts), size, size), kind)
    planes[..., 0, :, :] = parts["board"]
    planes[..., 1:4, :LARGEST, :LARGEST] = parts["tray"]
    planes[..., 4, :, :] = parts["streak"][..., np.newaxis]
    if "grace" in parts:
        planes[..., 5, :, :] = parts["grace"][..., np.newaxis]
    return planes


def parts_of(observation: Observation) -> Mapping[str, Any]:
    """Views of an observation's parts."""
    if isinstance(observation, Mapping):
        return observation
    array = np.asarray(observation)
    if layout_of(array) == "planes":
        board, tray = array[..., 0, :, :], array[..., 1:4, :LARGEST, :LARGEST]
        streak, grace = array[..., 4, 0, :1], array[..., 5:, 0, 0]
    else:
        *batch, length = array.shape
        size = math.isqrt(length - TRAY_CELLS)
        board, grace, streak, tray = np.split(array, [size * size, -TRAY_CELLS - 1, -TRAY_CELLS], axis=-1)
        board, tray = board.reshape(*batch, size, size), tray.reshape(*batch, *TRAY_SHAPE)
    return {"board": board, "streak": streak, "tray": tray} | ({"grace": grace} if grace.shape[-1] else {})
