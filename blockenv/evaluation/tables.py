"""Results as tables of text, for the terminal and the saved documents to draw."""

import collections
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from blockenv.evaluation import statistics
from blockenv.evaluation.comparison import Method, across_games, change, compare_with_first, pool, summarise
from blockenv.evaluation.results import Result, Task, by_game, describe_boards, display_name
from blockenv.evaluation.statistics import FEWEST_GAMES, Estimate
from blockenv.evaluation.survival import Survival, pool_counts
from blockenv.rules import PRESETS, load_rules
from blockenv.validation import printable

ON_RANGES = "Ranges are 95% intervals."

_NOTHING = "-"
_PIECES_SHOWN = 5


class Cell(NamedTuple):
    """A figure, with its 95% interval or the count that it rests on."""

    text: str
    interval: str = ""

    @property
    def has_range(self) -> bool:
        """Whether what follows the figure is an interval."""
        return "-" in self.interval or " to " in self.interval

    @property
    def with_interval(self) -> str:
        """Both as one piece of text."""
        return f"{self.text} ({self.interval})" if self.interval else self.text


class Table(NamedTuple):
    """Rows of cells under headings. The first `labels` columns name the row, and the rest hold figures."""

    headings: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    labels: int = 1


class Section(NamedTuple):
    """Tables and notes under a title."""

    title: str
    tables: list[Table]
    notes: list[str]


class PieceShares(NamedTuple):
    """A piece's share of the deals, and of the pieces left in the lost games of each method that lost any."""

    picture: str
    deals: float
    losses: dict[str, float]


_BRIEF = ("boards at par", "mean score", "moves per death")
_SCORES = ("agent", "at par", "mean", "median", "interquartile mean")
_ENDS = ("agent", "moves", "deaths", "avoidable", "at cap", "illegal", "moves per death")
_RUNS = ("method", "run", "at par", "mean", "moves per death")
_SIDE_BY_SIDE = ("agent", "game", "at par", "mean moves", "change", "mean score", "change")
_SURVIVAL = ("agent", "moves", "deaths", "moves per death", "points per move", "CPU ms per tray")
_PUBLISHED = tuple(map(Cell, ("published", "92/200", "727", "571.5", _NOTHING)))


def terminal_sections(results: Sequence[Result], *, details: bool, verdicts: bool) -> list[Section]:
    """Return what a command prints. Labelled agents get intervals and verdicts without being asked."""
    names, labelled = game_names(results), any(result.label for result in results)
    sections: list[Section | None] = [
        full_section(methods, names) if details else _brief_section(methods, names, labelled, verdicts)
        for methods in map(pool, by_game(results))
    ]
    sections.append(summary_section(results))
    if details or _compares_own_rules(results):
        sections += side_by_side_section(results), pieces_section(results)
    return [section for section in sections if section]


def paper_sections(results: Sequence[Result], wide: bool) -> list[Section]:
    """Return the short tables with intervals and verdicts, and if `wide` one that would overflow a page."""
    names = game_names(results)
    sections = [_brief_section(methods, names, True, True) for methods in map(pool, by_game(results))]
    side_by_side = side_by_side_section(results) if wide and _compares_own_rules(results) else None
    return [section for section in (*sections, summary_section(results), side_by_side) if section]


def game_names(results: Sequence[Result]) -> dict[Task, str]:
    """Return a name for each game. Games that share one are numbered in their order."""
    names = {group[0].task: printable(group[0].game) for group in by_game(results)}
    counts = collections.Counter(names.values())
    return {
        task: name if counts[name] == 1 else f"{name} ({number})"
        for number, (task, name) in enumerate(names.items(), 1)
    }


