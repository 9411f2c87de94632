"""`Game`: one game, played move by move."""

import copy
import secrets
import struct
from array import array
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import to_words
from blockenv.engine.dealing import FIRST_VALIDATION_BOARD, HIGHEST_BOARD_NUMBER
from blockenv.engine.game import ILLEGAL, begin, play
from blockenv.engine.records import GAME, NO_PIECE, Records
from blockenv.move import Move, MoveLike, Outcome, outcome
from blockenv.pictures import draw_text
from blockenv.position import Position, begin_from, legal_mask, why_illegal
from blockenv.position_reader import Preview, Tray
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown, whole_number

RECORD_FORMAT = 1

# These read a `records.GAME` record several times faster than numpy's fields do.
_read_position = struct.Struct("=2Q28x4s4s2i").unpack_from  # board, preview, tray, streak, grace
_read_score = struct.Struct("=24xq").unpack_from
_OVER = GAME.fields["over"][1]  # type: ignore[index]

_FIRST_LAYOUT = struct.Struct("=48s3BB?3x")
"""The record in a pickle made by release 0.1.0: the streak was one byte, and a used slot's id was 64."""


def check_board_number(board_number: object, name: str = "the board number") -> int:
    """Return a user's board number as an int, or raise if it is out of range."""
    return whole_number(name, board_number, 1, HIGHEST_BOARD_NUMBER)


def check_playable(position: object) -> None:
    """Raise unless this is a position that a game can go on from: one with only the bag's pieces."""
    if not isinstance(position, Position):
        raise ValueError(f"expected a Position, not {shown(position)}; Position.parse reads text")
    for piece in (*position.tray, *position.preview):
        if piece and piece.id is None:
            raise ValueError(
                f"piece {piece.picture!r} is not in the bag of {position.rules.name}; "
                "a Position may hold it, but a Game may not"
            )


def position_in(rules: Rules, memory: bytes | bytearray) -> Position:
    """Return the position in the bytes of a `records.GAME` record."""
    low, high, coming, ids, streak, grace = _read_position(memory)
    tray = itemgetter(*ids)(rules.by_id)[: rules.tray_size]
    preview = tuple(map(rules.pieces.__getitem__, coming[: rules.preview])) if rules.preview else ()
    return Position._trusted(rules, high << 64 | low, tray, streak, grace, preview)


