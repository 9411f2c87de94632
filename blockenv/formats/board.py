"""Moved: use `rules.board_bits(board)`."""

from blockenv.rules import Rules

board_bits = Rules.board_bits
