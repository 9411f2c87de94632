"""`review`: the worst moves of a game, each beside the hint's, and whether its death was avoidable."""

import heapq
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from blockenv.agents import Advice, HintAgent, can_place_whole
from blockenv.agents.registry import load_hint
from blockenv.evaluation.records import GameLog, replay_steps
from blockenv.evaluation.rollout import sees_ahead
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position
from blockenv.validation import whole_number


@dataclass(frozen=True)
class Mistake:
    """A move that serves the goal worse than the hint's.

    Attributes:
        number: the move's place in the game, counted from 1.
        position: what the player saw.
        played: the player's move.
        risk: that of the best plan that starts with the move played; 1 if none places the tray. None if the
            hint gives no risks for these rules.
        better: the hint's advice, with its `move`, `risk` and `reason`.
        lost_tray: whether the tray could be placed whole before the move and not after it. This is exact.
        points_lost: for the goal `points`, what the move is estimated to cost: in this tray, through the
            board that it leaves, and through added risk. None if `risk` is.
    """

    number: int
    position: Position
    played: Move
    risk: float | None
    better: Advice
    lost_tray: bool
    points_lost: float | None

    def to_dict(self) -> dict[str, Any]:
        """Return the mistake as JSON."""
        action = self.position.rules.actions.number(self.played)
        return {
            "move_number": self.number,
            "position": self.position.to_dict(),
            "lost_tray": self.lost_tray,
            "points_lost": self.points_lost,
            "played": {**self.played._asdict(), "action": action, "risk": self.risk},
            "better": self.better.to_dict(),
        }


@dataclass(frozen=True)
class Review:
    """What `review` found.

    Attributes:
        mistakes: the moves that raised the risk most, or for the goal `points` lost the most points.
            The worst comes first, and one that lost the tray leads.
        last_tray: the position in which the last tray was dealt. With a refill, that before the fatal move.
        placeable: whether all the pieces in view there could be placed. Unlike a risk, this is exact.
        rescue: for a death that was avoidable, advice whose plan places that tray.
        rated: False if the checkpoint has had no search stage, so that no move was rated.
        goal: what the moves were judged by, `safe` or `points`.
    """

    game: Game | GameLog
    mistakes: tuple[Mistake, ...]
    last_tray: Position
    placeable: bool
    rescue: Advice | None
    rated: bool
    goal: str

    @property
    def verdict(self) -> str:
        """A sentence on the last tray."""
        could = "could" if self.placeable else "could not"
        if self.game.rules.refill == "move":
            if not self.game.over:
                return f"The game is not over. The pieces last in view {could} all be placed."
            avoidable = ": this death was avoidable" * self.placeable
            return f"The pieces last in view {could} all have been placed{avoidable}."
        if not self.game.over:
            return f"The game is not over. As it was dealt, its last tray {could} be placed whole."
        if self.placeable:
            return "The last tray could have been placed whole: this death was avoidable."
        return "The last tray could not have been placed whole, in any order: the game was lost before it."

    def to_dict(self) -> dict[str, Any]:
        """Return the review as JSON."""
        game = self.game
        last_tray = {
            "position": self.last_tray.to_dict(),
            "placeable": self.placeable,
            "rescue": self.rescue and self.rescue.to_dict(),
        }
        about = {"game": game.rules.name, "board_number": game.board_number, "score": game.score}
        ending = {"moves": game.moves, "over": game.over, "avoidable": game.over and self.placeable}
        found = {"goal": self.goal, "mistakes": [each.to_dict() for each in self.mistakes]}
        return {"format": 1, **about, **ending, **found, "last_tray": last_tray}


def review(
    game: Game | GameLog,
    agent: str | os.PathLike[str] | None = None,
    *,
    effort: str = "normal",
    goal: str | None = None,
    top: int = 5,
    progress: Callable[[int], object] | None = None,
) -> Review:
    """Compare every move of a game with the hint's, and return a review with the `top` worst.

    Args:
        agent: a checkpoint's path; by default the shipped hint.
        goal: `safe` ranks moves by the risk that they added, and `points` by the points that they lost. The
            default is `safe`, unless the agent is `points` or `points:PATH`.
        progress: is called with the number of moves done.
    """
    top = whole_number("the number of moves to list", top, 1, 10**6)
    hint = load_hint(agent or "hint", game.rules, effort=effort, goal=goal)
    latest = [step.position for step in replay_steps(game, max(game.moves - game.rules.tray_size, 0))]
    if game.over and sees_ahead(game.rules):
        latest = latest[:-1] or latest
    dealt = next((each for each in reversed(latest) if all(each.tray)), latest[0])  # A log may start later.
    placeable, rated = can_place_whole(dealt), hint.checkpoint.search is not None
    found = _mistakes(game, hint, progress) if rated else ()
    worst = heapq.nlargest(top, found, key=lambda each: (each[1].lost_tray, each[0]))
    rescue = hint.advise(dealt) if game.over and placeable else None
    return Review(game, tuple(mistake for _, mistake in worst), dealt, placeable, rescue, rated, hint.goal)


def _mistakes(
    game: Game | GameLog, hint: HintAgent, progress: Callable[[int], object] | None
) -> Iterator[tuple[float, Mistake]]:
    """Yield each mistake after its loss, by which mistakes are ranked."""
    for position, _, done, played, _ in replay_steps(game):
        if progress:
            progress(done)
        if played:
            advice, risk, loss, lost_tray, points_lost = hint.judge(position, played)
            if loss > 0 or lost_tray:
                yield loss, Mistake(done + 1, position, played, risk, advice, lost_tray, points_lost)
