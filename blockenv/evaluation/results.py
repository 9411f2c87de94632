"""`Result`: how an agent did on a set of board numbers. `compare`: whether two results really differ."""

import math
import statistics as plain
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from blockenv import __version__
from blockenv.evaluation import statistics
from blockenv.evaluation.statistics import Estimate
from blockenv.validation import printable

WORST_KEPT = 6

_REPORTED = (
    *("game", "agent", "par", "max_moves", "reached_par", "mean", "median", "moves", "deaths", "capped"),
    *("illegal", "first_illegal", "avoidable_deaths", "complete", "effort"),
    *("version", "rules_hash", "weights_hash"),
)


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
    """One agent's games, and the figures that follow from them. A JSON report has the same names as keys.

    Attributes:
        games: each game's `board_number`, `score`, `moves` and `end` ("dead", "cap" or "illegal"), in the
            order in which the board numbers were given.
        par: None if the rules have none; then so is `reached_par`.
        avoidable_deaths: deaths in which the last tray, as it was dealt, could have been placed whole.
        first_illegal: where the first illegal move was made, and what was wrong with it.
        worst: the last `board` and `tray` of the six lost games with the lowest scores.
        complete: False if the run stopped before it had played every board.
        rules_hash: the rules' fingerprint.
        weights_hash: a hash of the checkpoint or SB3 model; None for other agents.
        effort: None for an agent that does not search.
        version: the release of blockenv that played the games.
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
    def task(self) -> tuple[str, int | None]:
        """The rules and the par. Results that share them go in one table."""
        return self.rules_hash, self.par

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
        """Return the result as a JSON report holds it."""
        return {
            **{key: getattr(self, key) for key in _REPORTED},
            "estimates": {key: estimate.to_dict() for key, estimate in self.estimates.items()},
            "worst": [position._asdict() for position in self.worst],
            "games": [game._asdict() for game in self.games],
        }

    def _ended(self, end: str) -> int:
        return sum(game.end == end for game in self.games)


def label(agent: str, effort: str | None) -> str:
    """Return an agent's name, with its effort if that is not the default, safe to print."""
    return printable(agent if effort in (None, "normal") else f"{agent} ({effort})")


def describe_boards(games: Sequence[GameResult]) -> str:
    """Return a few words for these games' board numbers, such as "boards 1-200"."""
    first, last = min(games).board_number, max(games).board_number
    if first == last:
        return f"board {first}"
    if last - first + 1 == len(games):
        return f"boards {first}-{last}"
    return f"{len(games):,} boards from {first} to {last}"


@dataclass(frozen=True)
class Comparison:
    """Two agents' scores, paired by board number. `str` says in words whether they differ.

    Attributes:
        difference: the mean over the boards of the first's score less the second's.
        wins, ties, losses: on how many boards the first scored more, the same and less.
        both_capped: the boards on which neither had died at the cap.
    """

    game: str
    first: str
    second: str
    difference: Estimate
    wins: int
    ties: int
    losses: int
    both_capped: int

    @property
    def differ(self) -> bool:
        """Whether the 95% interval leaves out zero. It never does on too few boards."""
        return not self.difference.low <= 0 <= self.difference.high

    def __str__(self) -> str:
        value, low, high = self.difference
        boards = self.wins + self.ties + self.losses
        if not math.isfinite(low):
            return (
                f"Too few boards to tell whether {self.first} and {self.second} differ: "
                f"that takes {statistics.FEWEST_GAMES} or more, not {boards}."
            )
        if self.ties == boards:
            return f"{self.first} and {self.second} do not differ: their scores are equal on every board."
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
        return text

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as a JSON report holds it."""
        return vars(self) | {
            "difference": self.difference.to_dict(),
            "differ": self.differ,
            "verdict": str(self),
        }


def compare(first: Result, second: Result) -> Comparison:
    """Return the comparison of two results, which must have the same rules, board numbers and cap."""
    if obstacle := why_incomparable(first, second):
        raise ValueError(f"cannot compare {first.label} with {second.label}: {obstacle}")
    others = {game.board_number: game for game in second.games}
    pairs = [(game, others[game.board_number]) for game in first.games]
    leads = [ours.score - theirs.score for ours, theirs in pairs]
    return Comparison(
        game=first.game,
        first=first.label,
        second=second.label,
        difference=statistics.mean_difference(first.scores, [theirs.score for _, theirs in pairs]),
        wins=sum(lead > 0 for lead in leads),
        ties=leads.count(0),
        losses=sum(lead < 0 for lead in leads),
        both_capped=sum(ours.end == theirs.end == "cap" for ours, theirs in pairs),
    )


def compare_with_first(results: Sequence[Result]) -> list[Comparison]:
    """Return the comparisons of the first result with each other one that it can be compared with."""
    first, *others = results
    return [compare(first, other) for other in others if not why_incomparable(first, other)]


def why_incomparable(first: Result, second: Result) -> str | None:
    """Return what differs between two results besides the agent, with the remedy; None if nothing does."""
    if first.rules_hash != second.rules_hash:
        rules = " and ".join(f"{each.game} {each.rules_hash}" for each in (first, second))
        return f"the rules differ ({rules}); run both with the same --game"
    if first.max_moves != second.max_moves:
        return f"the caps differ ({first.max_moves} and {second.max_moves}); use the same --max-moves"
    if not first.games or not second.games:
        return "one of them has no finished game"
    if {game.board_number for game in first.games} != {game.board_number for game in second.games}:
        boards = f"{describe_boards(first.games)} and {describe_boards(second.games)}"
        return f"the boards differ ({boards}); run both to the end with the same --boards"
    return None