def _brief_section(
    methods: Sequence[Method], names: Mapping[Task, str], intervals: bool, verdicts: bool
) -> Section:
    pooled, rows = any(len(method.runs) > 1 for method in methods), []
    for method in methods:
        runs, first = [Cell(str(len(method.runs)))] * pooled, method.first
        if intervals:
            estimates = method.estimates
            figures = _at_par(method), _figure(estimates["mean"]), _lifetime(estimates["moves_per_death"])
        else:
            figures = Cell(_at_par(method).text), Cell(f"{first.mean:,.0f}"), _brief_lifetime(first)
        rows.append((Cell(method.name), *runs, *figures))
    notes = _verdicts(methods) if verdicts or intervals else []
    table = Table(("agent", *["runs"] * pooled, *_BRIEF), rows)
    return Section(_benchmark_title(methods[0].first, names), [table], notes + _warnings(methods))


def full_section(methods: Sequence[Method], names: Mapping[Task, str]) -> Section:
    """Return every figure and verdict for one game's methods."""
    first, puzzle = methods[0].first, load_rules("puzzle")
    scores, notes = Table(_SCORES, [*map(_score_row, methods)]), _verdicts(methods)
    if first.task == Task(puzzle.fingerprint, puzzle.par):
        scores.rows.append(_PUBLISHED)
        notes.append("published: Block Puzzle's original hint, on 200 boards of its own.")
    found = [scores, Table(_ENDS, [*map(_end_row, methods)])]
    if runs := [_run_row(run) for method in methods if len(method.runs) > 1 for run in method.runs]:
        found.append(Table(_RUNS, runs, labels=2))
    return Section(_benchmark_title(first, names), found, notes + _warnings(methods))


def summary_section(results: Sequence[Result]) -> Section | None:
    """Return each method's aggregates over the games, if several have a par."""
    if not (summary := summarise(results)):
        return None
    first, columns = summary[0], 2 + (len(summary) > 1)
    headings = "agent", "interquartile mean", f"chance that {first.label} beats it"
    rows = [
        (Cell(each.label), _figure(each.interquartile_mean, 2), _chance(each.chance))[:columns]
        for each in summary
    ]
    missing = {result.name for result in results if result.par} - {each.label for each in summary}
    notes = [f"{name} is left out: it needs as many finished runs in each game." for name in sorted(missing)]
    title = f"Score ÷ par, over the {first.games} games with a par"
    return Section(title, [Table(headings[:columns], rows)], notes)


def side_by_side_section(results: Sequence[Result]) -> Section | None:
    """Return how each agent fares from game to game on the same board numbers, and which game is hardest."""
    names, rows, notes = game_names(results), [], []
    across = [methods for methods in across_games(results).values() if len(methods) > 1]
    for methods in across:
        for method in methods:
            row = [Cell(method.name), Cell(names[method.first.task]), Cell(_at_par(method).text)]
            for field in "moves", "score":
                row.append(_figure(statistics.mean_of_runs(method.values(field))))
                row.append(Cell("") if method is methods[0] else _signed(change(methods[0], method, field)))
            rows.append(tuple(row))
        notes.append(_hardest(methods, names))
    if not rows:
        return None
    title = f"The games side by side, on {describe_boards(across[0][0].first.games)}"
    notes.append("A change is from the agent's first game. If its range includes 0, it may be only luck.")
    return Section(title, [Table(_SIDE_BY_SIDE, rows, labels=2)], notes)


def pieces_section(results: Sequence[Result]) -> Section | None:
    """Return the pieces that are most often left when a game is lost, drawn, for all agents together."""
    names = game_names(results)
    losses = {
        names[group[0].task]: _shares([each.last_pieces for each in group]) for group in by_game(results)
    }
    deals = {
        names[group[0].task]: _shares([each.piece_weights for each in group]) for group in by_game(results)
    }
    ranked = sorted(
        (-share, picture) for shares in losses.values() for picture, share in shares.items() if share
    )
    if not (pictures := list(dict.fromkeys(picture for _, picture in ranked))[:_PIECES_SHOWN]):
        return None
    rows = [
        (Cell(game), *(_piece_cell(shares.get(each), deals[game].get(each)) for each in pictures))
        for game, shares in losses.items()
    ]
    drawings = ("\n".join(map(" ".join, picture.split("/"))) for picture in pictures)
    note = "Each piece's share of those left in lost games, and in brackets its share of the deals."
    return Section("The pieces that end games", [Table(("game", *drawings), rows)], [note])


