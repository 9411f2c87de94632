"""Checks of users' values, and the parts of their error messages. Every check raises a ValueError."""

import contextlib
import difflib
import operator
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 2, 60, 60
# Control characters, line breaks, overrides of the writing direction, and what is no character at all.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return the text with `?` for each line break, and each character that could control a terminal."""
    return _UNPRINTABLE.sub("?", text)


def shown(value: object) -> str:
    """Return a value's repr for an error message: on one line, and short however large the value is."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return " ".join(_BRIEF.repr(value).split())[:120]


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    """Return a Python or numpy integer as an int. Raise if it is anything else, or outside the limits."""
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
    """Raise if the value is none of the choices."""
    if value not in choices:
        raise ValueError(f"unknown {name} {shown(value)}; choose from {', '.join(map(repr, choices))}")


def known_keys(given: Iterable[object], known: Sequence[str]) -> None:
    """Raise if a key is not one of `known`, and suggest the nearest."""
    for key in given:
        if key not in known:
            nearest = difflib.get_close_matches(str(key)[:60].lower(), known, n=1)
            remedy = f"did you mean {nearest[0]!r}?" if nearest else f"the keys are {', '.join(known)}"
            raise ValueError(f"unknown key {shown(key)}; {remedy}")


@contextlib.contextmanager
def error_prefix(place: object) -> Iterator[None]:
    """Put `place`, such as "line 3", in front of the message of any ValueError, unless it is empty."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}" if place else str(error)) from None
