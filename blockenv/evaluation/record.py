"""Game records: reading one back into a `Game`, saving one, and going through a game's positions."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from blockenv.files import decode_text, parse_json, read_text, write_atomically
from blockenv.game import RECORD_FORMAT, Game
from blockenv.rules import PRESETS
from blockenv.validation import shown

LARGEST_RECORD = 8 * 2**20
_KEYS = ("format", "game", "board_number", "actions")


def read_record(source: str | os.PathLike[str] | Mapping[str, Any]) -> Game:
    """The game in a record, played to its last move. Give a file, `-`, or what `Game.record` returned."""
    if isinstance(source, Mapping):
        return _replay(source)
    return parse_record(read_text(source, limit=LARGEST_RECORD, what="record"))


def parse_record(text: str) -> Game:
    """The game in a record's text."""
    text = decode_text(text, limit=LARGEST_RECORD, what="record")
    return _replay(parse_json(without_fences(text), what="record"))


def save_record(game: Game, path: str | os.PathLike[str]) -> None:
    """Write a game's record."""
    write_atomically(path, json.dumps(game.record(), separators=(",", ":")) + "\n")


def retrace(game: Game, start: int = 0) -> Iterator[Game]:
    """A game after `start` of its moves, and then after each further one. It is one object, which changes."""
    game.record()  # Refuses a game that went on from a position, which cannot be played again.
    again = Game(game.rules, game.board_number)
    for action in game.actions:
        if again.moves >= start:
            yield again
        again.play(action)
    yield again


def check_format(data: Mapping[str, Any], known: int, what: str) -> None:
    """Refuse a stored file of another format."""
    found = data.get("format")
    if found != known or isinstance(found, bool):
        remedy = "upgrade blockenv" if isinstance(found, int) and found > known else "is it the right file?"
        raise ValueError(f"the {what} has format {shown(found)}, and this release reads {known}; {remedy}")


def _replay(record: object) -> Game:
    if not isinstance(record, Mapping):
        raise ValueError(f"a record is an object with the keys {', '.join(_KEYS)}, not {shown(record)}")
    if "format" in record:
        check_format(record, RECORD_FORMAT, "record")
    if missing := [key for key in _KEYS if record.get(key) is None]:
        raise ValueError(f"the record has no {missing[0]!r}; a game record has the keys {', '.join(_KEYS)}")
    rules, actions = record["game"], record["actions"]
    if not isinstance(rules, Mapping) and (rules := str(rules).strip().lower()) not in PRESETS:
        raise ValueError(
            f"the record's game is {shown(record['game'])}; "
            f"it must be one of {', '.join(PRESETS)}, or the rules in full"
        )
    if not isinstance(actions, list):
        raise ValueError(f"the record's actions must be a list of action numbers, not {shown(actions)}")
    game = Game(rules, as_whole(record["board_number"]))
    for action in actions:
        try:
            game.play(as_whole(action))
        except ValueError as error:
            raise ValueError(f"the record does not replay: at move {game.moves + 1}, {error}") from None
    return game


def without_fences(text: str) -> str:
    """JSON without the lines that mark it as code in a chat or a bug report."""
    return re.sub("(?m)^```.*", "", text)


def as_whole(number: Any) -> Any:
    """Some programs write every number as a float, and large ones as text."""
    if isinstance(number, str) and re.fullmatch("[0-9]{1,20}", number):
        return int(number)
    return int(number) if isinstance(number, float) and number.is_integer() else number