def piece_shares(methods: Sequence[Method]) -> list[PieceShares]:
    """Return the shares of every piece in one game, with the most often left first. No loss gives none."""
    losses = {method.name: _shares([run.last_pieces for run in method.runs]) for method in methods}
    losses = {name: shares for name, shares in losses.items() if shares}
    deals = _shares([method.first.piece_weights for method in methods]) if losses else {}
    pieces = [
        PieceShares(picture, share, {name: shares.get(picture, 0) for name, shares in losses.items()})
        for picture, share in deals.items()
    ]
    return sorted(pieces, key=lambda piece: -sum(piece.losses.values()))


def survival_section(counts: Sequence[Survival]) -> Section:
    """Return the table for one game's measurements of survival."""
    rows, notes = [], []
    for runs in pool_counts(counts):
        name, moves, deaths = runs[0].name, [each.moves for each in runs], [each.deaths for each in runs]
        points = sum(each.points for each in runs) / max(sum(moves), 1)
        milliseconds = 1000 * sum(each.seconds_per_tray for each in runs) / len(runs)
        rows.append(
            (
                Cell(name if len(runs) == 1 else f"{name} ({len(runs)} runs)"),
                *map(Cell, (f"{sum(moves):,}", f"{sum(deaths):,}")),
                _lifetime(statistics.moves_per_death_of_runs(moves, deaths)),
                *map(Cell, (f"{points:.2f}", f"{milliseconds:.3f}")),
            )
        )
    for count in counts:
        if count.stopped_by in ("interruption", "error"):
            notes.append(f"{count.name} was stopped early; every move counted until then is kept.")
        notes += _illegal_note(count)
    boards = f"{counts[0].first_board}-{max(count.last_board for count in counts)}"
    title = _preset_title(counts[0]) or printable(counts[0].game)
    return Section(f"{title}: long games within boards {boards}", [Table(_SURVIVAL, rows)], notes)


def _compares_own_rules(results: Sequence[Result]) -> bool:
    return len(by_game(results)) > 1 and not all(map(_preset_title, results))


def _preset_title(result: Result | Survival) -> str | None:
    is_preset = result.game in PRESETS and load_rules(result.game).fingerprint == result.rules_hash
    return f"{load_rules(result.game).title} ({result.game})" if is_preset else None


def _benchmark_title(result: Result, names: Mapping[Task, str]) -> str:
    name = names[result.task]
    title = (name == result.game and _preset_title(result)) or name
    boards = describe_boards(result.games) + " from chosen starts" * bool(result.starts_hash)
    par = "no par" if result.par is None else f"par {result.par:,}"
    return f"{title}: {boards}, {par}, at most {result.max_moves:,} moves a game"


def _verdicts(methods: Sequence[Method]) -> list[str]:
    """Return a sentence on the first method against each other one, if there are enough games to tell."""
    return [*map(str, compare_with_first(methods))] if len(methods[0].first.games) >= FEWEST_GAMES else []


def _hardest(methods: Sequence[Method], names: Mapping[Task, str]) -> str:
    """Return a sentence on the game in which a method lasts the fewest moves."""
    hardest, *others = sorted(methods, key=lambda method: method.total("moves") / len(method.runs))
    if not any(method.total("deaths") for method in methods):
        return f"{hardest.name} lost no game, so none is hardest for it."
    close = [names[each.first.task] for each in others if not change(hardest, each, "moves").excludes_zero]
    doubt = f", but it is not clearly harder than {' or '.join(close)}" if close else ""
    return f"Hardest for {hardest.name}: {names[hardest.first.task]}{doubt}."


def _warnings(methods: Sequence[Method]) -> list[str]:
    notes = []
    if len(methods[0].first.games) < FEWEST_GAMES:
        notes.append(f"Too few boards to rank agents or to trust a mean: play {FEWEST_GAMES} or more.")
    for run in (run for method in methods for run in method.runs):
        if not run.complete:
            notes.append(f"{run.name} was stopped early; games counted: {len(run.games):,}.")
        notes += _illegal_note(run)
    return notes


