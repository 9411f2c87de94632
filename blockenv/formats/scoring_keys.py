"""The keys of a game's rules that say what a clear pays. Rules that pay alike get the same values."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from blockenv.piece import LARGEST, Piece
from blockenv.validation import shown, whole_number

DEFAULT_LINE_BONUS = 10
HIGHEST_LINE_BONUS = 1000
RICHEST_MOVE = 9_000_000_000
"""A million such moves stay below 2^53, up to which JavaScript counts exactly."""


def most_lines(size: int, tiles: Sequence[tuple[int, int]], pieces: Sequence[Piece]) -> int:
    """The most regions that one piece can touch, and so the most that one move clears."""
    box_height, box_width = next((tile for tile in tiles if 1 not in tile), (1, 1))
    return max(
        sum(len({((top + row) // h, (left + col) // w) for row, col in piece.cells}) for h, w in tiles)
        for piece in pieces
        for top, left in product(range(box_height), range(box_width))
        if top + piece.height <= size and left + piece.width <= size
    )


def bonus_pays(line_bonus: int, most: int) -> tuple[int, ...]:
    """What 1 to `most` lines pay under a `line_bonus`."""
    return tuple(line_bonus * lines * (lines + 1) // 2 for lines in range(1, most + 1))


def checked_scoring(given: Mapping[str, Any], most: int) -> dict[str, Any]:
    """`line_bonus`, `line_points` and `streak_multiplies`, from keys whose numbers are in range."""
    bonus, listed, multiplies = given["line_bonus"], given["line_points"], given["streak_multiplies"]
    if type(multiplies) is not bool:
        raise ValueError(f"streak_multiplies must be true or false, not {shown(multiplies)}")
    steps = given["highest_streak"] - 1
    for key in "streak_bonus", "streak_grace", "grace_per_piece":
        if given[key] and not steps:
            raise ValueError(f"{key} does nothing while highest_streak is 1; raise that, or remove {key}")
    if listed is not None:
        if bonus != DEFAULT_LINE_BONUS:
            raise ValueError("line_points and line_bonus both say what lines pay; remove one of them")
        listed = _checked_points(listed, most)
        if listed[0] <= HIGHEST_LINE_BONUS and listed == bonus_pays(listed[0], most):
            bonus, listed = listed[0], None
    best = max(listed or bonus_pays(bonus, most))
    richest = best + steps * (best * multiplies + given["streak_bonus"]) + given["all_clear_bonus"]
    if richest + LARGEST**2 > RICHEST_MOVE:
        raise ValueError(
            f"highest_streak is too high for these points: one move could pay {richest:,}, "
            f"and the limit is {RICHEST_MOVE:,}; lower it, or what a clear pays"
        )
    return {"line_bonus": bonus, "line_points": listed, "streak_multiplies": multiplies or not steps * best}


def _checked_points(listed: object, most: int) -> tuple[int, ...]:
    if not isinstance(listed, list | tuple):
        raise ValueError(f"line_points must be a list such as [10, 30, 60], not {shown(listed)}")
    points = tuple(whole_number("each of line_points", each, 0, 1_000_000) for each in listed)
    if len(points) < most:
        raise ValueError(
            f"line_points is too short: it has {len(points)} of the {most} numbers needed, "
            f"since one piece of this bag can touch {most} lines"
        )
    return points[:most]
