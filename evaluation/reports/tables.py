"""Results as tables of text, which the terminal, the HTML page and the docs each draw their own way."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from blockenv.evaluation.boards import describe_boards
from blockenv.evaluation.comparison import against_the_first
from blockenv.evaluation.result import Result, label, printable
from blockenv.evaluation.statistics import FEWEST_GAMES, Estimate
from blockenv.evaluation.survival import Survival
from blockenv.rules import PRESETS, load_rules

Measured = TypeVar("Measured", Result, Survival)

_NOTHING = "-"


class Cell(NamedTuple):
    """A figure, and its 95% interval if it has one."""

    text: str
    interval: str = ""


class Table(NamedTuple):
    """Rows of cells under headings. The first column names the row."""

    headings: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


class Section(NamedTuple):
    """All that is said about one game."""

    title: str
    tables: list[Table]
    notes: list[str]


_SCORES = ("agent", "at par", "mean", "median", "interquartile mean")
_ENDS = ("agent", "moves", "deaths", "avoidable", "at cap", "illegal", "moves per death")
_SURVIVAL = ("agent", "moves", "deaths", "moves per death", "points per move", "CPU ms per tray")
_PUBLISHED = tuple(map(Cell, ("published", "92/200", "727", "571.5", _NOTHING)))


def by_game(results: Sequence[Measured]) -> list[list[Measured]]:
    """The results that have anything to show, in one group for each set of rules and its par."""
    groups: dict[object, list[Measured]] = {}
    for result in results:
        if result.moves or result.illegal:
            variant = result.par if isinstance(result, Result) else result.game
            groups.setdefault((result.rules_hash, variant), []).append(result)
    return list(groups.values())


def benchmark_section(results: Sequence[Result]) -> Section:
    """The tables and verdicts for one game's results."""
    first = results[0]
    boards = describe_boards([game.board_number for game in first.games])
    par = "no par" if first.par is None else f"par {first.par:,}"
    scores = Table(_SCORES, [_score_row(result) for result in results])
    notes = [str(comparison) for comparison in against_the_first(results)]
    if len(first.games) < FEWEST_GAMES:
        notes = [f"Too few boards to rank agents or to bound a mean: that takes {FEWEST_GAMES} or more."]
    if (first.rules_hash, first.par) == (load_rules("puzzle").fingerprint, load_rules("puzzle").par):
        scores.rows.append(_PUBLISHED)
        notes.append("published: Block Puzzle's original hint, on 200 boards of its own.")
    for result in results:
        if not result.complete:
            notes.append(f"{result.label} was stopped early; games counted: {len(result.games):,}.")
        notes += _illegal_note(result.label, result.illegal)
    title = f"{_title(first)}: {boards}, {par}, at most {first.max_moves:,} moves a game"
    return Section(title, [scores, Table(_ENDS, [_end_row(result) for result in results])], notes)


def survival_section(counts: Sequence[Survival]) -> Section:
    """The table for one game's measurements of survival."""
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
        notes += _illegal_note(name, count.illegal)
    boards = f"{counts[0].first_board}-{max(count.last_board for count in counts)}"
    return Section(f"{_title(counts[0])}: long games within boards {boards}", [Table(_SURVIVAL, rows)], notes)


def _title(result: Result | Survival) -> str:
    if result.game in PRESETS and load_rules(result.game).fingerprint == result.rules_hash:
        return f"{load_rules(result.game).title} ({result.game})"
    return printable(result.game)


def _score_row(result: Result) -> tuple[Cell, ...]:
    estimates, at_par = result.estimates, Cell(_NOTHING)
    if "reached_par" in estimates:
        at_par = Cell(f"{result.reached_par:,}/{len(result.games):,}", _interval(estimates["reached_par"]))
    scores = (estimates[key] for key in ("mean", "median", "interquartile_mean"))
    return Cell(result.label), at_par, *(Cell(f"{each.value:,.1f}", _interval(each)) for each in scores)


def _end_row(result: Result) -> tuple[Cell, ...]:
    known = result.deaths and result.avoidable_deaths is not None
    avoidable = f"{(result.avoidable_deaths or 0) / result.deaths:.0%}" if known else _NOTHING
    counts = f"{result.moves:,}", f"{result.deaths:,}", avoidable, f"{result.capped:,}", f"{result.illegal:,}"
    return Cell(result.label), *map(Cell, counts), _moves_per_death(result.moves_per_death)


def _moves_per_death(estimate: Estimate) -> Cell:
    if math.isinf(estimate.value):
        return Cell(f"over {math.floor(estimate.low):,}", "nobody died")
    digits = 1 if estimate.value < 100 else 0
    return Cell(f"{estimate.value:,.{digits}f}", _interval(estimate, digits))


def _interval(estimate: Estimate, digits: int = 0) -> str:
    """Nothing that we estimate for a table can be negative, though a t interval on few games can."""
    if not math.isfinite(estimate.high):
        return ""
    return f"{max(estimate.low, 0):,.{digits}f}-{estimate.high:,.{digits}f}"


def _illegal_note(name: str, games: int) -> list[str]:
    text = f"{name} ended {games:,} game{'s' * (games > 1)} with an illegal move."
    return [f"{text} That is not counted as a death, which flatters its moves per death."] if games else []