def _illegal_note(result: Result | Survival) -> list[str]:
    games = f"{result.illegal:,} game{'s' * (result.illegal > 1)}"
    count = f"{result.name} ended {games} with an illegal move, which is not counted as a death."
    first = [printable(f"The first was on {result.first_illegal}.")] if result.first_illegal else []
    return [count, *first] if result.illegal else []


def _score_row(method: Method) -> tuple[Cell, ...]:
    scores = (method.estimates[key] for key in ("mean", "median", "interquartile_mean"))
    cells = (Cell(f"{each.value:,.1f}", _interval(each)) for each in scores)
    return Cell(method.name), _at_par(method), *cells


def _end_row(method: Method) -> tuple[Cell, ...]:
    moves, deaths, capped, illegal = map(method.total, ("moves", "deaths", "capped", "illegal"))
    known = deaths and all(run.avoidable_deaths is not None for run in method.runs)
    avoidable = f"{method.total('avoidable_deaths') / deaths:.0%}" if known else _NOTHING
    counts = f"{moves:,}", f"{deaths:,}", avoidable, f"{capped:,}", f"{illegal:,}"
    return Cell(method.name), *map(Cell, counts), _lifetime(method.estimates["moves_per_death"])


def _run_row(run: Result) -> tuple[Cell, ...]:
    names = Cell(run.name), Cell(display_name(run.agent, run.effort))
    return *names, _at_par(Method((run,))), _figure(run.estimates["mean"]), _lifetime(run.moves_per_death)


def _at_par(method: Method) -> Cell:
    if method.first.par is None:
        return Cell(_NOTHING)
    (value, low, high), boards = method.estimates["reached_par"], len(method.first.games)
    digits = int(len(method.runs) > 1)
    return Cell(f"{value:,.{digits}f}/{boards:,}", _interval(Estimate(value, low, min(high, boards))))


def _brief_lifetime(result: Result) -> Cell:
    cell, deaths = _lifetime(result.moves_per_death), result.deaths
    return Cell(cell.text, f"{deaths:,} death{'s' * (deaths > 1)}") if deaths else cell


def _lifetime(moves_per_death: Estimate) -> Cell:
    if math.isinf(moves_per_death.value):
        return Cell(f"over {math.floor(moves_per_death.low):,}", "nobody died")
    return _figure(moves_per_death)


def _figure(estimate: Estimate, digits: int | None = None) -> Cell:
    digits = int(estimate.value < 100) if digits is None else digits
    return Cell(f"{estimate.value:,.{digits}f}", _interval(estimate, digits))


def _interval(estimate: Estimate, digits: int = 0) -> str:
    """Return an interval as text, cut off at 0: no figure can be negative, though a t interval's end can."""
    if not math.isfinite(estimate.high):
        return ""
    return f"{max(estimate.low, 0):,.{digits}f}-{estimate.high:,.{digits}f}"


def _signed(estimate: Estimate) -> Cell:
    digits = int(min(map(abs, estimate)) < 10)
    value, low, high = (f"{each:+,.{digits}f}" for each in estimate)
    return Cell(value, f"{low} to {high}" if math.isfinite(estimate.high) else "")


def _chance(estimate: Estimate | None) -> Cell:
    if estimate is None:
        return Cell(_NOTHING)
    value, low, high = estimate
    return Cell(f"{value:.0%}", f"{low:.0%}-{high:.0%}" if math.isfinite(high) else "one run a side")


def _piece_cell(losses: float | None, deals: float | None) -> Cell:
    return Cell(_NOTHING) if losses is None or deals is None else Cell(f"{losses:.1%}", f"{deals:.1%}")


def _shares(counts: Sequence[Mapping[str, int]]) -> dict[str, float]:
    """Return each key's share of all these counts together; nothing if they are all 0."""
    sums: collections.Counter[str] = collections.Counter()
    for each in counts:
        sums.update(each)
    total = sums.total()
    return {key: count / total for key, count in sums.items()} if total else {}
