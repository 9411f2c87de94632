"""`Position`: what a player sees, and nothing about later trays."""

import functools
import os
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import from_words, to_words
from blockenv.engine.dealing import FIRST_TRAINING_BOARD, HIGHEST_BOARD_NUMBER
from blockenv.engine.game import ILLEGAL, SIGNED_BITS, begin, mark_legal, place
from blockenv.engine.records import GAME, NO_PIECE, PIECE, Record, Records, piece_record
from blockenv.files import read_text
from blockenv.formats.keys import as_object
from blockenv.formats.text import write_text
from blockenv.move import IllegalMoveError, Move, MoveLike, Outcome, outcome
from blockenv.observations import observe, read_observation
from blockenv.piece import Piece
from blockenv.position_reader import LARGEST_POSITION, Preview, Tray, check_parts, read_parts
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown

_LOW_BITS = (1 << SIGNED_BITS) - 1
_USED_RECORD = bytes(PIECE.itemsize)


class Position:
    """A board, the pieces in view and a streak, under some rules. It never changes, and is hashable.

    Args:
        game: a preset's name, the path of a rules file, or `Rules`.
        board: rows of text such as `"##....##"`, or an array in which 0 is an empty cell.
        tray: the slots, each a `Piece`, an id, a picture, a list of rows, a matrix of 0 and 1, or None if
            it is used. Slots left off the end are used. A piece of up to 5×5 need not be in the bag.
        streak: how many clears the running streak has had.
        grace: how many moves with no clear the streak can still survive; by default `streak_grace`.
        preview: in rules that have one, the pieces that will refill the tray, in order, written as slots are.
    """

    __slots__ = ("_bits", "_grace", "_preview", "_rules", "_streak", "_tray")

    def __init__(
        self,
        game: RulesSource,
        board: Any,
        tray: Sequence[Piece | int | str | None],
        streak: int = 0,
        grace: int | None = None,
        preview: Sequence[Piece | int | str] = (),
    ) -> None:
        parts = check_parts(load_rules(game), board, tray, streak, grace, preview)
        self._rules, self._bits, self._tray, self._streak, self._grace, self._preview = parts

    @staticmethod
    def _trusted(
        rules: Rules, bits: int, tray: Tray, streak: int, grace: int = 0, preview: Preview = ()
    ) -> "Position":
        """Return a position from parts that need no checks. Stored pickles call this by name."""
        new = object.__new__(Position)
        new._rules, new._bits, new._tray, new._streak, new._grace = rules, bits, tray, streak, grace
        new._preview = preview
        return new

    @staticmethod
    def from_observation(game: RulesSource, observation: Any) -> "Position":
        """Return the position in one environment's observation, in any layout."""
        rules = load_rules(game)
        return Position(rules, *read_observation(rules, observation))

    @staticmethod
    def from_dict(data: Mapping[str, Any], game: RulesSource | None = None) -> "Position":
        """Return the position in parsed JSON, such as `to_dict`'s. `game` is for data that names none."""
        return read_position(as_object(data), game).position

    @staticmethod
    def parse(text: str | bytes, game: RulesSource | None = None) -> "Position":
        """Return the position in text or JSON, such as `str`'s. `game` is for text that names none."""
        if not isinstance(text, str | bytes | bytearray):
            raise ValueError(f"expected a position as text, not {shown(text)}; Position.read takes a path")
        return read_position(text, game).position

    @staticmethod
    def read(path: str | os.PathLike[str], game: RulesSource | None = None) -> "Position":
        """Return the position in a file, or on standard input for `-`."""
        return Position.parse(read_text(path, limit=LARGEST_POSITION, what="position"), game)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form. Its `game` is a preset's name, or else the rules in full."""
        rules, size = self._rules, self._rules.size
        cells = f"{self._bits:0{size * size}b}"[::-1].replace("1", "#").replace("0", ".")
        return {
            "game": rules.preset or rules.to_dict(),
            "board": [cells[start : start + size] for start in range(0, size * size, size)],
            "tray": [piece and piece.picture for piece in self._tray],
            **({"preview": [piece.picture for piece in self._preview]} if rules.preview else {}),
            "streak": self._streak,
            **({"grace": self._grace} if rules.highest_grace else {}),
        }

    def __str__(self) -> str:
        return write_text(self.to_dict())

    def __repr__(self) -> str:
        form = self.to_dict()
        game = self._rules.preset or self._rules
        parts = ", ".join(f"{key}={value}" for key, value in form.items() if key != "game")
        return f"Position({game!r}, {parts})"

    def __reduce__(self) -> tuple[Any, tuple[Rules, int, Tray, int, int, Preview]]:
        parts = self._rules, self._bits, self._tray, self._streak, self._grace, self._preview
        return Position._trusted, parts

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash((self._bits, self._tray, self._streak, self._grace, self._preview))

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
        size, packed = self._rules.size, np.frombuffer(self._bits.to_bytes(16, "little"), np.uint8)
        return np.unpackbits(packed, count=size * size, bitorder="little").view(np.bool_).reshape(size, size)

    @property
    def tray(self) -> Tray:
        """The piece in each slot, or None if the slot is used."""
        return self._tray

    @property
    def preview(self) -> Preview:
        """The pieces that will refill the tray, in order. It is empty in rules with no preview."""
        return self._preview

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
        """Whether the tray or the preview holds a piece from outside the bag."""
        return any(piece and piece.id is None for piece in (*self._tray, *self._preview))

    @property
    def observation(self) -> dict[str, NDArray[Any]]:
        """The position as the environments' default observation."""
        return observe(self)

    @property
    def action_mask(self) -> NDArray[np.int8]:
        """1 for each legal action and 0 for the others, shape `(rules.action_count,)`."""
        return self._legal().view(np.int8)

    def legal_moves(self) -> list[Move]:
        """Return every legal move, in action order."""
        moves: list[Move] = self._rules.actions.moves[self._legal()].tolist()
        return moves

    def _legal(self) -> NDArray[np.bool_]:
        rules, table, ids = self._rules, self._rules.table, 0
        for piece in reversed(self._tray):
            if (number := piece.id if piece else NO_PIECE) is None:
                # A piece is from outside the bag, so the tray stands in for the bag.
                table, records = table.copy(), kernel_arguments(self)[1]
                table["bag"][0, : len(records)] = records
                return legal_mask(rules, table, self._bits, int.from_bytes(range(rules.tray_size), "little"))
            ids = ids << 8 | number
        return legal_mask(rules, table, self._bits, ids)

    def cells(self, move: MoveLike) -> tuple[tuple[int, int], ...]:
        """Return the `(row, col)` pairs that a legal move covers."""
        action = self._rules.actions.number(move)
        move = self._rules.actions.moves[action]
        piece = self._tray[move.slot]
        if piece is None or not self._legal()[action]:
            raise why_illegal(self, action)
        return covered_cells(piece, move)

    def after(self, move: MoveLike) -> tuple["Position", Outcome]:
        """Return the position after a move, and its outcome.

        Nothing is dealt, so the slot is left used, unless the first piece of a preview moves into it.
        """
        rules = self._rules
        action = rules.actions.number(move)
        words, records = kernel_arguments(self)
        points, cleared, streak, grace = place(rules.table, words, records, self._streak, self._grace, action)
        if points == ILLEGAL:
            raise why_illegal(self, action)
        used = rules.actions.moves[action].slot
        tray = (*self._tray[:used], self._preview[0] if self._preview else None, *self._tray[used + 1 :])
        position = Position._trusted(rules, from_words(words), tray, streak, grace, self._preview[1:])
        return position, outcome(rules.clears, rules.size, points, cleared)

    def dealt(self, random: np.random.Generator | int | None = None) -> "Position":
        """Return this position with its empty tray filled at random, as the rules deal.

        With a refill, it fills whatever the tray and the preview lack.

        Args:
            random: a numpy generator, or a seed.
        """
        if any(self._tray) and self._rules.refill == "tray":
            raise ValueError("only an empty tray is dealt; place its pieces with `after` first")
        rules, state, seen = self._rules, np.zeros(1, GAME), (*self._tray, *self._preview)
        number = np.random.default_rng(random).integers(FIRST_TRAINING_BOARD, HIGHEST_BOARD_NUMBER)
        begin_from(state, self, int(number))
        ids = [*state["tray"][0, : rules.tray_size].tolist(), *state["preview"][0, : rules.preview].tolist()]
        pieces = [held or rules.pieces[each] for held, each in zip_longest(seen, ids)]
        tray, preview = tuple(pieces[: rules.tray_size]), tuple(pieces[rules.tray_size :])
        return Position._trusted(rules, self._bits, tray, self._streak, self._grace, preview)


