"""Recorded games: a record of a board number's actions, or a log of positions and moves from elsewhere."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import msgspec

from blockenv.files import decode_text, parse_json, read_text, write_atomically
from blockenv.game import RECORD_FORMAT, Game
from blockenv.move import Move, Outcome
from blockenv.position import Position, read_position
from blockenv.position_reader import LARGEST_POSITION
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules
from blockenv.validation import shown

T = TypeVar("T")

LARGEST_RECORD = 8 * 2**20
LARGEST_LOG = 256 * 2**20


class _Header(msgspec.Struct):
    format: int


class _Record(msgspec.Struct):
    game: str | dict[str, Any]
    board_number: int
    actions: list[int]


class Step(NamedTuple):
    """A position in a game, with the score and the number of moves so far, and any move made from it."""

    position: Position
    score: int
    moves: int
    move: Move | None = None
    outcome: Outcome | None = None


@dataclass(frozen=True)
class GameLog:
    """A game known only by its positions and moves. It has a `Game`'s attributes, but no board number.

    Attributes:
        steps: one for each move, and one for the position after the last.
        skipped: the keys in the log that were not read.
    """

    steps: tuple[Step, ...] = field(repr=False)
    skipped: tuple[str, ...] = ()
    board_number = None

    @property
    def rules(self) -> Rules:
        """The game's rules."""
        return self.position.rules

    @property
    def position(self) -> Position:
        """The last position. It lacks any pieces that were dealt after the log's last line."""
        return self.steps[-1].position

    @property
    def score(self) -> int:
        """The points of the moves in the log."""
        return self.steps[-1].score

    @property
    def moves(self) -> int:
        """How many moves it holds."""
        return self.steps[-1].moves

    @property
    def over(self) -> bool:
        """Whether no move is legal, and no piece is still to be dealt."""
        is_dealt = all if self.rules.refill == "move" else any
        return is_dealt(self.position.tray) and not self.position.legal_moves()


def replay_steps(game: Game | GameLog, start: int = 0) -> Iterator[Step]:
    """Yield a step for each move after the first `start`, and one for the position after the last."""
    if isinstance(game, GameLog):
        yield from game.steps[start:]
        return
    again = Game(game.rules, game.board_number)
    for done, action in enumerate(game.record()["actions"]):  # `record` refuses a game that cannot replay.
        if done < start:
            again.play(action)
        else:
            position, score = again.position, again.score
            yield Step(position, score, done, game.rules.actions.moves[action], again.play(action))
    yield Step(again.position, again.score, again.moves)


def save_record(game: Game, path: str | os.PathLike[str]) -> None:
    """Write a game's record."""
    write_atomically(path, json.dumps(game.record(), separators=(",", ":")) + "\n")


def read_record(source: str | os.PathLike[str] | Mapping[str, Any]) -> Game:
    """Return the game in a record, played to its last move. Give a file, `-`, or what `Game.record` gave."""
    if isinstance(source, Mapping):
        return _replay_record(source)
    return _parse_record(read_text(source, limit=LARGEST_RECORD, what="record"))


def read_log(path: str | os.PathLike[str], game: RulesSource | None = None) -> GameLog:
    """Return the game in a file of JSON lines, or in `-`. `game` is for lines that name none."""
    return _parse_log(read_text(path, limit=LARGEST_LOG, what="log"), game)


def read_record_or_log(path: str | os.PathLike[str], game: RulesSource | None = None) -> Game | GameLog:
    """Return the game in a file that holds either."""
    text = read_text(path, limit=LARGEST_LOG, what="game")
    try:
        first = _parse_line(without_fences(text[: 2 * LARGEST_POSITION]).lstrip().partition("\n")[0])
    except ValueError:
        first = {}
    if "actions" not in first and first.keys() & {"board", "tray", "move"}:
        return _parse_log(text, game)
    recorded = _parse_record(decode_text(text, limit=LARGEST_RECORD, what="record"))
    if game is not None and load_rules(game) != recorded.rules:
        raise ValueError(f"the record is a game of {recorded.rules.name}; leave out --game")
    return recorded


def without_fences(text: str) -> str:
    """Return JSON without the lines that mark it as code in a chat or a bug report."""
    return re.sub("(?m)^```.*", "", text)


def convert_stored(data: object, schema: type[T], known_format: int, what: str) -> T:
    """Return a stored file's JSON as a `schema`, or raise a ValueError that names the faulty key.

    A whole number may be a float or text, as some programs write it.
    """
    try:
        found = msgspec.convert(data, _Header, strict=False).format
        if found == known_format:
            return msgspec.convert(data, schema, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"the {what} is not valid: {error!s:.200}") from None
    remedy = "upgrade blockenv" if found > known_format else "is it the right file?"
    raise ValueError(f"the {what} has format {shown(found)}, and this release reads {known_format}; {remedy}")


