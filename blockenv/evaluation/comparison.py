"""Whether one agent is really better than another: their scores, paired board by board."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from blockenv.evaluation import statistics
from blockenv.evaluation.boards import describe_boards
from blockenv.evaluation.result import Result
from blockenv.evaluation.statistics import Estimate


@dataclass(frozen=True)
class Comparison:
    """The first agent against the second. `str` says in words whether they differ.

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
        """The comparison as JSON."""
        return vars(self) | {
            "difference": self.difference.to_dict(),
            "differ": self.differ,
            "verdict": str(self),
        }


def compare(first: Result, second: Result) -> Comparison:
    """Compare two results. They must have the same rules, boards and cap."""
    if obstacle := why_incomparable(first, second):
        raise ValueError(f"cannot compare {first.label} with {second.label}: {obstacle}")
    others = {game.board_number: game for game in second.games}
    pairs = [(game, others[game.board_number]) for game in first.games]
    leads = [ours.score - theirs.score for ours, theirs in pairs]
    return Comparison(
        game=first.game,
        first=first.label,
        second=second.label,
        difference=statistics.mean_lead(first.scores, [theirs.score for _, theirs in pairs]),
        wins=sum(lead > 0 for lead in leads),
        ties=leads.count(0),
        losses=sum(lead < 0 for lead in leads),
        both_capped=sum(ours.end == theirs.end == "cap" for ours, theirs in pairs),
    )


def against_the_first(results: Sequence[Result]) -> list[Comparison]:
    """The first of one game's results against each other one that it can be compared with."""
    first, *others = results
    return [compare(first, other) for other in others if not why_incomparable(first, other)]


def why_incomparable(first: Result, second: Result) -> str | None:
    """What differs between two results besides the agent, and the remedy."""
    if first.rules_hash != second.rules_hash:
        rules = " and ".join(f"{each.game} {each.rules_hash}" for each in (first, second))
        return f"the rules differ ({rules}); run both with the same --game"
    if first.max_moves != second.max_moves:
        return f"the caps differ ({first.max_moves} and {second.max_moves}); use the same --max-moves"
    ours, theirs = ([game.board_number for game in each.games] for each in (first, second))
    if not ours or not theirs:
        return "one of them has no finished game"
    if set(ours) != set(theirs):
        boards = f"{describe_boards(ours)} and {describe_boards(theirs)}"
        return f"the boards differ ({boards}); run both to the end with the same --boards"
    return None
