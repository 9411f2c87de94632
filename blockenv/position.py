"""`Position`: what a player sees, and nothing about later trays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.bitboard import holds, join_words, to_words
from blockenv.jit import kernel
from blockenv.piece import LARGEST, Piece
from blockenv.placing import places
from blockenv.rules import Rules
from blockenv.rules_file import RulesSource, load_rules
from blockenv.tables import NO_PIECE, Records, piece_record

Tray = tuple[Piece | None, ...]


class IllegalMoveError(ValueError):
    """A move that the rules do not allow in this position."""


class Move(NamedTuple):
    """Put the piece in `slot` with the top-left corner of its bounding box at `(row, col)`."""

    slot: int
    row: int
    col: int

    @classmethod
    def from_action(cls, action: int, size: int) -> "Move":
        """The move with this action number on a board of side `size`."""
        slot, cell = divmod(action, size * size)
        return cls(slot, *divmod(cell, size))

    def action(self, size: int) -> int:
        """This move's action number on a board of side `size`."""
        return (self.slot * size + self.row) * size + self.col


class Position:
    """A board, a tray and a streak under some rules. It never changes.

    Attributes:
        bits: the board as an integer, in which bit `row * size + col` is a filled cell.
    """

    __slots__ = ("bits", "rules", "streak", "tray")
    rules: Rules
    bits: int
    tray: Tray
    streak: int

    def __init__(
        self, game: RulesSource, board: Any, tray: Sequence[Piece | int | str | None], streak: int = 0
    ) -> None:
        rules = load_rules(game)
        cells = [[mark in ("#", 1) for mark in row] for row in board]
        bits = int.from_bytes(np.packbits(cells, bitorder="little").tobytes(), "little")
        pieces = tuple(
            None if each is None else rules.pieces[each] if isinstance(each, int) else rules.piece(str(each))
            for each in tray
        )
        self._fill(rules, bits, pieces, streak)

    @classmethod
    def _trusted(cls, rules: Rules, bits: int, tray: Tray, streak: int) -> "Position":
        position = object.__new__(cls)
        position._fill(rules, bits, tray, streak)
        return position

    def _fill(self, rules: Rules, bits: int, tray: Tray, streak: int) -> None:
        assign = object.__setattr__
        assign(self, "rules", rules)
        assign(self, "bits", bits)
        assign(self, "tray", tray)
        assign(self, "streak", streak)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Position cannot be changed; make a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return Position._trusted, (self.rules, self.bits, self.tray, self.streak)

    @property
    def board(self) -> NDArray[np.bool_]:
        """The filled cells, shape `(size, size)`."""
        size = self.rules.size
        packed = np.frombuffer(self.bits.to_bytes(16, "little"), np.uint8)
        return np.unpackbits(packed, count=size * size, bitorder="little").view(np.bool_).reshape(size, size)

    @property
    def action_mask(self) -> NDArray[np.int8]:
        """1 for each legal action, shape `(3 * size * size,)`."""
        mask = np.empty(self.rules.action_count, np.int8)
        _write_mask(*kernel_arguments(self), mask)
        return mask

    @property
    def observation(self) -> dict[str, NDArray[np.int8]]:
        """The position as the environments' default observation."""
        pictures = kernel_arguments(self)[1]["picture"][:, : LARGEST * LARGEST]
        return {
            "board": self.board.view(np.int8),
            "tray": pictures.reshape(3, LARGEST, LARGEST).copy(),
            "streak": np.array([self.streak], np.int8),
        }

    def legal_moves(self) -> list[Move]:
        """Every legal move, in action order."""
        return [
            Move.from_action(action, self.rules.size) for action in np.flatnonzero(self.action_mask).tolist()
        ]

    def cells(self, move: Move) -> tuple[tuple[int, int], ...]:
        """The `(row, col)` pairs that a legal move covers."""
        piece = self.tray[move.slot]
        if piece is None:
            raise IllegalMoveError(f"slot {move.slot} is empty")
        return tuple((move.row + row, move.col + col) for row, col in piece.cells)


def kernel_arguments(position: Position) -> tuple[NDArray[np.uint64], Records]:
    """A position as kernels take it: the board's two words, and a `tables.PIECE` record for each slot."""
    rules = position.rules
    ids = [NO_PIECE if piece is None or piece.id is None else piece.id for piece in position.tray]
    tray = rules.table["bag"][0].take(ids)
    for slot, piece in enumerate(position.tray):
        if piece is not None and piece.id is None:
            tray[slot] = piece_record(piece, rules.size)
    return np.array(to_words(position.bits), np.uint64), tray


@kernel
def _write_mask(board: NDArray[np.uint64], tray: Records, mask: NDArray[np.int8]) -> None:
    cells = len(mask) // 3
    for slot in range(3):
        legal = places(tray[slot], join_words(board[0], board[1]))
        for cell in range(cells):
            mask[slot * cells + cell] = holds(legal, cell)
