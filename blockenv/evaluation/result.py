"""`Result`: how one agent did on a set of boards."""

import math
import statistics as plain
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from blockenv import __version__
from blockenv.evaluation import statistics
from blockenv.evaluation.statistics import Estimate
from blockenv.validation import printable

ENDS = ("dead", "cap", "illegal")
WORST_KEPT = 6


class GameResult(NamedTuple):
    """One game. Its `end` is "dead", "cap" (stopped while still alive) or "illegal"."""

    board_number: int
    score: int
    moves: int
    end: str


class LastPosition(NamedTuple):
    """How a lost game ended: its board as rows of text, and the pictures of the pieces left."""

    board_number: int
    score: int
    board: tuple[str, ...]
    tray: tuple[str | None, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    """One agent's games, in the order of their boards, and the figures that follow from them.

    Attributes:
        par: None if the rules have none; then so is `reached_par`.
        avoidable_deaths: those in which the last tray could have been placed whole.
        first_illegal: where the first illegal move was made, and what was wrong with it.
        worst: the lost games with the lowest scores.
        complete: False if the run stopped before it had played every board.
        weights_hash: None for an agent without a checkpoint.
        effort: None for an agent that does not search.
    """

    game: str
    agent: str
    par: int | None
    max_moves: int
    games: tuple[GameResult, ...] = field(repr=False)
    avoidable_deaths: int | None = None
    first_illegal: str | None = None
    worst: tuple[LastPosition, ...] = field(default=(), repr=False)
    complete: bool = True
    rules_hash: str
    weights_hash: str | None = None
    effort: str | None = None
    version: str = __version__

    @property
    def label(self) -> str:
        """The agent's name as tables show it."""
        return label(self.agent, self.effort)

    @cached_property
    def scores(self) -> list[int]:
        """Each game's score."""
        return [game.score for game in self.games]

    @property
    def reached_par(self) -> int | None:
        """On how many boards the score was at least par."""
        return None if self.par is None else sum(score >= self.par for score in self.scores)

    @property
    def mean(self) -> float:
        """The mean score."""
        return plain.fmean(self.scores) if self.games else math.nan

    @property
    def median(self) -> float:
        """The median score."""
        return float(plain.median(self.scores)) if self.games else math.nan

    @property
    def moves(self) -> int:
        """The moves of all games together."""
        return sum(game.moves for game in self.games)

    @property
    def deaths(self) -> int:
        """The games that ended with no legal move."""
        return self._ended("dead")

    @property
    def capped(self) -> int:
        """The games that were stopped at `max_moves`."""
        return self._ended("cap")

    @property
    def illegal(self) -> int:
        """The games that an illegal move ended."""
        return self._ended("illegal")

    @property
    def moves_per_death(self) -> Estimate:
        """All moves over all deaths. With no death only its `low` is finite."""
        return statistics.moves_per_death(self.moves, self.deaths)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Each of reached_par, mean, median, interquartile_mean and moves_per_death with its 95% interval."""
        if not self.games:
            return {}
        at_par = self.reached_par
        return {
            **({} if at_par is None else {"reached_par": statistics.count(at_par, len(self.games))}),
            "mean": statistics.mean_score(self.scores),
            "median": statistics.median(self.scores),
            "interquartile_mean": statistics.interquartile_mean(self.scores),
            "moves_per_death": self.moves_per_death,
        }

    def to_dict(self) -> dict[str, Any]:
        """The result as a report holds it."""
        return {
            **{key: getattr(self, key) for key in _PLAIN_KEYS},
            "estimates": {key: estimate.to_dict() for key, estimate in self.estimates.items()},
            "worst": [position._asdict() for position in self.worst],
            "games": [game._asdict() for game in self.games],
        }

    def _ended(self, end: str) -> int:
        return sum(game.end == end for game in self.games)


def label(agent: str, effort: str | None) -> str:
    """A name with any unusual effort, and with no character that could steer a terminal."""
    name = agent if effort in (None, "normal") else f"{agent} ({effort})"
    return printable(name)


_PLAIN_KEYS = (
    *("game", "agent", "par", "max_moves", "reached_par", "mean", "median", "moves", "deaths", "capped"),
    *("illegal", "first_illegal", "avoidable_deaths", "complete", "effort"),
    *("version", "rules_hash", "weights_hash"),
)
