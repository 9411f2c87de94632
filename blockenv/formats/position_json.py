"""A position's JSON form, and what that shares with the text form: its keys and its game."""

import difflib
import re
from collections.abc import Mapping
from typing import Any

from blockenv.formats.board import board_rows
from blockenv.formats.marks import tidy
from blockenv.formats.position_parts import Parts, checked_parts
from blockenv.formats.unread import missed_key
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules
from blockenv.validation import shown

KEYS = ("game", "board", "tray", "streak", "grace")
_OTHER_WORDS = {"combo": "streak", "pieces": "tray", "hand": "tray", "grid": "board", "rules": "game"}
_GAME_BY_SIZE = {8: "fit", 10: "puzzle"}


def write_dict(parts: Parts) -> dict[str, Any]:
    """`game` is a preset's name, or else the rules in full."""
    rules = parts.rules
    return {
        "game": rules.preset or rules.to_dict(),
        "board": board_rows(parts.bits, rules.size),
        "tray": [piece and piece.picture for piece in parts.tray],
        "streak": parts.streak,
        **({"grace": parts.grace} if rules.highest_grace else {}),
    }


def read_dict(data: object, game: RulesSource | None) -> Parts:
    """The position in parsed JSON. Keys that are not ours, such as a request's `id`, are passed over."""
    if not isinstance(data, Mapping):
        raise ValueError(f"a position is an object with the keys {', '.join(KEYS)}, not {shown(data)}")
    values: dict[str, Any] = {}
    strangers = {}
    for written, value in data.items():
        if key := known_key(str(written)):
            if key in values:
                raise ValueError(f"the key {key!r} is given twice")
            values[key] = value
        else:
            strangers[str(written)[:60]] = value
    for key in "board", "tray":
        if key not in values:
            raise ValueError(f"the position has no {key!r}; its keys are {', '.join(KEYS)}")
    board, streak, grace = values["board"], _count(values.get("streak")), _count(values.get("grace"))
    if isinstance(board, str):
        board = board.strip().splitlines()
    if not hasattr(board, "__len__"):
        raise ValueError(f"the board must be a list of rows of text, not {shown(board)}")
    rules = choose_rules(values.get("game"), game, len(board))
    given = {key for key, value in values.items() if value is not None}
    for written, value in strangers.items():
        if key := _missed_key(written, value, given, rules):
            raise ValueError(f"unknown key {shown(written)}; did you mean {key!r}?")
    return checked_parts(rules, board, values["tray"], 0 if streak is None else streak, grace)


def _missed_key(written: str, value: object, given: set[str], rules: Rules) -> str | None:
    """A strange key speaks of a game by its value, and of a count by its name."""
    if written == "id" or not isinstance(value, int | float | str):
        return None
    if isinstance(value, str) and (preset := preset_named(value)):
        return missed_key(preset, given, rules)
    return missed_key(f"{written} {int(bool(value))}", {*given, "game"}, rules)


def _count(value: object) -> object:
    """Some languages have only floats, and a form's field is text."""
    if isinstance(value, float | str) and re.fullmatch(r"[0-9]{1,9}(\.0)?", str(value).strip()):
        return int(float(value))
    return value


def known_key(written: str) -> str | None:
    """One of `KEYS`, or None for a stranger. A near miss raises, or its value would be lost in silence."""
    word = written.strip().lower()
    if word in KEYS:
        return word
    nearest = difflib.get_close_matches(word[:20], KEYS[:-1], n=1, cutoff=0.72)
    meant = _OTHER_WORDS.get(word) or (nearest[0] if nearest and word not in ("name", "try") else None)
    if meant and abs(len(word) - len(meant)) <= 2:
        raise ValueError(f"unknown key {shown(written)}; did you mean {meant!r}?")
    return None


def choose_rules(named: Any, default: RulesSource | None, rows: int) -> Rules:
    """The rules that a position names, else the caller's, else those that its size implies."""
    fallback = None if default is None else load_rules(default)
    if isinstance(named, str):
        if preset := preset_named(named):
            return load_rules(preset)
        if fallback and named.strip().lower() in (fallback.name.lower(), fallback.title.lower()):
            return fallback
        if not named.lower().endswith(".toml"):  # A position may be a stranger's, and errors quote the file.
            raise ValueError(
                f"unknown game {shown(named)}; choose from {', '.join(PRESETS)}, or give a .toml rules file"
            )
    if named is not None:
        return load_rules(named)
    if fallback is None and rows not in _GAME_BY_SIZE:
        sized = [name for name in PRESETS if load_rules(name).size == rows]
        remedy = f"if it is {sized[0]}, give its game as that" if sized else "any other size needs its game"
        raise ValueError(
            f"the board has {rows} rows and no game is named; 8×8 means fit and 10×10 puzzle; {remedy}"
        )
    return fallback or load_rules(_GAME_BY_SIZE[rows])


def preset_named(text: str) -> str | None:
    """The preset with this name or title, in any letter case."""
    name = " ".join(tidy(text).lower().split())
    if name in PRESETS:
        return name
    return next((preset for preset in PRESETS if load_rules(preset).title.lower() == name), None)
