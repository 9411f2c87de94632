"""Reports: saving results in each form, also while a run goes on, and reading them back."""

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
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from blockenv.engine.records import MOST_PIECES
from blockenv.evaluation import statistics, tables
from blockenv.evaluation.comparison import across_games, change, compare_with_first, pool, summarise
from blockenv.evaluation.player import split_label
from blockenv.evaluation.records import convert_stored, without_fences
from blockenv.evaluation.results import (
    WORST_KEPT,
    GameResult,
    LastPosition,
    Result,
    by_game,
    why_incomparable,
)
from blockenv.evaluation.survival import Survival, pool_counts
from blockenv.files import parse_json, read_text, write_atomically
from blockenv.progress import StopRequest
from blockenv.validation import printable

FORMAT = 1
_DATA_SUFFIXES = (".json", ".csv")
SUFFIXES = (*_DATA_SUFFIXES, ".html", ".md", ".tex", ".svg", ".pdf", ".png")
LARGEST_REPORT = 64 * 2**20
SECONDS_BETWEEN_SAVES = 30

_CSV_KEYS = ("game", "agent", "effort", "par", "max_moves")
_CSV_SOURCES = ("version", "rules_hash", "weights_hash")
_CSV_EXTRAS = ("label", "starts_hash")
_MAX_GAMES = LARGEST_REPORT // len('{"board_number":1,"score":0,"moves":0,"end":"cap"},')
_EMBEDDED = re.compile(r'<script type="application/json" id="report">([^<]*)</script>')

_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
_Picture = Annotated[str, msgspec.Meta(pattern=r"^[#./]+$", max_length=40)]
_Counts = Annotated[dict[_Picture, _Count], msgspec.Meta(max_length=MOST_PIECES)]


class _StoredGame(msgspec.Struct):
    board_number: _Count
    score: _Count
    moves: _Count
    end: Literal["dead", "cap", "illegal"]


class _StoredPosition(msgspec.Struct):
    board_number: _Count
    score: _Count
    board: Annotated[tuple[_Picture, ...], msgspec.Meta(min_length=1, max_length=16)]
    tray: Annotated[tuple[_Picture | None, ...], msgspec.Meta(max_length=16)]


class _StoredResult(msgspec.Struct):
    """The keys of a result that are read. Its other figures are worked out again from the games."""

    game: str
    agent: str
    max_moves: _Count
    rules_hash: str
    games: Annotated[list[_StoredGame], msgspec.Meta(min_length=1)]
    worst: Annotated[tuple[_StoredPosition, ...], msgspec.Meta(max_length=WORST_KEPT)] = ()
    par: _Count | None = None
    avoidable_deaths: _Count | None = None
    first_illegal: str | None = None
    complete: bool = True
    weights_hash: str | None = None
    effort: str | None = None
    version: str = "unknown"
    label: str | None = None
    starts_hash: str | None = None
    last_pieces: _Counts = {}
    piece_weights: _Counts = {}


class _StoredReport(msgspec.Struct):
    results: Annotated[list[_StoredResult], msgspec.Meta(min_length=1)]


def report_json(results: Sequence[Result]) -> str:
    """Return results as `benchmark --json` prints them."""
    games = [pool(group) for group in by_game(results)]
    report = {
        "format": FORMAT,
        "results": [each.to_dict() for each in results],
        "comparisons": [each.to_dict() for methods in games for each in compare_with_first(methods)],
        "methods": [each.to_dict() for methods in games for each in methods if each.first.label],
        "summary": [each.to_dict() for each in summarise(results)],
        "changes": [
            {"agent": name, "from": first.first.game, "to": other.first.game}
            | {field: change(first, other, field).to_dict() for field in ("moves", "score")}
            for name, (first, *others) in across_games(results).items()
            for other in others
        ],
    }
    return json.dumps(report, allow_nan=False) + "\n"


