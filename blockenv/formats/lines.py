"""Numbered lines of a user's text, so that every error can name its place."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple


class Line(NamedTuple):
    """A line, or the part of it that matters. Lines are numbered from 1."""

    number: int
    text: str


@contextlib.contextmanager
def blaming(first: Line, last: Line | None = None) -> Iterator[None]:
    """Add the line numbers to the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        place = f"lines {first.number} to {last.number}" if last and last != first else f"line {first.number}"
        raise ValueError(f"{place}: {error}") from None
