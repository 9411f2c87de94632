"""`Game`: one game, played move by move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.bitboard import from_words, holds, load
from blockenv.engine import advance, start
from blockenv.jit import kernel
from blockenv.placing import places
from blockenv.position import IllegalMoveError, Move, Position, Tray
from blockenv.rules_file import RulesSource, load_rules
from blockenv.tables import GAME, NO_PIECE, Records


class Outcome(NamedTuple):
    """What a move did."""

    points: int
    lines: int


class Game:
    """A game whose trays are decided by its board number."""

    def __init__(self, game: RulesSource, board_number: int) -> None:
        self.rules = load_rules(game)
        self.board_number = board_number
        self._state = np.zeros(1, GAME)
        _start(self.rules.table, self._state, board_number)

    @property
    def position(self) -> Position:
        """What the player sees now."""
        words, _, _, _, _, ids, streak, _ = self._state.item()
        tray = tuple(None if number == NO_PIECE else self.rules.pieces[number] for number in ids.tolist())
        return Position._trusted(self.rules, from_words(words), tray, streak)

    @property
    def board(self) -> NDArray[np.bool_]:
        """The filled cells, shape `(size, size)`."""
        return self.position.board

    @property
    def tray(self) -> Tray:
        """The three slots; a used one is None."""
        return self.position.tray

    @property
    def streak(self) -> int:
        """How many moves in a row have cleared something, up to the rules' highest streak."""
        return int(self._state["streak"][0])

    @property
    def score(self) -> int:
        """The points so far."""
        return int(self._state["score"][0])

    @property
    def moves(self) -> int:
        """How many moves have been played."""
        return int(self._state["moves"][0])

    @property
    def over(self) -> bool:
        """Whether no piece in the tray has a legal move."""
        return bool(self._state["over"][0])

    def legal_moves(self) -> list[Move]:
        """Every legal move, in action order."""
        return self.position.legal_moves()

    def play(self, move: Move | int) -> Outcome:
        """Play a move, or the move with an action number."""
        action = move.action(self.rules.size) if isinstance(move, Move) else int(move)
        points, lines = _play(self.rules.table, self._state, action)
        if not points:
            raise IllegalMoveError(f"{move} is not legal")
        return Outcome(points, lines)


@kernel
def _start(table: Records, state: Records, board_number: int) -> None:
    start(table[0], state[0], board_number, load(state[0].board))


@kernel
def _play(table: Records, state: Records, action: int) -> tuple[int, int]:
    rules, game = table[0], state[0]
    slot, cell = divmod(action, rules.size * rules.size)
    if 0 <= slot < 3 and holds(places(rules.bag[game.tray[slot]], load(game.board)), cell):
        return advance(rules, game, slot, cell)
    return 0, 0
