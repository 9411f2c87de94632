"""Long games of the hint, played side by side, and the figures that their log gives."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from blockenv import Game, Rules
from blockenv.agents.advice import ADVISE, answer_all
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import as_records
from blockenv.evaluation import Estimate

FIRST_BOARD = 2_000_000_000
"""Validation boards that neither training nor tuning has played."""
SEATS = 40
"""So many games go on at once. A seat whose game ends takes the next board number."""
_EXAMINED = 8


class Log(NamedTuple):
    """A row for each tray, and a column for each seat.

    Attributes:
        loss: the chance, before it was dealt, that the tray could not be placed whole.
        died: whether it could not.
        points: what it scored, if it could.
    """

    loss: NDArray[np.float64]
    died: NDArray[np.bool_]
    points: NDArray[np.int64]

    @property
    def moves(self) -> int:
        """The moves of the trays that were placed."""
        return 3 * int((~self.died).sum())

    @property
    def moves_per_death(self) -> Estimate:
        """The moves over the summed chances of a lost tray, with Student's interval over the seats."""
        mean, low, high = mean_of(self.loss.sum(axis=0))
        return Estimate(*(self.moves / SEATS / each if each > 0 else np.inf for each in (mean, high, low)))


def mean_of(values: NDArray[np.float64]) -> Estimate:
    """Return the mean of independent values, with Student's interval."""
    return Estimate(values.mean(), *stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values)))


def is_measurable(rules: Rules) -> bool:
    """Return whether these rules deal whole trays of three, as a `Log` assumes."""
    return (rules.tray_size, rules.refill) == (3, "tray")


def check_measurable(rules: Rules) -> None:
    """Raise unless `is_measurable`."""
    if not is_measurable(rules):
        raise ValueError(f"{rules.name} does not deal trays of three; use `blockenv benchmark --survival`")


def play(checkpoint: Checkpoint, goal: str, effort: str, moves: int) -> Log:
    """Follow the hint for about so many moves in all."""
    rules, numbers, rng = checkpoint.rules, itertools.count(FIRST_BOARD), np.random.default_rng(0)
    check_measurable(rules)
    planner = HintAgent(checkpoint, effort, goal=goal).planner
    games, rows = [Game(rules, next(numbers)) for _ in range(SEATS)], []
    for _ in range(max(moves // (3 * SEATS), 1)):
        states, trays = as_records([game.position for game in games])
        answers = answer_all(planner, states, trays, ADVISE)
        loss = loss_chances(rules, states["board"], rng, _EXAMINED).dealt
        rows.append((loss, answers["whole"] == 0, answers["points"] * answers["whole"]))
        for seat, answer in enumerate(answers):
            for action in answer["actions"][: answer["length"]].tolist():
                games[seat].play(action)
            if not answer["whole"]:
                games[seat] = Game(rules, next(numbers))
    return Log(*map(np.array, zip(*rows, strict=True)))
