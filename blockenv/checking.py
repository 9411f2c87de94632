"""Checks that every reader of users' values shares. Each raises a ValueError that names the value."""

import difflib
import numbers
import reprlib
from collections.abc import Iterable, Sequence

_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 2, 60, 60


def shown(value: object) -> str:
    """A value as a message quotes it: on one line, and short however large the value is."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return " ".join(_BRIEF.repr(value).split())[:120]


def whole_number(name: str, value: object, lowest: int, highest: int) -> int:
    """`value` as an int, if it is a Python or numpy integer within the limits."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        value = int(value)
        if lowest <= value <= highest:
            return value
    raise ValueError(f"{name} must be a whole number from {lowest:,} to {highest:,}, not {shown(value)}")


def known_keys(given: Iterable[object], known: Sequence[str]) -> None:
    """Refuse a key that is not one of `known`, and suggest the nearest."""
    for key in given:
        if key not in known:
            nearest = difflib.get_close_matches(str(key)[:60].lower(), known, n=1)
            remedy = f"did you mean {nearest[0]!r}?" if nearest else f"the keys are {', '.join(known)}"
            raise ValueError(f"unknown key {shown(key)}; {remedy}")
