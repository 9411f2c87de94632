"""Results as tables of text, for the terminal and the HTML report to draw."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from blockenv.evaluation.results import Result, compare_with_first, describe_boards, label
from blockenv.evaluation.statistics import FEWEST_GAMES, Estimate
from blockenv.evaluation.survival import Survival
from blockenv.rules import PRESETS, load_rules
from blockenv.validation import printable

Measured = TypeVar("Measured", Result, Survival)

ON_RANGES = "Ranges are 95% intervals."

_NOTHING = "-"


class Cell(NamedTuple):
    """A figure, with its 95% interval or the count that it rests on."""

    text: str
    interval: str = ""


class Table(NamedTuple):
    """Rows of cells under headings. The first column names the row."""

    headings: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


class Section(NamedTuple):
    """The tables and notes for one game."""

    title: str
    tables: list[Table]
    notes: list[str]


_SUMMARY = ("agent", "boards at par", "mean score", "moves per death")
_SCORES = ("agent", "at par", "mean", "median", "interquartile mean")
_ENDS = ("agent", "moves", "deaths", "avoidable", "at cap", "illegal", "moves per death")
_SURVIVAL = ("agent", "moves", "deaths", "moves per death", "points per move", "CPU ms per tray")
_PUBLISHED = tuple(map(Cell, ("published", "92/200", "727", "571.5", _NOTHING)))


def has_figures(result: Result | Survival) -> bool:
    """Return whether anything was counted. A game may end without a move."""
    return bool(result.moves or result.illegal or result.deaths)


def by_game(results: Sequence[Measured]) -> list[list[Measured]]:
    """Return the results that have anything to show, in one group for each task."""
    groups: dict[object, list[Measured]] = {}
    for result in filter(has_figures, results):
        groups.setdefault(result.task, []).append(result)
    return list(groups.values())


def summary_section(results: Sequence[Result], verdicts: bool = False) -> Section:
    """Return the short table for one game's results, with or without saying which agents differ."""
    rows: list[tuple[Cell, ...]] = [
        (Cell(each.label), Cell(_at_par(each)), Cell(f"{each.mean:,.0f}"), _brief_moves_per_death(each))
        for each in results
    ]
    notes = _verdicts(results) if verdicts else []
    return Section(_benchmark_title(results[0]), [Table(_SUMMARY, rows)], notes + _warnings(results))


def benchmark_section(results: Sequence[Result]) -> Section:
    """Return every figure and verdict for one game's results."""
    first, puzzle = results[0], load_rules("puzzle")
    scores = Table(_SCORES, [_score_row(result) for result in results])
    notes = _verdicts(results)
    if first.task == (puzzle.fingerprint, puzzle.par):
        scores.rows.append(_PUBLISHED)
        notes.append("published: Block Puzzle's original hint, on 200 boards of its own.")
    ends = Table(_ENDS, [_end_row(result) for result in results])
    return Section(_benchmark_title(first), [scores, ends], notes + _warnings(results))


def _verdicts(results: Sequence[Result]) -> list[str]:
    """Return a sentence on the first agent against each other one, if there are enough games to tell."""
    return [str(each) for each in compare_with_first(results) if len(results[0].games) >= FEWEST_GAMES]


def survival_section(counts: Sequence[Survival]) -> Section:
    """Return the table for one game's measurements of survival."""
    rows, notes = [], []
    for count in counts:
        name = label(count.agent, count.effort)
        rows.append(
            (
                *map(Cell, (name, f"{count.moves:,}", f"{count.deaths:,}")),
                _moves_per_death(count.moves_per_death),
                *map(Cell, (f"{count.points_per_move:.2f}", f"{1000 * count.seconds_per_tray:.3f}")),
            )
        )
        if count.stopped_by in ("interruption", "error"):
            notes.append(f"{name} was stopped early; every move counted until then is kept.")
        notes += _illegal_note(name, count)
    boards = f"{counts[0].first_board}-{max(count.last_board for count in counts)}"
    return Section(f"{_title(counts[0])}: long games within boards {boards}", [Table(_SURVIVAL, rows)], notes)


def _title(result: Result | Survival) -> str:
    if result.game in PRESETS and load_rules(result.game).fingerprint == result.rules_hash:
        return f"{load_rules(result.game).title} ({result.game})"
    return printable(result.game)


def _benchmark_title(result: Result) -> str:
    boards = describe_boards(result.games)
    par = "no par" if result.par is None else f"par {result.par:,}"
    return f"{_title(result)}: {boards}, {par}, at most {result.max_moves:,} moves a game"


def _warnings(results: Sequence[Result]) -> list[str]:
    notes = []
    if len(results[0].games) < FEWEST_GAMES:
        notes.append(f"Too few boards to rank agents or to trust a mean: play {FEWEST_GAMES} or more.")
    for result in results:
        if not result.complete:
            notes.append(f"{result.label} was stopped early; games counted: {len(result.games):,}.")
        notes += _illegal_note(result.label, result)
    return notes


def _at_par(result: Result) -> str:
    return _NOTHING if result.par is None else f"{result.reached_par:,}/{len(result.games):,}"


def _score_row(result: Result) -> tuple[Cell, ...]:
    estimates = result.estimates
    at_par = Cell(_at_par(result), "" if result.par is None else _interval(estimates["reached_par"]))
    scores = (estimates[key] for key in ("mean", "median", "interquartile_mean"))
    return Cell(result.label), at_par, *(Cell(f"{each.value:,.1f}", _interval(each)) for each in scores)


def _end_row(result: Result) -> tuple[Cell, ...]:
    known = result.deaths and result.avoidable_deaths is not None
    avoidable = f"{(result.avoidable_deaths or 0) / result.deaths:.0%}" if known else _NOTHING
    counts = f"{result.moves:,}", f"{result.deaths:,}", avoidable, f"{result.capped:,}", f"{result.illegal:,}"
    return Cell(result.label), *map(Cell, counts), _moves_per_death(result.moves_per_death)


def _brief_moves_per_death(result: Result) -> Cell:
    cell, deaths = _moves_per_death(result.moves_per_death), result.deaths
    return Cell(cell.text, f"{deaths:,} death{'s' * (deaths > 1)}") if deaths else cell


def _moves_per_death(estimate: Estimate) -> Cell:
    if math.isinf(estimate.value):
        return Cell(f"over {math.floor(estimate.low):,}", "nobody died")
    digits = 1 if estimate.value < 100 else 0
    return Cell(f"{estimate.value:,.{digits}f}", _interval(estimate, digits))


def _interval(estimate: Estimate, digits: int = 0) -> str:
    """Return an interval as text, cut off at 0: no figure can be negative, though a t interval's end can."""
    if not math.isfinite(estimate.high):
        return ""
    return f"{max(estimate.low, 0):,.{digits}f}-{estimate.high:,.{digits}f}"


def _illegal_note(name: str, result: Result | Survival) -> list[str]:
    games = f"{result.illegal:,} game{'s' * (result.illegal > 1)}"
    count = f"{name} ended {games} with an illegal move, which is not counted as a death."
    first = [printable(f"The first was on {result.first_illegal}.")] if result.first_illegal else []
    return [count, *first] if result.illegal else []
