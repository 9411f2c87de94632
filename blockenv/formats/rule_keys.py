"""The keys of a game's rules, and the values that each may have."""

from collections.abc import Mapping
from typing import Any

from blockenv.engine.records import HIGHEST_TOTAL_WEIGHT, MOST_PIECES, REGION_KINDS
from blockenv.formats.dealing_keys import checked_redeal_until, checked_start
from blockenv.formats.scoring_keys import HIGHEST_LINE_BONUS, checked_scoring, most_lines
from blockenv.piece import Piece
from blockenv.validation import printable, shown, whole_number

LONGEST_NAME = 80

LIMITS = {
    "size": (5, 11),
    "highest_streak": (1, 1_000_000),
    "line_bonus": (0, HIGHEST_LINE_BONUS),
    "all_clear_bonus": (0, 1_000_000),
    "redeals": (0, 25),
    "streak_bonus": (0, 1_000_000),
    "streak_grace": (0, 100),
    "grace_per_piece": (0, 10),  # So a grace always fits an observation's int8.
}
OPTIONAL_KEYS = (
    "line_points",
    "streak_multiplies",
    "streak_bonus",
    "streak_grace",
    "grace_per_piece",
    "redeal_until",
    "start",
)
"""These are written, and enter the fingerprint, only when they are not at their defaults."""
KEYS = tuple(
    dict.fromkeys(("format", "name", "title", "clears", "box", *LIMITS, *OPTIONAL_KEYS, "par", "pieces"))
)


def checked_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    """Every field of `Rules` in its one plain form. A bad value is refused with its key."""
    checked: dict[str, Any] = {key: whole_number(key, given[key], *limits) for key, limits in LIMITS.items()}
    checked |= {key: _checked_name(key, given[key]) for key in ("name", "title")}
    checked["par"] = None if given["par"] is None else whole_number("par", given["par"], 1, 10**15)
    checked["clears"] = _checked_clears(given["clears"])
    checked["box"] = _checked_box(given["box"], checked["clears"], checked["size"])
    checked["pieces"], checked["weights"] = _checked_bag(given["pieces"], given["weights"])
    size, pieces = checked["size"], checked["pieces"]
    tiles = tiles_of(size, checked["clears"], checked["box"])
    checked["redeal_until"] = checked_redeal_until(given["redeal_until"], checked["redeals"])
    checked["start"] = checked_start(given["start"], size, tiles, pieces)
    return checked | checked_scoring({**given, **checked}, most_lines(size, [*tiles.values()], pieces))


def tiles_of(size: int, clears: tuple[str, ...], box: tuple[int, int] | None) -> dict[str, tuple[int, int]]:
    """The height and width of each kind of region that clears."""
    shapes = {"rows": (1, size), "columns": (size, 1), "boxes": box or (0, 0)}
    return {kind: shapes[kind] for kind in clears}


def _checked_name(key: str, name: object) -> str:
    if isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME:
        name = " ".join(name.split())
        if name == printable(name):
            return name
    raise ValueError(f"{key} must be text of 1 to {LONGEST_NAME} printable characters, not {shown(name)}")


def _checked_clears(clears: object) -> tuple[str, ...]:
    if isinstance(clears, list | tuple) and clears:
        kinds = tuple(kind for kind in REGION_KINDS if kind in clears)
        if len(kinds) == len(clears):
            return kinds
    raise ValueError(
        f'clears must list one or more of "rows", "columns" and "boxes", each once, not {shown(clears)}'
    )


def _checked_box(box: object, clears: tuple[str, ...], size: int) -> tuple[int, ...] | None:
    if "boxes" not in clears:
        if box is not None:
            raise ValueError('box is set, but boxes do not clear; add "boxes" to clears, or remove box')
        return None
    sides = [side for side in range(2, size) if size % side == 0]
    if not sides:
        raise ValueError(f"clears has boxes, but none tile a board of size {size}; use size 6, 8, 9 or 10")
    if isinstance(box, list | tuple) and len(box) == 2 and all(type(n) is int and n in sides for n in box):
        return tuple(box)
    found = "it is missing" if box is None else f"not {shown(box)}"
    raise ValueError(
        f"box must be [height, width], each {' or '.join(map(str, sides))} to tile the board; {found}"
    )


def _checked_bag(pieces: tuple[Piece, ...], weights: tuple[int, ...]) -> tuple[tuple[Any, ...], ...]:
    if not 1 <= len(pieces) <= MOST_PIECES:
        raise ValueError(f"pieces: a bag holds 1 to {MOST_PIECES} pieces, not {len(pieces)}")
    if len(weights) != len(pieces):
        raise ValueError(f"weights: {len(pieces)} pieces need as many weights, not {len(weights)}")
    weights = tuple(whole_number("weight", weight, 1, HIGHEST_TOTAL_WEIGHT) for weight in weights)
    if sum(weights) > HIGHEST_TOTAL_WEIGHT:
        raise ValueError(f"pieces: the weights sum to over {HIGHEST_TOTAL_WEIGHT:,}; scale them down")
    pieces = tuple(Piece(str(piece), number) for number, piece in enumerate(pieces))
    if len(set(pieces)) < len(pieces):
        raise ValueError(f"pieces: {max(pieces, key=pieces.count).picture!r} is given twice")
    return pieces, weights
