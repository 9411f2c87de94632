"""`Result`: how an agent did on a set of board numbers."""

import math
import statistics as plain
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from blockenv import __version__
from blockenv.evaluation import statistics
from blockenv.evaluation.statistics import Estimate
from blockenv.validation import printable

WORST_KEPT = 6

_REPORTED = (
    *("game", "agent", "par", "max_moves", "reached_par", "mean", "median", "moves", "deaths", "capped"),
    *("illegal", "first_illegal", "avoidable_deaths", "complete", "effort"),
    *("version", "rules_hash", "weights_hash", "starts_hash", "label", "last_pieces", "piece_weights"),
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


class Task(NamedTuple):
    """What results must share to go in one table."""

    rules_hash: str
    par: int | None
    starts_hash: str | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """One agent's games, and the figures that follow from them. A JSON report has the same names as keys.

    Attributes:
        label: the name that was given to it. Results with one label are pooled as runs of one method.
        games: each game's `board_number`, `score`, `moves` and `end` ("dead", "cap" or "illegal"), in the
            order in which the board numbers were given.
        par: None if the rules have none; then so is `reached_par`.
        avoidable_deaths: deaths in which the last tray, as it was dealt, could have been placed whole.
            With a refill, those in which all the pieces in view before the last move could have been.
        first_illegal: where the first illegal move was made, and what was wrong with it.
        worst: the last `board` and `tray` of the six lost games with the lowest scores.
        last_pieces: for each piece's picture, in how many deaths it was left in the tray.
        piece_weights: for each piece's picture, its weight in the bag. Both are empty in an old report.
        complete: False if the run stopped before it had played every board.
        rules_hash: the rules' fingerprint.
        weights_hash: a hash of the checkpoint or SB3 model; None for other agents.
        starts_hash: a hash of `evaluate`'s `starts`; None if it had none.
        effort: None for an agent that does not search.
        version: the release of blockenv that played the games.
    """

    game: str
    agent: str
    label: str | None = None
    par: int | None
    max_moves: int
    games: tuple[GameResult, ...] = field(repr=False)
    avoidable_deaths: int | None = None
    first_illegal: str | None = None
    worst: tuple[LastPosition, ...] = field(default=(), repr=False)
    last_pieces: Mapping[str, int] = field(default_factory=dict, repr=False, hash=False)
    piece_weights: Mapping[str, int] = field(default_factory=dict, repr=False, hash=False)
    complete: bool = True
    rules_hash: str
    weights_hash: str | None = None
    starts_hash: str | None = None
    effort: str | None = None
    version: str = __version__

    @property
    def name(self) -> str:
        """The agent's name as tables show it."""
        return display_name(self.agent, self.effort, self.label)

    @cached_property
    def scores(self) -> list[int]:
        """Each game's score."""
        return [game.score for game in self.games]

    @property
    def task(self) -> Task:
        """The rules, the par and the starts."""
        return Task(self.rules_hash, self.par, self.starts_hash)

    @property
    def is_empty(self) -> bool:
        """Whether no game was finished."""
        return not self.games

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


def display_name(agent: str, effort: str | None, label: str | None = None) -> str:
    """Return an agent's label, or else its name with any effort but the default, safe to print."""
    return printable(label or (agent if effort in (None, "normal") else f"{agent} ({effort})"))


class _Measurement(Protocol):
    @property
    def task(self) -> object: ...

    @property
    def is_empty(self) -> bool: ...


Measured = TypeVar("Measured", bound=_Measurement)


def by_game(results: Sequence[Measured]) -> list[list[Measured]]:
    """Return the results or counts of survival that are not empty, in one group for each task."""
    groups: dict[object, list[Measured]] = {}
    for result in results:
        if not result.is_empty:
            groups.setdefault(result.task, []).append(result)
    return list(groups.values())


def describe_boards(games: Sequence[GameResult]) -> str:
    """Return a few words for these games' board numbers, such as "boards 1-200"."""
    first, last = min(games).board_number, max(games).board_number
    if first == last:
        return f"board {first}"
    if last - first + 1 == len(games):
        return f"boards {first}-{last}"
    return f"{len(games):,} boards from {first} to {last}"


def why_incomparable(first: Result, second: Result) -> str | None:
    """Return what differs between two results besides the agent, with the remedy; None if nothing does."""
    if first.rules_hash != second.rules_hash:
        rules = " and ".join(f"{each.game} {each.rules_hash}" for each in (first, second))
        return f"the rules differ ({rules}); run both with the same --game"
    if first.starts_hash != second.starts_hash:
        return "the starts differ; give both the same `starts`"
    if first.max_moves != second.max_moves:
        return f"the caps differ ({first.max_moves} and {second.max_moves}); use the same --max-moves"
    if not first.games or not second.games:
        return "one of them has no finished game"
    if {game.board_number for game in first.games} != {game.board_number for game in second.games}:
        boards = f"{describe_boards(first.games)} and {describe_boards(second.games)}"
        return f"the boards differ ({boards}); run both to the end with the same --boards"
    return None
