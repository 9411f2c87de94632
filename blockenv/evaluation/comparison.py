"""Comparisons: pooling the runs of a method, and comparing methods in one game or over several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.evaluation import statistics
from blockenv.evaluation.results import Result, by_game, why_incomparable
from blockenv.evaluation.statistics import Estimate


@dataclass(frozen=True)
class Method:
    """One or more runs, such as a learner's seeds, that played the same rules, board numbers and cap."""

    runs: tuple[Result, ...]

    @property
    def first(self) -> Result:
        """The first run. The others share its name, game, par and cap."""
        return self.runs[0]

    @property
    def name(self) -> str:
        """The method's name as tables show it."""
        return self.first.name

    @cached_property
    def board_numbers(self) -> list[int]:
        """The board numbers in rising order, which is that of the columns of `values`."""
        return sorted(game.board_number for game in self.first.games)

    def values(self, field: str) -> NDArray[Any]:
        """Return a field of `GameResult` for every game, with shape `(runs, boards)`."""
        return np.array([[getattr(game, field) for game in sorted(run.games)] for run in self.runs])

    def total(self, count: str) -> int:
        """Return the sum over the runs of one of `Result`'s counts."""
        return sum(getattr(run, count) for run in self.runs)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """As on `Result`: each figure's mean over the runs, or for moves per death the ratio of totals."""
        if len(self.runs) == 1:
            return self.first.estimates
        moves, deaths = [run.moves for run in self.runs], [run.deaths for run in self.runs]
        pooled = {
            "mean": statistics.mean_of_runs(self.values("score")),
            "moves_per_death": statistics.moves_per_death_of_runs(moves, deaths),
        }
        return {
            key: pooled.get(key) or statistics.average([run.estimates[key] for run in self.runs])
            for key in self.first.estimates
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the method as a JSON report holds it."""
        about = {"game": self.first.game, "label": self.name, "runs": len(self.runs)}
        return about | {"estimates": {key: each.to_dict() for key, each in self.estimates.items()}}


def pool(results: Sequence[Result]) -> list[Method]:
    """Return one game's results as methods. A result with no label, or with other board numbers, is alone."""
    groups: list[list[Result]] = []
    for result in results:
        alike = (each for each in groups if result.label and each[0].label == result.label)
        if group := next((each for each in alike if not why_incomparable(each[0], result)), None):
            group.append(result)
        else:
            groups.append([result])
    return [_method(group) for group in groups]


def _method(runs: Sequence[Result]) -> Method:
    """Return the method with these runs. A run that is given twice counts once."""
    return Method(tuple({(run.weights_hash or run.agent, run.games): run for run in runs}.values()))


@dataclass(frozen=True)
class Comparison:
    """Two agents' or methods' scores, paired by board number. `str` says in words whether they differ.

    Attributes:
        difference: the first's mean score less the second's. For a side with several runs, its interval
            covers the luck of training as well as that of the boards.
        wins, ties, losses: on how many boards the first scored more, the same and less, averaged over runs.
        both_capped: the boards on which no run had died at the cap.
        runs: how many runs each side has.
    """

    game: str
    first: str
    second: str
    difference: Estimate
    wins: int
    ties: int
    losses: int
    both_capped: int
    runs: tuple[int, int]

    @property
    def differ(self) -> bool:
        """Whether the 95% interval leaves out zero. It never does on too few boards."""
        return self.difference.excludes_zero

    def __str__(self) -> str:
        value, low, high = self.difference
        boards = self.wins + self.ties + self.losses
        if not math.isfinite(low):
            return (
                f"Too few boards to tell whether {self.first} and {self.second} differ: "
                f"that takes {statistics.FEWEST_GAMES} or more, not {boards}."
            )
        if self.ties == boards:
            text = f"{self.first} and {self.second} do not differ: their scores are equal on every board."
            return f"{text} {self._scope()}"
        if not self.differ:
            verdict = f"No clear difference between {self.first} and {self.second}"
        else:
            verdict = f"{self.first} is {'better' if value > 0 else 'worse'} than {self.second}"
        text = (
            f"{verdict}: {value:+,.1f} points a board (95% interval {low:+,.1f} to {high:+,.1f}), "
            f"ahead on {self.wins:,} of {boards:,} boards."
        )
        if self.both_capped > boards / 2:
            text += " Both mostly reach the cap, so this compares their points per move, not their survival."
        return f"{text} {self._scope()}"

    def _scope(self) -> str:
        ours, theirs = self.runs
        if ours == theirs == 1:
            return "With one run a side, this compares two policies and not two methods."
        if ours > 1 and theirs > 1:
            return f"This compares two methods, by {ours} and {theirs} runs."
        single = self.first if ours == 1 else self.second
        return f"This compares {max(self.runs)} runs of a method with the one policy {single}."

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as a JSON report holds it."""
        verdict = {"differ": self.differ, "verdict": str(self)}
        return vars(self) | {"difference": self.difference.to_dict(), **verdict}


def compare(first: Result | Sequence[Result], second: Result | Sequence[Result]) -> Comparison:
    """Return the comparison of two results, or of two methods that are each a list of runs.

    All must have the same rules, starts, board numbers and cap.
    """
    ours, theirs = ([side] if isinstance(side, Result) else list(side) for side in (first, second))
    if not ours or not theirs or not all(isinstance(run, Result) for run in ours + theirs):
        raise ValueError("each side of a comparison is a result of `evaluate`, or a list of one or more")
    for run in ours[1:] + theirs:
        if obstacle := why_incomparable(ours[0], run):
            raise ValueError(f"cannot compare {ours[0].name} with {run.name}: {obstacle}")
    return _compare(_method(ours), _method(theirs))


def compare_with_first(methods: Sequence[Method]) -> list[Comparison]:
    """Return the comparisons of the first method with each other one that it can be compared with."""
    first, *others = methods
    return [_compare(first, other) for other in others if not why_incomparable(first.first, other.first)]


def _compare(first: Method, second: Method) -> Comparison:
    ours, theirs = first.values("score"), second.values("score")
    leads = ours.mean(axis=0) - theirs.mean(axis=0)
    ends = np.concatenate([first.values("end"), second.values("end")])
    return Comparison(
        game=first.first.game,
        first=first.name,
        second=second.name,
        difference=statistics.difference_of_runs(ours, theirs),
        wins=int((leads > 0).sum()),
        ties=int((leads == 0).sum()),
        losses=int((leads < 0).sum()),
        both_capped=int((ends == "cap").all(axis=0).sum()),
        runs=(len(ours), len(theirs)),
    )


def across_games(results: Sequence[Result]) -> dict[str, list[Method]]:
    """Return each name's method in each game in which it played the same board numbers to the same cap."""
    found: dict[str, list[Method]] = {}
    for group in by_game(results):
        for method in pool(group):
            earlier = found.setdefault(method.name, [])
            if all(_same_boards(each, method) and each.first.task != method.first.task for each in earlier):
                earlier.append(method)
    return found


def _same_boards(first: Method, second: Method) -> bool:
    return (first.board_numbers, first.first.max_moves) == (second.board_numbers, second.first.max_moves)


class Summary(NamedTuple):
    """A method over all the games that have a par, by the aggregates of Agarwal et al.'s rliable.

    Attributes:
        interquartile_mean: the mean of the middle half of the runs' mean scores ÷ par, over all the games.
        chance: that a run of the first method scores more than a run of this one, averaged over the games.
            None for the first method itself.
    """

    label: str
    runs: int
    games: int
    interquartile_mean: Estimate
    chance: Estimate | None

    def to_dict(self) -> dict[str, Any]:
        """Return the summary as a JSON report holds it."""
        chance = self.chance and self.chance.to_dict()
        return self._asdict() | {"interquartile_mean": self.interquartile_mean.to_dict(), "chance": chance}


def summarise(results: Sequence[Result]) -> list[Summary]:
    """Return a summary of each method with as many runs in every game that has a par, if several do."""
    with_par = [result for result in results if result.par]
    games = len(by_game(with_par))
    complete = [
        methods
        for methods in across_games(with_par).values()
        if len(methods) == games > 1 and len({len(each.runs) for each in methods}) == 1
    ]
    complete = [methods for methods in complete if _same_boards(methods[0], complete[0][0])]
    ratios = [
        np.stack([each.values("score") / each.first.par for each in methods], 1) for methods in complete
    ]
    return [
        Summary(
            methods[0].name,
            len(own),
            games,
            statistics.interquartile_mean_of_games(own),
            None if own is ratios[0] else statistics.chance_of_improvement(ratios[0], own),
        )
        for methods, own in zip(complete, ratios, strict=True)
    ]


def change(before: Method, after: Method, field: str) -> Estimate:
    """Return how a method's mean "score" or "moves" differs between two games, paired by board number."""
    return statistics.difference_of_runs(after.values(field), before.values(field))
