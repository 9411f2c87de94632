"""Checks that every reader of users' values shares. Each raises a ValueError that names the value."""

import difflib
import operator
import re
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 2, 60, 60
# Control characters, line breaks, overrides of the writing direction, and what is no character at all.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """A user's text on one line, with a stand-in for each character that could steer a terminal."""
    return _UNPRINTABLE.sub("?", text)


def shown(value: object) -> str:
    """A value as a message quotes it: on one line, and short however large the value is."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return " ".join(_BRIEF.repr(value).split())[:120]


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, if it is a Python or numpy integer, or a 0-d array of one, within the limits."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lowest or (highest is not None and number > highest):
        span = f"of at least {lowest:,}" if highest is None else f"from {lowest:,} to {highest:,}"
        raise ValueError(
            f"{name} must be a whole number {span}, not {shown(value if number is None else number)}"
        )
    return number


def check_choice(name: str, value: Any, choices: Sequence[str | None]) -> None:
    """Refuse a value that is none of the choices."""
    if value not in choices:
        raise ValueError(f"unknown {name} {shown(value)}; choose from {', '.join(map(repr, choices))}")


def known_keys(given: Iterable[object], known: Sequence[str]) -> None:
    """Refuse a key that is not one of `known`, and suggest the nearest."""
    for key in given:
        if key not in known:
            nearest = difflib.get_close_matches(str(key)[:60].lower(), known, n=1)
            remedy = f"did you mean {nearest[0]!r}?" if nearest else f"the keys are {', '.join(known)}"
            raise ValueError(f"unknown key {shown(key)}; {remedy}")