def begin_from(state: Records, position: Position, board_number: int) -> None:
    """Set a `records.GAME` record to a position, and deal what that lacks."""
    write_position(state[0], position)
    state["board_number"] = board_number
    begin(position.rules.table, state, not any(position.tray) or position.rules.refill == "move")


def write_position(game: Record, position: Position) -> None:
    """Copy a position into a `records.GAME` record, with its pieces as dealt. An outside one gets id 0."""
    game["board"] = to_words(position.bits)
    game["streak"], game["grace"] = position.streak, position.grace
    game["trays"] = any(position.tray) + len(position.preview)
    for field, pieces in ("tray", position.tray), ("preview", position.preview):
        game[field] = NO_PIECE
        game[field][: len(pieces)] = [piece.id or 0 if piece else NO_PIECE for piece in pieces]


def covered_cells(piece: Piece, move: Move) -> tuple[tuple[int, int], ...]:
    """Return the `(row, col)` pairs that a piece covers in a move, legal or not."""
    for _ in range(move.turn):
        piece = piece.turned()
    return tuple((move.row + row, move.col + col) for row, col in piece.cells)


def legal_mask(rules: Rules, table: Records, bits: int, ids: int) -> NDArray[np.bool_]:
    """Return which actions are legal on a board. `ids` is as in `mark_legal`, for the bag of `table`."""
    mask = np.zeros(rules.action_count, np.bool_)
    mark_legal(table, ids, bits & _LOW_BITS, bits >> SIGNED_BITS, mask)
    return mask


