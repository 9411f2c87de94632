"""Rules files, which are TOML: finding a preset's, checking their keys, and reading their bag of `pieces`."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from blockenv.engine.records import HIGHEST_TOTAL_WEIGHT, MOST_PIECES
from blockenv.formats.cells import listed, read_picture
from blockenv.formats.keys import MISSING_RULES, OTHER_NAMES, TURNING_NAMES, key_name
from blockenv.piece import Piece
from blockenv.validation import error_prefix, known_keys, shown, whole_number

LARGEST_FILE = 64 * 1024

_GAMES = Path(__file__).parents[1] / "games"
_LISTED_FIRST = ("fit", "puzzle", "blast", "boxes", "tenten", "combo")
PRESETS = tuple(dict.fromkeys([*_LISTED_FIRST, *sorted(path.stem for path in _GAMES.glob("*.toml"))]))

_SQUARE = "a board is always square, and size is its side"
UNSUPPORTED = {
    **MISSING_RULES,
    **dict.fromkeys(["width", "height", "rows", "columns"], _SQUARE),
}
"""The keys that ask for what rules cannot express, and the answer to each."""
_OUR_KEYS = {
    **dict.fromkeys(TURNING_NAMES, "turning"),
    **{name: ours for name, ours in OTHER_NAMES.items() if ours == "preview"},
    **dict.fromkeys(["tray", "slots", "hand_size"], "tray_size"),
}
"""Other programs' names for settings that rules do have."""


def preset_file(name: str) -> Path:
    """Return the path of a preset's rules file."""
    return _GAMES / f"{name}.toml"


def check_keys(data: Mapping[str, Any], known: tuple[str, ...]) -> None:
    """Raise if rules have an unknown key, ask for something that rules cannot express, or lack a key."""
    for key in data:
        if key not in known and key_name(key) in UNSUPPORTED:
            raise ValueError(f"{shown(key)} is not supported: {UNSUPPORTED[key_name(key)]}")
        if key not in known and key_name(key) in _OUR_KEYS:
            raise ValueError(f"unknown key {shown(key)}; did you mean {_OUR_KEYS[key_name(key)]!r}?")
    known_keys(data, known)
    for key, example in ("size", "size = 8"), ("pieces", 'pieces = [{ picture = "##" }]'):
        if key not in data:
            raise ValueError(f"{key} is missing; add it, as in {example}")
    size = data["size"]
    if isinstance(size, list | tuple | Mapping) or (isinstance(size, str) and re.search("[x×]", size)):
        raise ValueError(f"size must be one number, not {shown(size)}: {_SQUARE}")


def read_bag(entries: object, rule_keys: Collection[str]) -> tuple[tuple[Piece, ...], tuple[int, ...]]:
    """Return the pieces and weights that `pieces` lists. Their order fixes the deals, so it never changes."""
    if not isinstance(entries, list | tuple):
        raise ValueError(f'pieces must be a list such as [{{ picture = "##" }}], not {shown(entries)}')
    given_by: dict[Piece, int] = {}
    weights: list[int] = []
    for number, entry in enumerate(entries, 1):
        with error_prefix(f"pieces, entry {number}"):
            pictures, weight, ways = _read_entry(entry, rule_keys)
            pieces = [
                each for picture in pictures for each in dict.fromkeys(orientations(Piece(picture), ways))
            ]
            weight = whole_number("weight", weight, 0, HIGHEST_TOTAL_WEIGHT)
            for piece in pieces if weight else ():
                if piece in given_by:
                    raise ValueError(
                        f"piece {piece.picture!r} is given twice; entry {given_by[piece]} already gives it, "
                        "as drawn or by its ways. Remove one picture, and raise weight to deal it more often"
                    )
                if len(weights) == MOST_PIECES:
                    raise ValueError(f"a bag holds at most {MOST_PIECES} pieces, turns and mirrors included")
                given_by[piece] = number
                weights.append(weight)
    if entries and not weights:
        raise ValueError("pieces: every weight is 0, so nothing can be dealt; raise at least one")
    return tuple(given_by), tuple(weights)


def orientations(piece: Piece, ways: str) -> Iterator[Piece]:
    """Yield the piece and its clockwise turns, then its mirror image and those, as far as `ways` asks."""
    for each in (piece, piece.mirrored()) if ways == "all" else (piece,):
        yield each
        for _ in range(0 if ways == "drawn" else 3):
            yield (each := each.turned())


def _read_entry(entry: object, rule_keys: Collection[str]) -> tuple[list[str], object, str]:
    """Return the pictures, weight and ways of one entry of `pieces`, which is a table or a picture alone."""
    if isinstance(listed(entry), str | list):
        entry = {"picture": entry}
    if not isinstance(entry, Mapping):
        raise ValueError(f'expected a table such as {{ picture = "##", weight = 2 }}, not {shown(entry)}')
    if misplaced := [key for key in rule_keys if key in entry]:
        raise ValueError(f"{misplaced[0]} is not a key of a piece; a game's settings go above the pieces")
    known_keys(entry, ("picture", "pictures", "weight", "ways"))
    if ("picture" in entry) == ("pictures" in entry):
        raise ValueError('give either picture = "##" or pictures = ["##", "#/#"]')
    pictures, ways = entry.get("pictures", [entry.get("picture")]), entry.get("ways", "drawn")
    if not isinstance(pictures, list | tuple) or not pictures:
        raise ValueError(f'pictures must be a list such as ["##", "#/#"], not {shown(pictures)}')
    if not isinstance(ways, str) or ways not in ("drawn", "turns", "all"):
        raise ValueError(f'ways must be "drawn", "turns" or "all", not {shown(ways)}')
    return [*map(read_picture, pictures)], entry.get("weight", 1), ways