def survival_json(counts: Sequence[Survival]) -> str:
    """Return counts as `benchmark --survival --json` prints them."""
    methods = []
    for runs in (runs for group in by_game(counts) for runs in pool_counts(group) if runs[0].label):
        pooled = statistics.moves_per_death_of_runs([run.moves for run in runs], [run.deaths for run in runs])
        about = {"game": runs[0].game, "label": runs[0].label, "runs": len(runs)}
        methods.append(about | {"moves_per_death": pooled.to_dict()})
    report = {"format": FORMAT, "survival": [count.to_dict() for count in counts], "methods": methods}
    return json.dumps(report, indent=1) + "\n"


def write_report(results: Sequence[Result], path: str | os.PathLike[str]) -> None:
    """Save results in the form that the suffix names: .json, .csv, .html, .md, .tex, .svg, .pdf or .png."""
    save_report(results, check_destination(path, SUFFIXES))


def save_report(results: Sequence[Result], path: Path) -> None:
    """Do what `write_report` does, for a destination that has been checked."""
    write_atomically(path, _report_as([result for result in results if result.games], path.suffix.lower()))


def _report_as(results: Sequence[Result], suffix: str) -> str | bytes:
    if suffix in _DATA_SUFFIXES:
        return _report_csv(results) if suffix == ".csv" else report_json(results)
    from blockenv.evaluation import documents, figures  # They import jinja2 and matplotlib, which is slow.

    if suffix == ".html":
        return documents.html(results, report_json(results))
    if not results:
        raise ValueError("no game was finished, so there is no table or figure to save")
    if suffix == ".md":
        return documents.markdown(tables.paper_sections(results, wide=True))
    if suffix == ".tex":
        return documents.latex(tables.paper_sections(results, wide=False))
    return figures.Figures(results).for_paper(suffix[1:])


def save_survival(counts: Sequence[Survival], path: Path) -> None:
    """Save measurements of survival as JSON."""
    write_atomically(path, survival_json(counts))


def _report_csv(results: Sequence[Result]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CSV_KEYS, *GameResult._fields, *_CSV_SOURCES, "format", *_CSV_EXTRAS])
    for result in results:
        run, sources, extras = (
            [_spreadsheet_text(getattr(result, key)) for key in keys]
            for keys in (_CSV_KEYS, _CSV_SOURCES, _CSV_EXTRAS)
        )
        writer.writerows([*run, *game, *sources, FORMAT, *extras] for game in result.games)
    return text.getvalue()