def kernel_arguments(position: Position) -> tuple[NDArray[np.uint64], Records]:
    """Return a position as kernels take it: the board's two words, and the records in `tray_bytes`."""
    words = np.frombuffer(bytearray(position.bits.to_bytes(16, "little")), np.uint64)
    return words, np.frombuffer(tray_bytes(position), PIECE)  # Far quicker than indexing an array of records.


def tray_bytes(position: Position) -> bytearray:
    """Return a `records.PIECE` record for each slot and each place in the preview. An empty one is zero."""
    rules, pieces = position.rules, position.tray + position.preview
    size, turning = rules.size, rules.turning
    records = [_record(piece.picture, size, turning) if piece else _USED_RECORD for piece in pieces]
    return bytearray().join(records + [_USED_RECORD] * (rules.tray_size + rules.preview - len(pieces)))


@functools.lru_cache(maxsize=1024)
def _record(picture: str, size: int, turning: bool) -> bytes:
    return bytes(piece_record(Piece(picture), size, turning).tobytes())


def why_illegal(position: Position, action: int) -> IllegalMoveError:
    """Return the error for an action that the position does not allow."""
    size, board = position.rules.size, position.board
    move = position.rules.actions.moves[action]
    piece = position.tray[move.slot]
    if any(position.tray) and not position.legal_moves():
        reason = "the game is over, because no piece in the tray fits"
    elif piece is None:
        reason = f"slot {move.slot} is empty"
    elif move.turn >= (turns := piece_record(piece, size, True)["turn_count"]):
        reason = f"turn {move.turn} gives piece {piece.picture!r} the same shape as turn {move.turn % turns}"
    elif max(map(max, cells := covered_cells(piece, move))) >= size:
        reason = f"piece {piece.picture!r} would reach outside the {size}×{size} board"
    else:
        row, col = next(cell for cell in cells if board[cell])
        reason = f"piece {piece.picture!r} would cover the filled cell at row {row}, column {col}"
    return IllegalMoveError(f"{move} (action {action}) is illegal: {reason}")


class Reading(NamedTuple):
    """What `read_position` found.

    Attributes:
        extras: the value of each of the caller's `extra_keys` that was given.
        skipped: a phrase for each title and unknown key, such as "the key 'score'".
    """

    position: Position
    extras: dict[str, Any]
    skipped: tuple[str, ...]


def read_position(
    source: object, game: RulesSource | None = None, *, extra_keys: Collection[str] = (), in_log: bool = False
) -> Reading:
    """Read a position from text, bytes or parsed JSON, whose keys may be inside or beside a `position` key.

    Args:
        game: the rules for a position that names none. Without them, the board's size decides.
        extra_keys: the caller's own keys, such as `goal`, in lower case.
        in_log: whether this is a line of a game log. Its next line shows whether the rules were the right
            ones, so a key such as `gems` is skipped, where it would otherwise be refused.
    """
    parts, extras, skipped = read_parts(source, game, extra_keys, in_log)
    return Reading(Position._trusted(*parts), extras, skipped)
