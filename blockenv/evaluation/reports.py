"""Reports: results saved as JSON, CSV or an HTML page."""

import contextlib
import csv
import dataclasses
import io
import json
import os
import re
import signal
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from blockenv.evaluation.comparison import against_the_first, why_incomparable
from blockenv.evaluation.record import as_whole, check_format, without_fences
from blockenv.evaluation.result import ENDS, WORST_KEPT, GameResult, LastPosition, Result
from blockenv.evaluation.survival import Survival
from blockenv.evaluation.tables import by_game
from blockenv.files import parse_json, read_text, write_atomically
from blockenv.progress import StopRequest
from blockenv.rules import PRESETS, load_rules
from blockenv.validation import printable, shown, whole_number

FORMAT = 1
SUFFIXES = (".json", ".csv", ".html")

_CSV_KEYS = ("game", "agent", "effort", "par", "max_moves")
_CSV_SOURCES = ("version", "rules_hash", "weights_hash")


def report_json(results: Sequence[Result]) -> str:
    """Results as `benchmark --json` prints them."""
    comparisons = [each.to_dict() for group in by_game(results) for each in against_the_first(group)]
    report = {"format": FORMAT, "results": [each.to_dict() for each in results], "comparisons": comparisons}
    return json.dumps(report, allow_nan=False) + "\n"


def survival_json(counts: Sequence[Survival]) -> str:
    """Measurements as `benchmark --survival --json` prints them."""
    return json.dumps({"format": FORMAT, "survival": [count.to_dict() for count in counts]}, indent=1) + "\n"


def write_report(results: Sequence[Result], path: str | os.PathLike[str]) -> None:
    """Save results, in the form that the file's suffix names: .json, .csv or .html."""
    save_report(results, check_destination(path, SUFFIXES))


def save_report(results: Sequence[Result], path: Path) -> None:
    """As `write_report`, for a destination that has been checked."""
    results, suffix = [result for result in results if result.games], path.suffix.lower()
    if suffix == ".html":
        from blockenv.evaluation.report_page import report_page

        write_atomically(path, report_page(results, report_json(results)))
    else:
        write_atomically(path, _report_csv(results) if suffix == ".csv" else report_json(results))


def save_survival(counts: Sequence[Survival], path: Path) -> None:
    """Save measurements of survival as JSON."""
    write_atomically(path, survival_json(counts))


def _report_csv(results: Sequence[Result]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CSV_KEYS, *GameResult._fields, *_CSV_SOURCES, "format"])
    for result in results:
        run, sources = ([_inert(getattr(result, key)) for key in keys] for keys in (_CSV_KEYS, _CSV_SOURCES))
        writer.writerows([*run, *game, *sources, FORMAT] for game in result.games)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, also after a `;` that it may split at."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", printable(value))  # noqa: RUF001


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


SECONDS_BETWEEN_SAVES = 30
_PLAYING_PER_SAVING = 10
"""A report of millions of games takes a while to write. This ratio keeps that from slowing the run."""


class ReportFiles:
    """The files that a run's results go to.

    A file that exists is replaced only by a finished run. Until then, `report.partial.json` stands in for
    `report.json`.
    """

    def __init__(
        self, paths: Sequence[Path], suffixes: Sequence[str], write: Callable[[Sequence[Any], Path], None]
    ) -> None:
        self._write = write
        self._stand_ins = {
            path: path.with_suffix(f".partial{path.suffix}") if path.exists() else path
            for path in (check_destination(each, suffixes) for each in paths)
        }
        self._written: set[Path] = set()
        self._due = 0.0

    @property
    def set_aside(self) -> list[Path]:
        """The stand-ins that hold results."""
        return sorted(self._written - self._stand_ins.keys())

    @property
    def due(self) -> bool:
        """Whether it is time for `keep`."""
        return bool(self._stand_ins) and time.monotonic() >= self._due

    def keep(self, results: Sequence[Any]) -> None:
        """Save the results so far. A failure is left for the last save to report, if it lasts."""
        started = time.monotonic()
        with StopRequest() as request:  # Ctrl-C inside an import could spoil the last save too.
            self.save(results, finished=False)
        now = time.monotonic()
        self._due = now + max(SECONDS_BETWEEN_SAVES, _PLAYING_PER_SAVING * (now - started))
        if request.signal:
            signal.raise_signal(request.signal)

    def save(self, results: Sequence[Any], *, finished: bool) -> list[str]:
        """Write every file that can be written. Gives a sentence for each that cannot."""
        failures = []
        for path, stand_in in self._stand_ins.items() if results else ():
            target = path if finished else stand_in
            try:
                self._write(results, target)
            except OSError as error:
                failures.append(f"cannot write {target}: {error.strerror}")
                continue
            self._written.add(target)
            if stand_in in self._written - {target}:
                self._written.remove(stand_in)
                with contextlib.suppress(OSError):
                    stand_in.unlink()
        return failures


def check_destination(path: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """Find out before a long run that its result could not be saved.

    Gives the absolute path, which stays right when an agent changes the working folder.
    """
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
    try:
        if path.is_dir():
            raise ValueError(f"cannot write {path}: it is a folder")
        if path.is_file() or not path.exists():  # A pipe or a device needs no file beside it.
            tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        remedy = "name a file in a folder that exists and can be written to"
        raise ValueError(f"cannot write {path}: {error.strerror}; {remedy}") from None
    return path.absolute()