def _spreadsheet_text(value: object) -> object:
    """Put `'` before text that a spreadsheet would run as a formula, also after a `;` that splits a cell."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", printable(value))  # noqa: RUF001


def read_report(path: str | os.PathLike[str]) -> list[Result]:
    """Return the results in a JSON or HTML report of up to 64 MB, which is about 900,000 games."""
    text = without_fences(read_text(path, limit=LARGEST_REPORT, what="report"))
    try:
        if page := _EMBEDDED.search(text):
            text = page[1]
        elif not text.lstrip().startswith(("{", "[")):
            raise ValueError("it is no JSON or HTML report; write one with `benchmark --out FILE.json`")
        # Millions of tiny values would take thirty times the file's size in memory.
        if text.count("[") + text.count("{") > _MAX_GAMES or text.count(",") > 4 * _MAX_GAMES:
            raise ValueError("it holds more values than any report; check that it is the right file")
        report = parse_json(text, what="report")
        if isinstance(report, dict) and "survival" in report:
            raise ValueError("it measures survival, and has no games to pair; run without --survival")
        return [_result(each) for each in convert_stored(report, _StoredReport, FORMAT, "report").results]
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def _result(stored: _StoredResult) -> Result:
    if len({game.board_number for game in stored.games}) < len(stored.games):
        raise ValueError("a result has two games on one board")
    fields = msgspec.structs.asdict(stored)
    fields["games"] = tuple(GameResult(*msgspec.structs.astuple(each)) for each in stored.games)
    fields["worst"] = tuple(LastPosition(*msgspec.structs.astuple(each)) for each in stored.worst)
    return Result(**fields)


def read_comparable(sources: Sequence[str]) -> list[Result]:
    """Return the results of several reports, which must agree in rules, par, board numbers and cap.

    A source is a path or `LABEL=PATH`. Agents with the same name and no label are told apart by their files.
    """
    labels, paths = zip(*map(split_label, sources), strict=True)
    reports = list(map(_read_labelled, labels, paths))
    found = [(path, result) for path, results in zip(paths, reports, strict=True) for result in results]
    first_tasks = {result.task for result in reports[0]}
    for path, results in zip(paths, reports, strict=True):
        # A report that shares no game with the first is checked against it, to say how they differ.
        unrelated = first_tasks.isdisjoint(result.task for result in results)
        for result in results:
            where, first = next(each for each in found if unrelated or each[1].task == result.task)
            obstacle = why_incomparable(first, result)
            if not obstacle and first.par != result.par:
                obstacle = f"the pars differ ({first.par} and {result.par}); run both with the same --game"
            if obstacle:
                raise ValueError(f"cannot compare {where} with {path}: {obstacle}")
    names = [(result.task, result.name) for _, result in found]
    if len({task for task, _ in names}) == len(names):
        raise ValueError("there is only one agent for each game; give another report to compare with")
    return [
        dataclasses.replace(result, agent=f"{result.agent} in {path}")
        if names.count(name) > 1 and not result.label
        else result
        for name, (path, result) in zip(names, found, strict=True)
    ]


def _read_labelled(label: str | None, path: str) -> list[Result]:
    results = read_report(path)
    if label is None:
        return results
    if any(len(pool(group)) > 1 for group in by_game(results)):
        raise ValueError(f"{path} holds several agents, so it cannot take the one label {label}")
    return [dataclasses.replace(result, label=label) for result in results]


class ReportFiles:
    """The files that a run's results go to.

    Only a finished run replaces a file that exists. Until then, `NAME.partial.json` is written beside it.
    """

    def __init__(
        self, paths: Sequence[Path], suffixes: Sequence[str], write: Callable[[Sequence[Any], Path], None]
    ) -> None:
        self._write = write
        self._drafts = {
            path: path.with_suffix(f".partial{path.suffix}") if path.exists() else path
            for path in (check_destination(each, suffixes) for each in paths)
        }
        self._written: set[Path] = set()
        self._due = 0.0

    @property
    def partial_files(self) -> list[Path]:
        """The files that were written beside existing ones."""
        return sorted(self._written - self._drafts.keys())

    @property
    def due(self) -> bool:
        """Whether it is time for `autosave`."""
        return bool(self._drafts) and time.monotonic() >= self._due

    def autosave(self, results: Sequence[Any]) -> None:
        """Save the results so far: as data now, and in the slower forms if that is due.

        A failure is left for the last save to report, if it lasts.
        """
        started, due = time.monotonic(), self.due
        with StopRequest() as request:  # Ctrl-C inside an import could spoil the last save too.
            self.save(results, finished=False, only_data=not due)
        now = time.monotonic()
        # Millions of games take a while to write, so saving gets at most a tenth of the time.
        if due:
            self._due = now + max(SECONDS_BETWEEN_SAVES, 10 * (now - started))
        if request.signal:
            signal.raise_signal(request.signal)

    def save(self, results: Sequence[Any], *, finished: bool, only_data: bool = False) -> list[str]:
        """Write every file that can be written. Return a message for each that cannot."""
        failures = []
        for path, draft in self._drafts.items() if results else ():
            if only_data and path.suffix.lower() not in _DATA_SUFFIXES:
                continue
            target = path if finished else draft
            try:
                self._write(results, target)
            except OSError as error:
                failures.append(f"cannot write {target}: {error.strerror}")
                continue
            self._written.add(target)
            if draft in self._written - {target}:
                self._written.remove(draft)
                with contextlib.suppress(OSError):
                    draft.unlink()
        return failures


def check_destination(path: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """Raise a ValueError now, before a long run, if its result could not be saved at `path`.

    Return the absolute path, which stays right if an agent changes the working folder.
    """
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        choices = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise ValueError(f"cannot write {path}: its name must end in {choices}")
    try:
        if path.is_dir():
            raise ValueError(f"cannot write {path}: it is a folder")
        if path.is_file() or not path.exists():  # A pipe or a device needs no file beside it.
            tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        remedy = "name a file in a folder that exists and can be written to"
        raise ValueError(f"cannot write {path}: {error.strerror}; {remedy}") from None
    return path.absolute()
