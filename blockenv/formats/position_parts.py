"""`Parts`: a position as every reader gives it, checked and ready for `Position`."""

from typing import Any, NamedTuple

from blockenv.formats.board import board_bits
from blockenv.formats.tray import Tray, read_tray
from blockenv.rules import Rules
from blockenv.validation import whole_number


class Parts(NamedTuple):
    """In `bits`, bit `row * size + col` is a filled cell."""

    rules: Rules
    bits: int
    tray: Tray
    streak: int
    grace: int


def checked_parts(rules: Rules, board: Any, tray: object, streak: object, grace: object) -> Parts:
    """The parts, from a user's values."""
    bits = board_bits(rules, board)
    in_digits = (
        isinstance(board, str | list | tuple) and isinstance(board[0], str) and board[0].strip()[:1].isdigit()
    )
    slots = read_tray(rules, tray, board_in_digits=in_digits)
    streak = whole_number("streak", streak, 0, rules.highest_streak)
    return Parts(rules, bits, slots, streak, checked_grace(rules, streak, grace))


def checked_grace(rules: Rules, streak: int, grace: object) -> int:
    """A user's grace. Left out, it is the rules' `streak_grace`, or 0 with no streak."""
    if grace is None:
        return rules.streak_grace if streak else 0
    if grace != 0 and not rules.highest_grace:
        raise ValueError(f"a streak has no grace in {rules.name}; leave the grace out")
    grace = whole_number("grace", grace, 0, rules.highest_grace)
    if grace and not streak:
        raise ValueError(f"grace is {grace}, but with no streak it is 0; give the streak too")
    return grace
