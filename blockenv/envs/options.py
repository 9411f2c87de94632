"""The options of `reset`, which choose where a game starts."""

import difflib
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from blockenv.formats.board import board_bits
from blockenv.game import check_board_number, check_playable
from blockenv.position import Position
from blockenv.rules import Rules
from blockenv.validation import shown

Options = Mapping[str, Any] | None

_KEYS = ("board_number", "board", "position")
_MISPLACED = {
    **dict.fromkeys(("tray", "pieces", "streak", "grace", "state"), "give a whole 'position'"),
    **dict.fromkeys(("start", "grid", "cells"), "give a 'board'"),
    **dict.fromkeys(("game", "rules", "crowding", "reward", "death_penalty"), "give it to gymnasium.make"),
    "seed": "write reset(seed=...)",
}


class Start(NamedTuple):
    """What a game's options ask for, or None where they are silent. `board` is as `Position.bits`."""

    board_number: int | None
    board: int | None
    position: Position | None


def read_options(rules: Rules, options: object) -> Start:
    """Check one game's options."""
    options = {} if options is None else options
    if not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict, not {shown(options)}")
    for key in options.keys() - _KEYS:
        _warn_if_meant_for_us(str(key))
    number, board, position = map(options.get, _KEYS)
    number = None if number is None else check_board_number(number, "board_number")
    if position is None:
        return Start(number, None if board is None else board_bits(rules, board), None)
    check_playable(position)
    if position.rules != rules:
        raise ValueError(
            f"the position has other rules ({position.rules.name}, {position.rules.fingerprint}) "
            f"than this environment ({rules.name}, {rules.fingerprint})"
        )
    return Start(number, position.bits, position)


def each_games_options(options: Any, games: int) -> list[Options] | None:
    """A list of options, or options that list positions, as one set for each game. None if all share them."""
    if isinstance(options, Mapping) and isinstance(options.get("position"), list | tuple):
        options = [{**options, "position": position} for position in options["position"]]
    if not isinstance(options, list | tuple):
        return None
    if len(options) != games:
        raise ValueError(f"got {len(options)} sets of options for {games} games")
    return list(options)


def _warn_if_meant_for_us(key: str) -> None:
    """Other keys pass in silence, since wrappers have options of their own."""
    word = key.strip().lower()[:40]
    nearest = difflib.get_close_matches(word, _KEYS, n=1, cutoff=0.7)
    if remedy := _MISPLACED.get(word) or (nearest and f"did you mean {nearest[0]!r}?"):
        warnings.warn(f"reset ignores the option {shown(key)}; {remedy}", stacklevel=2)
