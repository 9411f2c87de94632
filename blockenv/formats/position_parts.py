"""`Parts`: a position as every reader gives it, checked and ready for `Position`."""

from typing import Any, NamedTuple

from blockenv.formats.board import board_bits
from blockenv.formats.checking import whole_number
from blockenv.formats.tray import Tray, read_tray
from blockenv.rules import Rules


class Parts(NamedTuple):
    """In `bits`, bit `row * size + col` is a filled cell."""

    rules: Rules
    bits: int
    tray: Tray
    streak: int


def checked_parts(rules: Rules, board: Any, tray: object, streak: object) -> Parts:
    """The parts, from a user's values."""
    bits, slots = board_bits(rules, board), read_tray(rules, tray)
    return Parts(rules, bits, slots, whole_number("streak", streak, 0, rules.highest_streak))
