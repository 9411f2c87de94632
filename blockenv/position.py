"""`Position`: what a player sees, and nothing about later trays."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import from_words, to_words
from blockenv.engine.dealing import FIRST_TRAINING_BOARD, HIGHEST_BOARD_NUMBER
from blockenv.engine.game import SIGNED_BITS, begin, mark_legal, place
from blockenv.engine.records import GAME, NO_PIECE, Records
from blockenv.formats.board import board_array
from blockenv.formats.observation import read_observation, streak_type
from blockenv.formats.position_json import read_dict, write_dict
from blockenv.formats.position_parts import Parts, checked_parts
from blockenv.formats.position_text import parse, read, write
from blockenv.formats.tray import Tray, tray_pictures, tray_records
from blockenv.move import IllegalMoveError, Move, MoveLike, Outcome, action_number, all_moves, outcome
from blockenv.piece import Piece
from blockenv.rules import Rules, RulesSource, load_rules

__all__ = ["IllegalMoveError", "Move", "Position", "Tray", "kernel_arguments", "why_illegal"]

_LOW_BITS = (1 << SIGNED_BITS) - 1


class Position:
    """A board, a tray and a streak under some rules. It never changes, and can be a dictionary's key.

    Args:
        game: a preset's name, the path of a rules file, or `Rules`.
        board: an array of 0 and 1, or rows of text such as `"##....##"`.
        tray: three slots, each a `Piece`, an id, a picture, a matrix of 0 and 1, or None if it is used.
            A picture of up to 5×5 need not be in the bag.
        streak: how many clears the running streak has had.
        grace: how many moves with no clear the streak can still survive; by default `streak_grace`.
    """

    __slots__ = ("_bits", "_grace", "_rules", "_streak", "_tray")

    def __init__(
        self,
        game: RulesSource,
        board: Any,
        tray: Sequence[Piece | int | str | None],
        streak: int = 0,
        grace: int | None = None,
    ) -> None:
        self._rules, self._bits, self._tray, self._streak, self._grace = checked_parts(
            load_rules(game), board, tray, streak, grace
        )

    @staticmethod
    def _trusted(rules: Rules, bits: int, tray: Tray, streak: int, grace: int = 0) -> "Position":
        """A position from parts that the engine made, which need no checks."""
        new = object.__new__(Position)
        new._rules, new._bits, new._tray, new._streak, new._grace = rules, bits, tray, streak, grace
        return new

    @staticmethod
    def from_observation(game: RulesSource, observation: Any) -> "Position":
        """The position in one environment's observation."""
        return Position._trusted(*read_observation(load_rules(game), observation))

    @staticmethod
    def from_dict(data: Mapping[str, Any], game: RulesSource | None = None) -> "Position":
        """The reverse of `to_dict`. `game` is for data that names none."""
        return Position._trusted(*read_dict(data, game))

    @staticmethod
    def parse(text: str | bytes, game: RulesSource | None = None) -> "Position":
        """Read what `str` writes, as people type it, or JSON. `game` is for text that names none."""
        return Position._trusted(*parse(text, game))

    @staticmethod
    def read(path: str | os.PathLike[str], game: RulesSource | None = None) -> "Position":
        """`parse` a file, or standard input for `-`."""
        return Position._trusted(*read(path, game))

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. `game` is a preset's name, or else the rules in full."""
        return write_dict(self._parts)

    def __str__(self) -> str:
        return write(self._parts)

    def __repr__(self) -> str:
        form = self.to_dict()
        game = self._rules.preset or self._rules
        parts = ", ".join(f"{key}={value}" for key, value in form.items() if key != "game")
        return f"Position({game!r}, {parts})"

    def __reduce__(self) -> tuple[Any, tuple[Rules, int, Tray, int, int]]:
        return Position._trusted, (self._rules, self._bits, self._tray, self._streak, self._grace)

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash((self._bits, self._tray, self._streak, self._grace))

    @property
    def _parts(self) -> Parts:
        return Parts(self._rules, self._bits, self._tray, self._streak, self._grace)

    @property
    def rules(self) -> Rules:
        """The game's rules."""
        return self._rules

    @property
    def bits(self) -> int:
        """The board as an integer, in which bit `row * size + col` is a filled cell."""
        return self._bits

    @property
    def board(self) -> NDArray[np.bool_]:
        """The filled cells, as a new array of shape `(size, size)`."""
        return board_array(self._bits, self._rules.size)

    @property
    def tray(self) -> Tray:
        """The three slots; a used one is None."""
        return self._tray

    @property
    def streak(self) -> int:
        """How many clears the running streak has had, up to the rules' highest streak."""
        return self._streak

    @property
    def grace(self) -> int:
        """How many moves with no clear the streak can still survive."""
        return self._grace

    @property
    def approximate(self) -> bool:
        """Whether the tray holds a piece from outside the bag."""
        return any(piece and piece.id is None for piece in self._tray)

    @property
    def observation(self) -> dict[str, NDArray[Any]]:
        """The position as the environments' default observation."""
        return {
            "board": self.board.view(np.int8),
            "tray": tray_pictures(self._tray),
            "streak": np.array([self._streak], streak_type(self._rules)),
            **({"grace": np.array([self._grace], np.int8)} if self._rules.highest_grace else {}),
        }

    @property
    def action_mask(self) -> NDArray[np.int8]:
        """1 for each legal action, shape `(3 * size * size,)`."""
        return self._legal().view(np.int8)

    def legal_moves(self) -> list[Move]:
        """Every legal move, in action order."""
        moves: list[Move] = all_moves(self._rules.size)[self._legal()].tolist()
        return moves

    def _legal(self) -> NDArray[np.bool_]:
        rules, bits, (first, second, third) = self._rules, self._bits, self._tray
        pieces = rules.bag
        a = first.id if first else NO_PIECE
        b = second.id if second else NO_PIECE
        c = third.id if third else NO_PIECE
        if a is None or b is None or c is None:
            pieces, a, b, c = tray_records(rules, self._tray), 0, 1, 2
        mask = np.zeros(rules.action_count, np.bool_)
        mark_legal(pieces, a, b, c, bits & _LOW_BITS, bits >> SIGNED_BITS, mask)
        return mask

    def cells(self, move: MoveLike) -> tuple[tuple[int, int], ...]:
        """The `(row, col)` pairs that a legal move covers."""
        action = action_number(move, self._rules.size)
        slot, top, left = Move.from_action(action, self._rules.size)
        piece = self._tray[slot]
        if piece is None or not self._legal()[action]:
            raise why_illegal(self, action)
        return tuple((top + row, left + col) for row, col in piece.cells)

    def after(self, move: MoveLike) -> tuple["Position", Outcome]:
        """The position after a move, and what the move did. Nothing is dealt, so the tray may be empty."""
        rules = self._rules
        action = action_number(move, rules.size)
        words, records = kernel_arguments(self)
        points, cleared, streak, grace = place(rules.table, words, records, self._streak, self._grace, action)
        if not points:
            raise why_illegal(self, action)
        used = action // rules.size**2
        tray = (*self._tray[:used], None, *self._tray[used + 1 :])
        position = Position._trusted(rules, from_words(words), tray, streak, grace)
        return position, outcome(rules.clears, rules.size, points, cleared)

    def dealt(self, random: np.random.Generator | int | None = None) -> "Position":
        """This position with its empty tray filled at random, as the rules deal.

        Args:
            random: a numpy generator, or a seed.
        """
        if any(self._tray):
            raise ValueError("only an empty tray is dealt; place its pieces with `after` first")
        rules, state = self._rules, np.zeros(1, GAME)
        state["board"] = to_words(self._bits)
        state["board_number"] = np.random.default_rng(random).integers(
            FIRST_TRAINING_BOARD, HIGHEST_BOARD_NUMBER
        )
        begin(rules.table, state, True)
        tray = tuple(rules.pieces[each] for each in state["tray"][0].tolist())
        return Position._trusted(rules, self._bits, tray, self._streak, self._grace)


def kernel_arguments(position: Position) -> tuple[NDArray[np.uint64], Records]:
    """A position as kernels take it: the board's two words, and a `records.PIECE` record for each slot."""
    words = np.frombuffer(bytearray(position.bits.to_bytes(16, "little")), np.uint64)
    return words, tray_records(position.rules, position.tray)


def why_illegal(position: Position, action: int) -> IllegalMoveError:
    """The error for an action that the position does not allow."""
    size, board = position.rules.size, position.board
    move = Move.from_action(action, size)
    piece = position.tray[move.slot]
    if any(position.tray) and not position.legal_moves():
        reason = "the game is over, because no piece in the tray fits"
    elif piece is None:
        reason = f"slot {move.slot} is empty"
    elif move.row + piece.height > size or move.col + piece.width > size:
        reason = f"piece {piece.picture!r} would reach outside the {size}×{size} board"
    else:
        cells = ((move.row + row, move.col + col) for row, col in piece.cells)
        row, col = next(cell for cell in cells if board[cell])
        reason = f"piece {piece.picture!r} would cover the filled cell at row {row}, column {col}"
    return IllegalMoveError(f"{move} (action {action}) is illegal: {reason}")
