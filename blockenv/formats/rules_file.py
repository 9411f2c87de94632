"""Rules files, which are TOML: finding a preset's, parsing one, and reading the entries of its `pieces`."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from blockenv.formats.cells import listed, read_picture
from blockenv.formats.keys import MISSING_RULES, OTHER_NAMES, TURNING_NAMES, key_name
from blockenv.validation import known_keys, shown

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


def parse_toml(text: str) -> dict[str, Any]:
    """Return parsed TOML, or raise a ValueError that quotes the faulty line."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        line = ": " + shown(text.split("\n")[int(place[1]) - 1].strip()) if place else ""
        raise ValueError(f"it is not valid TOML: {error}{line}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply to be a rules file") from None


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


def read_entry(entry: object, rule_keys: Collection[str]) -> tuple[list[str], object, str]:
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
