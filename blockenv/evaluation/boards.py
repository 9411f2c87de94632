"""Choosing which board numbers to play."""

import operator
import re
from collections.abc import Iterable, Sequence

from blockenv.engine.dealing import FIRST_TRAINING_BOARD, FIRST_VALIDATION_BOARD
from blockenv.game import check_board_number
from blockenv.validation import whole_number

PAR_BOARDS = range(1, 201)
VALIDATION_BOARDS = range(FIRST_VALIDATION_BOARD, FIRST_TRAINING_BOARD)
MOST_BOARDS = 10_000_000

_NUMBER = r"\s*(\d{1,20})\s*"


def validation_boards(count: int, skip: int = 0) -> range:
    """The first `count` validation boards, after leaving out `skip` of them."""
    skip = whole_number("the number of boards to skip", skip, 0, len(VALIDATION_BOARDS) - 1)
    count = whole_number("the number of validation boards", count, 1, len(VALIDATION_BOARDS) - skip)
    return VALIDATION_BOARDS[skip : skip + count]


def choose_boards(boards: str | Iterable[int]) -> Sequence[int]:
    """Distinct, valid board numbers, from numbers or from text such as `1-200`, `3,8` or `validation:50`."""
    if isinstance(boards, str):
        boards = _parse(boards)
    if not isinstance(boards, range):
        try:
            boards = [operator.index(number) for number in boards]
        except TypeError:
            raise ValueError("boards must be whole numbers, such as range(1, 201) or [7]") from None
        if len(set(boards)) < len(boards):
            raise ValueError("a board is named twice, and would count twice; name each board once")
    if not boards:
        raise ValueError("there are no boards to play; name at least one")
    for number in (boards[0], boards[-1]) if isinstance(boards, range) else boards:
        check_board_number(number)
    _check_count(len(boards))
    return boards


def describe_boards(numbers: Sequence[int]) -> str:
    """A few words for a set of boards, such as "boards 1-200"."""
    first, last = min(numbers), max(numbers)
    if first == last:
        return f"board {first}"
    if last - first + 1 == len(numbers):
        return f"boards {first}-{last}"
    return f"{len(numbers):,} boards from {first} to {last}"


def _parse(text: str) -> Sequence[int]:
    if found := re.fullmatch(rf"\s*validation:{_NUMBER}", text, re.IGNORECASE):
        return validation_boards(int(found[1]))
    spans = []
    for part in text.split(","):
        if not (found := re.fullmatch(rf"{_NUMBER}(?:[-–]{_NUMBER})?", part)):
            raise ValueError(f"cannot read boards {text!r:.60}; write 1-200, 7, 3,8,20-30 or validation:500")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise ValueError(f"boards {first}-{last} run backward; write {last}-{first}")
        spans.append(range(first, last + 1))
    if len(spans) == 1:
        return spans[0]
    _check_count(sum(span.stop - span.start for span in spans))
    return [number for span in spans for number in span]


def _check_count(count: int) -> None:
    if count > MOST_BOARDS:
        raise ValueError(f"{count:,} boards are too many for one run; the limit is {MOST_BOARDS:,}")