class Game:
    """A game whose trays are decided by its board number. A copy or a pickle of it goes on identically.

    Args:
        game: a preset's name, the path of a rules file, or `Rules`.
        board_number: from 1 to 2^53 − 1. By default a random one of up to nine digits.
    """

    def __init__(self, game: RulesSource, board_number: int | None = None) -> None:
        if board_number is None:
            board_number = 1 + secrets.randbelow(FIRST_VALIDATION_BOARD - 1)
        self._rules = load_rules(game)
        self._set_memory(bytearray(GAME.itemsize))
        self._actions = array("H")
        self._replayable = True
        self._state["board_number"] = check_board_number(board_number)
        self._state["board"] = to_words(self._rules.start_bits)
        begin(self._rules.table, self._state, True)

    def _set_memory(self, memory: bytearray) -> None:
        self._memory = memory
        self._state: Records = np.frombuffer(memory, GAME)

    @classmethod
    def from_position(cls, position: Position, board_number: int | None = None) -> "Game":
        """Return a game that goes on from a position, with a score of 0.

        Its tray counts as tray 0, and the board number deals the rest. If the tray is empty, as
        `Position.after` may leave it, tray 0 is dealt. With a refill, used slots and a short preview
        are filled.
        """
        check_playable(position)
        game = cls(position.rules, board_number)
        game._replayable = game.position == position
        begin_from(game._state, position, game.board_number)
        return game

    def copy(self, board_number: int | None = None) -> "Game":
        """Return a copy of the game so far, to play on separately.

        It gets the same trays as this one, so a search that plays it sees the future. Given another board
        number, that deals all pieces not yet in view, and the copy has no `record`.
        """
        twin = copy.copy(self)
        if board_number is not None and check_board_number(board_number) != self.board_number:
            twin._state["board_number"], twin._replayable = board_number, False
        return twin

    def __getstate__(self) -> tuple[Rules, bytes, bytes, bool]:
        return self._rules, bytes(self._memory), self._actions.tobytes(), self._replayable

    def __setstate__(self, state: tuple[Rules, bytes, bytes, bool]) -> None:
        self._rules, memory, actions, self._replayable = state
        if len(memory) == _FIRST_LAYOUT.size:
            unchanged, *tray, streak, _ = _FIRST_LAYOUT.unpack(memory)
            ids = (NO_PIECE if each == 64 else each for each in tray)
            memory = struct.pack("=48s3Bxi8x", unchanged, *ids, streak)
        self._set_memory(bytearray(memory))
        self._actions = array("H", actions)
        begin(self._rules.table, self._state, False)  # It sets `over`, which older pickles hold elsewhere.

    def __repr__(self) -> str:
        progress = f"{self.moves} moves, score {self.score}{', over' if self.over else ''}"
        return f"<Game {self._rules.name!r}, board number {self.board_number}: {progress}>"

    def __str__(self) -> str:
        return draw_text(self.position, score=self.score)

    @property
    def rules(self) -> Rules:
        """The game's rules."""
        return self._rules

    @property
    def board_number(self) -> int:
        """The number that decides every tray."""
        return int(self._state["board_number"][0])

    @property
    def position(self) -> Position:
        """What the player sees now."""
        return position_in(self._rules, self._memory)

    @property
    def board(self) -> NDArray[np.bool_]:
        """The filled cells, as a new array of shape `(size, size)`."""
        return self.position.board

    @property
    def tray(self) -> Tray:
        """The piece in each slot, or None if the slot is used."""
        return self.position.tray

    @property
    def preview(self) -> Preview:
        """The pieces that will refill the tray, in order. It is empty in rules with no preview."""
        return self.position.preview

    @property
    def streak(self) -> int:
        """How many clears the running streak has had, up to the rules' highest streak."""
        return self.position.streak

    @property
    def grace(self) -> int:
        """How many moves with no clear the streak can still survive."""
        return self.position.grace

    @property
    def score(self) -> int:
        """The points so far."""
        return int(_read_score(self._memory)[0])

    @property
    def moves(self) -> int:
        """How many moves have been played."""
        return len(self._actions)

    @property
    def actions(self) -> list[int]:
        """The action number of each move so far."""
        return self._actions.tolist()

    @property
    def over(self) -> bool:
        """Whether no piece in the tray has a legal move."""
        return self._memory[_OVER] != 0

    def legal_moves(self) -> list[Move]:
        """Return every legal move, in action order."""
        rules, (low, high, _, ids, _, _) = self._rules, _read_position(self._memory)
        legal = legal_mask(rules, rules.table, high << 64 | low, int.from_bytes(ids, "little"))
        moves: list[Move] = rules.actions.moves[legal].tolist()
        return moves

    def play(self, move: MoveLike) -> Outcome:
        """Play a move or an action number. An illegal one raises `IllegalMoveError` and changes nothing."""
        rules = self._rules
        action = rules.actions.number(move)
        points, cleared = play(rules.table, self._state, action)
        if points == ILLEGAL:
            raise why_illegal(self.position, action)
        self._actions.append(action)
        return outcome(rules.clears, rules.size, points, cleared)

    def record(self) -> dict[str, Any]:
        """Return the game so far, as JSON from which it can be replayed."""
        if not self._replayable:
            raise ValueError(
                "a record replays one board number from its first move, "
                "but this game went on from a position or changed its board number"
            )
        return {
            "format": RECORD_FORMAT,
            "game": self._rules.preset or self._rules.to_dict(),
            "board_number": self.board_number,
            "actions": self.actions,
        }
