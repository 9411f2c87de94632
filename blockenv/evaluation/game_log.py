"""Games played elsewhere, as JSON lines: on each a position, and the `move` that was made from it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from blockenv.evaluation.record import as_whole, parse_record, without_fences
from blockenv.evaluation.scenes import Scene
from blockenv.files import decode_text, parse_json, read_text
from blockenv.formats.position_text import LARGEST_POSITION
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown

LARGEST_LOG = 256 * 2**20


@dataclass(frozen=True)
class GameLog:
    """A game known only by its positions and moves. It answers as a `Game` does, with no board number.

    Attributes:
        scenes: one for each move, and one for what the last of them left.
    """

    scenes: tuple[Scene, ...] = field(repr=False)
    board_number = None

    @property
    def rules(self) -> Rules:
        """The game's rules."""
        return self.position.rules

    @property
    def position(self) -> Position:
        """The last position. Its tray is empty if the log ends before the next was dealt."""
        return self.scenes[-1].position

    @property
    def score(self) -> int:
        """The points of the moves in the log."""
        return self.scenes[-1].score

    @property
    def moves(self) -> int:
        """How many moves it holds."""
        return self.scenes[-1].moves

    @property
    def over(self) -> bool:
        """Whether pieces are left, and none has a legal move."""
        return any(self.position.tray) and not self.position.legal_moves()


def read_log(path: str | os.PathLike[str], game: RulesSource | None = None) -> GameLog:
    """The game in a file of JSON lines, or on standard input for `-`. `game` is for lines that name none."""
    return _parse_log(read_text(path, limit=LARGEST_LOG, what="log"), game)


def read_record_or_log(path: str | os.PathLike[str], game: RulesSource | None = None) -> Game | GameLog:
    """Whichever of the two a file holds."""
    text = read_text(path, limit=LARGEST_LOG, what="game")
    try:
        first = _parse_line(without_fences(text[: 2 * LARGEST_POSITION]).lstrip().partition("\n")[0])
    except ValueError:
        first = {}
    if "actions" not in first and first.keys() & {"board", "tray", "move"}:
        return _parse_log(text, game)
    recorded = parse_record(text)
    if game is not None and load_rules(game) != recorded.rules:
        raise ValueError(f"the record is a game of {recorded.rules.name}; leave out --game")
    return recorded


def _parse_log(text: str, game: RulesSource | None) -> GameLog:
    scenes: list[Scene] = []
    rules, named, left, score = None if game is None else load_rules(game), None, None, 0
    for number, line in enumerate(without_fences(text).split("\n"), 1):
        if not line.strip():
            continue
        try:
            values = _parse_line(line)
            if left is None:
                position = Position.from_dict(values, rules)
                named = values.get("game")
            elif scenes[-1].move is None:
                raise ValueError("the line before has no move, so the game ended there; give one game a file")
            else:
                position = _next_position(values, named, left)
            move = _move(values)
            left, outcome = position.after(move) if move else (position, None)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        scenes.append(Scene(position, score, len(scenes), move, outcome))
        score += outcome.points if outcome else 0
    if left is None:
        raise ValueError("the log is empty; give a JSON position on each line, with its move")
    if scenes[-1].move:
        scenes.append(Scene(left, score, len(scenes)))
    return GameLog(tuple(scenes))


def _parse_line(line: str) -> dict[str, Any]:
    """Its values by their keys in lower case. As in a stream, the position may be under a key of its own."""
    values = parse_json(decode_text(line, limit=LARGEST_POSITION, what="line"), what="line")
    if not isinstance(values, Mapping):
        raise ValueError(f"a line is an object with a board, a tray and a move, not {shown(values)}")
    pairs = [
        *values.items(),
        *(inner.items() if isinstance(inner := values.get("position"), Mapping) else ()),
    ]
    lowered = {key.strip().lower(): value for key, value in pairs}
    if len(lowered) < len(pairs):
        raise ValueError("a key is given twice")
    return lowered


def _move(values: Mapping[str, Any]) -> Move | None:
    if (move := values.get("move")) is None:
        return None
    parts = [as_whole(part) for part in move] if isinstance(move, list) else []
    if [type(part) for part in parts] != [int] * 3:
        raise ValueError(f"the move must be [slot, row, col], each counted from 0, not {shown(move)}")
    return Move(*parts)


def _next_position(values: dict[str, Any], named: object, left: Position) -> Position:
    """The position on a line, which must be what the move before it `left`, with any new tray."""
    if values.get("game") == named:  # Rules in full take long to read.
        values.pop("game", None)
    position = Position.from_dict(values, left.rules)
    given = {key: getattr(position, key) for key in ("streak", "grace") if values.get(key) is not None}
    if fault := _discontinuity(position, left, given):
        raise ValueError(f"it does not follow from the line before: {fault}")
    return (
        left if any(left.tray) else Position(left.rules, left.board, position.tray, left.streak, left.grace)
    )


def _discontinuity(position: Position, left: Position, counts: Mapping[str, int]) -> str | None:
    if position.rules != left.rules:
        return f"its game is {position.rules.name}, and that was {left.rules.name}"
    if differing := position.bits ^ left.bits:
        row, col = divmod((differing & -differing).bit_length() - 1, left.rules.size)
        state = "filled" if left.board[row, col] else "empty"
        return f"that move leaves the cell at row {row}, column {col} {state}"
    if any(left.tray) and position.tray != left.tray:
        return f"that move leaves the tray {' '.join(str(piece or '-') for piece in left.tray)}"
    if not any(left.tray) and any(position.tray) and not all(position.tray):
        return "that move empties the tray, so three new pieces come next"
    wrong = (key for key, count in counts.items() if count != getattr(left, key))
    return next(
        (f"that move leaves a {key} of {getattr(left, key)}, not {counts[key]}" for key in wrong), None
    )
