"""Reading a position back from an environment's observation."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.engine.records import piece_record
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules
from blockenv.validation import shown

_TRAY_SHAPE = (3, LARGEST, LARGEST)
_USED_PICTURE = bytes(LARGEST * LARGEST)


def streak_type(rules: Rules) -> type[np.signedinteger[Any]]:
    """The type of an observation's streak, and of the whole of a `flat` or `planes` one."""
    return np.int8 if rules.highest_streak <= np.iinfo(np.int8).max else np.int32


def read_observation(rules: Rules, observation: Any) -> tuple[Any, ...]:
    """The position in one game's observation, in any layout."""
    shapes = {"board": (rules.size, rules.size), "tray": _TRAY_SHAPE, "streak": (1,)}
    shapes |= {"grace": (1,)} if rules.highest_grace else {}
    if not isinstance(observation, Mapping):
        observation = _as_dict(rules, np.asarray(observation))
    if not shapes.keys() <= observation.keys():
        *some, last = shapes
        raise ValueError(
            f"an observation has the keys {', '.join(some)} and {last}, not {shown([*observation])}"
        )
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
    grace = _count(arrays["grace"]) if rules.highest_grace else 0
    return arrays["board"], tray, _count(arrays["streak"]), grace


def _count(array: NDArray[Any]) -> object:
    count = array.item()
    return int(count) if isinstance(count, float) and count.is_integer() else count


def _as_dict(rules: Rules, array: NDArray[Any]) -> dict[str, Any]:
    """A `flat` or `planes` observation as a `dict` one."""
    size, cells, counts = rules.size, rules.size**2, 2 if rules.highest_grace else 1
    flat, planes = (cells + counts + math.prod(_TRAY_SHAPE),), (4 + counts, size, size)
    if array.shape == flat:
        board, grace, streak, tray = np.split(array, [cells, cells + counts - 1, cells + counts])
        return {
            "board": board.reshape(size, size),
            "tray": tray.reshape(_TRAY_SHAPE),
            "streak": streak,
            "grace": grace,
        }
    if array.shape == planes:
        tray = array[1:4, :LARGEST, :LARGEST]
        return {"board": array[0], "tray": tray, "streak": array[4, 0, 0], "grace": array[5:, 0, 0]}
    raise ValueError(
        f"one observation of {rules.name} is a dictionary, or an array of shape {flat} or {planes}, "
        f"not {array.shape}"
    )


def observe(position: Any) -> dict[str, NDArray[Any]]:
    """Return the position as the environments' default observation."""
    rules = position.rules
    return {
        "board": position.board.view(np.int8),
        "tray": tray_pictures(position.tray),
        "streak": np.array([position.streak], streak_type(rules)),
        **({"grace": np.array([position.grace], np.int8)} if rules.highest_grace else {}),
    }


def tray_pictures(tray: tuple[Piece | None, ...]) -> NDArray[np.int8]:
    """A new array of shape `(3, 5, 5)`, with each piece at the top left."""
    pictures = [_picture(piece.picture) if piece else _USED_PICTURE for piece in tray]
    return np.ndarray((3, LARGEST, LARGEST), np.int8, bytearray().join(pictures))


@functools.lru_cache(maxsize=1024)
def _picture(picture: str) -> bytes:
    return bytes(piece_record(Piece(picture), LARGEST)["picture"][: LARGEST * LARGEST])
