"""Reading saved reports back, and making sure that several can be compared."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from blockenv.evaluation.comparison import why_incomparable
from blockenv.evaluation.reports.writing import FORMAT
from blockenv.evaluation.result import ENDS, WORST_KEPT, GameResult, LastPosition, Result
from blockenv.evaluation.reviews.record import as_whole, check_format, without_fences
from blockenv.formats.checking import shown, whole_number
from blockenv.formats.files import parse_json, read_text
from blockenv.rules import PRESETS, load_rules

LARGEST_REPORT = 64 * 2**20

_SHORTEST_GAME = len('{"board_number":1,"score":0,"moves":0,"end":"cap"},')
_MOST_GAMES = LARGEST_REPORT // _SHORTEST_GAME
_EMBEDDED = re.compile(r'<script type="application/json" id="report">([^<]*)</script>')
_LARGEST_NUMBER = 2**53 - 1


def read_report(path: str | os.PathLike[str]) -> list[Result]:
    """The results in a JSON or HTML report. Every figure is worked out again from the games."""
    text = without_fences(read_text(path, limit=LARGEST_REPORT, what="report"))
    try:
        if page := _EMBEDDED.search(text):
            text = page[1]
        elif not text.lstrip().startswith(("{", "[")):
            raise ValueError("it is no JSON or HTML report; write one with `benchmark --out FILE.json`")
        # Parsed, a value of two characters takes thirty times as many bytes.
        if text.count("[") + text.count("{") > _MOST_GAMES or text.count(",") > 4 * _MOST_GAMES:
            raise ValueError("it holds more values than any report; check that it is the right file")
        report = _object(parse_json(text, what="report"), "the report")
        check_format(report, FORMAT, "report")
        if "survival" in report:
            raise ValueError("it measures survival, and has no games to pair; run without --survival")
        return [_result(_object(each, "a result")) for each in _list(report, "results")]
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def read_comparable(paths: Sequence[str | os.PathLike[str]]) -> list[Result]:
    """The results of several reports, which must agree in rules, par, boards and caps. Each gets a name."""
    reports = [read_report(path) for path in paths]
    found = [(path, result) for path, results in zip(paths, reports, strict=True) for result in results]
    shared = {_task(result) for result in reports[0]}
    for path, results in zip(paths, reports, strict=True):
        for result in results:
            # Each result is held against the first for its game, and each report needs a game of the first's.
            stranger = shared.isdisjoint(map(_task, results))
            where, first = next(each for each in found if stranger or _task(each[1]) == _task(result))
            if obstacle := why_incomparable(first, result) or _other_par(first, result):
                raise ValueError(f"cannot compare {os.fspath(where)} with {os.fspath(path)}: {obstacle}")
    names = [(_task(result), result.label) for _, result in found]
    if len({task for task, _ in names}) == len(names):
        raise ValueError("there is only one agent for each game; give another report to compare with")
    return [
        dataclasses.replace(result, agent=f"{result.agent} in {path}") if names.count(name) > 1 else result
        for name, (path, result) in zip(names, found, strict=True)
    ]


def _task(result: Result) -> tuple[str, int | None]:
    return result.rules_hash, result.par


def _other_par(first: Result, second: Result) -> str | None:
    if first.par == second.par:
        return None
    return f"the pars differ ({first.par} and {second.par}); run both with the same --game"


def _result(data: Mapping[str, Any]) -> Result:
    game = _text(data, "game")
    games = tuple(_game(_object(each, "a game")) for each in _list(data, "games"))
    if len({each.board_number for each in games}) < len(games):
        raise ValueError("a result has two games on one board")
    known_rules = game in PRESETS and data.get("rules_hash") is None
    texts = {
        key: _text(data, key)
        for key in ("weights_hash", "effort", "first_illegal")
        if data.get(key) is not None
    }
    par, avoidable = (
        None if data.get(key) is None else _number(data, key) for key in ("par", "avoidable_deaths")
    )
    worst = _list(data, "worst") if data.get("worst") else []
    return Result(
        game=game,
        agent=_text(data, "agent"),
        par=par,
        max_moves=_number(data, "max_moves"),
        games=games,
        avoidable_deaths=avoidable,
        first_illegal=texts.get("first_illegal"),
        worst=tuple(_last_position(_object(each, "a worst game")) for each in worst[:WORST_KEPT]),
        complete=data.get("complete") is not False,
        rules_hash=load_rules(game).fingerprint if known_rules else _text(data, "rules_hash"),
        weights_hash=texts.get("weights_hash"),
        effort=texts.get("effort"),
        version=_text(data, "version") if "version" in data else "unknown",
    )


def _game(data: Mapping[str, Any]) -> GameResult:
    if data.get("end") not in ENDS:
        raise ValueError(f"a game's end must be one of {', '.join(ENDS)}, not {shown(data.get('end'))}")
    return GameResult(
        _number(data, "board_number"), _number(data, "score"), _number(data, "moves"), data["end"]
    )


def _last_position(data: Mapping[str, Any]) -> LastPosition:
    board, tray = _list(data, "board"), _list(data, "tray")
    pictures = ["/".join(map(str, board)), *(each for each in tray if each is not None)]
    if len(tray) != 3 or not all(
        isinstance(each, str) and re.fullmatch(r"[#./]{1,140}", each) for each in pictures
    ):
        raise ValueError("a worst game's board and tray must be pictures of # and .")
    return LastPosition(_number(data, "board_number"), _number(data, "score"), tuple(board), tuple(tray))


def _object(value: object, what: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{what} must be a JSON object, not {shown(value)}")
    return value


def _list(data: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(value := data.get(key), list) or not value:
        raise ValueError(f"{key!r} must be a list with something in it, not {shown(value)}")
    return value


def _text(data: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := data.get(key), str):
        raise ValueError(f"{key!r} must be text, not {shown(value)}")
    return value


def _number(data: Mapping[str, Any], key: str) -> int:
    value = data.get(key)
    if type(value) is int and 0 <= value <= _LARGEST_NUMBER:
        return value
    return whole_number(repr(key), as_whole(value), 0, _LARGEST_NUMBER)
