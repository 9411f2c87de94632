"""Sorting a position's keys into those that are read, skipped and refused.

`web/static/engine/reading.js` has the same tables. `tests/reading_cases.json` holds the two equal.
"""

import functools
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from blockenv.validation import shown

KEYS = ("game", "board", "tray", "preview", "streak", "grace")

OTHER_NAMES = {
    **dict.fromkeys(["combo", "chain", "multiplier", "current_streak"], "streak"),
    **dict.fromkeys(["rules", "preset", "variant", "mode"], "game"),
    **dict.fromkeys(["next", "next_piece", "next_pieces", "upcoming"], "preview"),
}
"""Other programs' names for our keys. Skipping one would give advice for another position."""

MISSING_RULES = {
    **dict.fromkeys(
        ["hold", "held", "hold_slot", "parking", "stash", "reserve"], "these rules have no hold slot"
    ),
    **dict.fromkeys(["gems", "bombs", "gravity"], "these rules have no gems, bombs or gravity"),
    **dict.fromkeys(["move_limit", "moves_left"], "these rules have no move limit"),
}
"""The keys by which other block puzzles ask for a rule that `Rules` cannot express, and the answer."""

TURNING_NAMES = ("turning", "rotation", "rotate", "allow_rotation")
"""The keys by which a position says whether its pieces may turn."""

_NO = ("false", "no", "off")
_OFF = ("", "-", "0", "none", "null", *_NO)


class Entry(NamedTuple):
    """One key of a position, or a title.

    Attributes:
        key: as it was written, or None for a title, whose text is the value.
        place: its line or lines in a text, such as "line 3", or "" in JSON.
        nested: whether it is inside a title or another key's value, where it cannot be read.
    """

    key: str | None
    value: Any
    place: str = ""
    nested: bool = False


@functools.lru_cache(maxsize=256)
def key_name(written: Hashable) -> str:
    """Return a key in lower case with `_` between words, so that `movesLeft` is `moves_left`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", str(written).strip()).lower()


def as_object(data: object) -> Mapping[Any, Any]:
    """Return parsed JSON if it is an object, and raise if it is not."""
    if not isinstance(data, Mapping):
        raise ValueError(f"a position is an object with the keys {', '.join(KEYS)}, not {shown(data)}")
    return data


def json_entries(data: Mapping[Any, Any]) -> Iterator[Entry]:
    """Yield an object's keys, those of its `position` object, and those nested in its other objects."""
    inner = [key for key in data if key_name(key) == "position" and isinstance(data[key], Mapping)]
    beside = {key: value for key, value in data.items() if key not in inner}
    for part in beside, *(data[key] for key in inner):
        for key, value in part.items():
            yield Entry(str(key), value)
            if key_name(key) not in (*KEYS, "id"):
                yield from _nested_entries(value, depth=4)


def _nested_entries(value: object, depth: int) -> Iterator[Entry]:
    for key, inner in value.items() if depth and isinstance(value, Mapping) else ():
        yield Entry(str(key), inner, nested=True)
        yield from _nested_entries(inner, depth - 1)


def sort_entries(entries: Iterable[Entry], known: Collection[str]) -> tuple[dict[str, Entry], list[Entry]]:
    """Return the entries with known keys, by name, and the rest. A key may not have two values."""
    found: dict[str, Entry] = {}
    others = []
    for entry in entries:
        if (name := key_name(entry.key)) not in known or entry.nested:
            others.append(entry)
        elif entry.value is not None:
            first = found.setdefault(name, entry)
            if first is not entry and name != "id" and repr(first.value) != repr(entry.value):
                where = f", here and on {first.place}" if first.place else ""
                raise _error(entry, f"{name} is given twice{where}")
    return found, others


def check_skippable(entry: Entry, missing: Collection[str]) -> None:
    """Raise if skipping an entry would lose a rule of the game, or a key that is otherwise `missing`."""
    name = key_name(entry.key)
    if _is_off(entry.value):
        return
    if name in MISSING_RULES:
        raise _error(entry, f"{shown(entry.key)} is not supported: {MISSING_RULES[name]}")
    if OTHER_NAMES.get(name) in missing:
        raise _error(entry, f"{shown(entry.key)} is not read; give it as {OTHER_NAMES[name]!r}")
    if name in missing:
        remedy = "on a line of its own" if entry.place else "beside the board"
        raise _error(entry, f"{name} is inside something else, where it is not read; give it {remedy}")


def check_agrees(entry: Entry, *, turning: bool, preview: bool) -> None:
    """Raise if a skipped entry disagrees with the rules on whether there is turning or a preview."""
    name, key, value = key_name(entry.key), shown(entry.key), entry.value
    if name in TURNING_NAMES and turning:
        if value is False or (isinstance(value, str) and value.strip().lower() in _NO):
            raise _error(entry, f"{key} is off, but these rules have turning; give a game that has none")
    elif name in TURNING_NAMES and not _is_off(value):
        raise _error(entry, f"{key} is set, but these rules have no turning; a rules file can turn it on")
    elif OTHER_NAMES.get(name, name) == "preview" and not preview and not _is_off(value):
        raise _error(entry, f"{key} is set, but these rules have no preview; a rules file can add one")


def _is_off(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _OFF
    return value is None or (isinstance(value, int | float | list | Mapping) and not value)


def _error(entry: Entry, message: str) -> ValueError:
    return ValueError(f"{entry.place}: {message}" if entry.place else message)


def describe(entry: Entry) -> str:
    """Return a short phrase that names a skipped entry."""
    what = shown(entry.value if entry.key is None else entry.key)
    return f"{entry.place} ({what})" if entry.place else f"the key {what}"


def read_count(value: object) -> object:
    """Return a whole number that came as text or as a float as an int, and anything else unchanged.

    `1,000` and `1.000` are left alone, since each is 1 in some countries and 1000 in others.
    """
    if isinstance(value, str) and (digits := re.fullmatch(r"\+?([0-9]{1,9})([.,]00?)?", value.strip())):
        return int(digits[1])
    return int(value) if isinstance(value, float) and value.is_integer() else value