def _parse_record(text: str) -> Game:
    return _replay_record(parse_json(without_fences(text), what="record"))


def _replay_record(data: object) -> Game:
    record = convert_stored(data, _Record, RECORD_FORMAT, "record")
    rules = record.game
    if isinstance(rules, str) and (rules := rules.strip().lower()) not in PRESETS:  # Never a file to read.
        choices = f"one of {', '.join(PRESETS)}, or the rules in full"
        raise ValueError(f"the record's game is {shown(record.game)}; it must be {choices}")
    game = Game(rules, record.board_number)
    for action in record.actions:
        try:
            game.play(action)
        except ValueError as error:
            raise ValueError(f"the record does not replay: at move {game.moves + 1}, {error}") from None
    return game


def _parse_log(text: str, game: RulesSource | None) -> GameLog:
    steps: list[Step] = []
    skipped: dict[str, None] = {}
    rules, named, after, score = None if game is None else load_rules(game), None, None, 0
    for number, line in enumerate(without_fences(text).split("\n"), 1):
        if not line.strip():
            continue
        try:
            values = _parse_line(line)
            if after is None:
                named = values.get("game")
            elif steps[-1].move is None:
                raise ValueError("the line before has no move, so the game ended there; give one game a file")
            elif values.get("game") == named:  # Rules in full take long to read.
                values.pop("game", None)
            reading = read_position(values, rules, extra_keys=("move",), in_log=True)
            position = reading.position if after is None else _follow(after, reading.position, values)
            move = _move(reading.extras.get("move"), position.rules)
            after, outcome = position.after(move) if move else (position, None)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        steps.append(Step(position, score, len(steps), move, outcome))
        skipped |= dict.fromkeys(reading.skipped)
        rules, score = position.rules, score + (outcome.points if outcome else 0)
    if after is None:
        raise ValueError("the log is empty; give a JSON position on each line, with its move")
    if steps[-1].move:
        steps.append(Step(after, score, len(steps)))
    return GameLog(tuple(steps), tuple(skipped))


def _parse_line(line: str) -> dict[str, Any]:
    """Return a log's line as one object with keys in lower case, including those under "position"."""
    values = parse_json(decode_text(line, limit=LARGEST_POSITION, what="line"), what="line")
    if not isinstance(values, dict):
        raise ValueError(f"a line is an object with a board, a tray and a move, not {shown(values)}")
    inner = values.pop("position") if isinstance(values.get("position"), dict) else {}
    merged = {key.strip().lower(): value for key, value in (*values.items(), *inner.items())}
    if len(merged) < len(values) + len(inner):
        raise ValueError("a key is given twice")
    return merged


def _move(value: object, rules: Rules) -> Move | None:
    if value is None:
        return None
    try:
        numbers = msgspec.convert(value, tuple[int, int, int, int] if rules.turning else Move, strict=False)
    except msgspec.ValidationError:
        form = "[slot, row, col, turn]" if rules.turning else "[slot, row, col]"
        raise ValueError(f"the move must be {form}, counted from 0, not {shown(value)}") from None
    move: Move = rules.actions.moves[rules.actions.number(numbers)]
    return move


def _follow(after: Position, logged: Position, values: Mapping[str, Any]) -> Position:
    """Return the position `after` a move, with any new pieces. Raise a ValueError if the log differs."""
    deals = after.rules.refill == "move" or not any(after.tray)
    wrong = [
        key
        for key in ("streak", "grace")
        if values.get(key) is not None and getattr(logged, key) != getattr(after, key)
    ]
    if logged.rules != after.rules:
        fault = f"its game is {logged.rules.name}, and that was {after.rules.name}"
    elif logged.bits != after.bits:
        row, col = next(zip(*(logged.board != after.board).nonzero(), strict=True))
        state = "filled" if after.board[row, col] else "empty"
        fault = f"that move leaves the cell at row {row}, column {col} {state}"
    elif any(
        (kept or not deals) and kept != seen for kept, seen in zip(after.tray, logged.tray, strict=True)
    ):
        fault = f"that move leaves the tray {' '.join(str(piece or '-') for piece in after.tray)}"
    elif deals and not all(logged.tray) and after.rules.refill == "move":
        fault = "the slot that it used is refilled at once"
    elif deals and not all(logged.tray):
        fault = f"that move empties the tray, so {after.rules.tray_size} new pieces come next"
    elif any(kept != seen for kept, seen in zip(after.preview, logged.preview, strict=False)):
        fault = f"that move leaves the preview {' '.join(map(str, after.preview))}"
    elif wrong:
        key = wrong[0]
        fault = f"that move leaves a {key} of {getattr(after, key)}, not {getattr(logged, key)}"
    elif not deals:
        return after
    else:
        preview = max(after.preview, logged.preview, key=len)
        return Position(after.rules, after.board, logged.tray, after.streak, after.grace, preview)
    raise ValueError(f"it does not follow from the line before: {fault}")
