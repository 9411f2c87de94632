"""Going through a game as a chess engine would: which moves did most harm, and what was better?"""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from blockenv.agents import Advice, HintAgent, can_place_whole
from blockenv.evaluation.advising import Adviser
from blockenv.evaluation.game_log import GameLog
from blockenv.evaluation.scenes import Scene, scenes
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position
from blockenv.validation import whole_number


class _Unpacked(NamedTuple):
    number: int
    position: Position
    played: Move
    risk: float | None
    better: Advice


class Mistake(_Unpacked):
    """A move that serves the goal worse than the hint's. It unpacks to the first five of these.

    Attributes:
        number: the move's place in the game, counted from 1.
        position, played: what the player saw, and did.
        risk: that of the best plan that starts with the move played; 1 if none places the tray. None if the
            hint gives no risks for these rules.
        better: the hint's advice, with its `move`, `risk` and `reason`.
        points_lost: for the goal `points`, what the move is estimated to cost in this tray and those to
            come. None if `risk` is.
    """

    points_lost: float | None = None

    def __new__(cls, *parts: Any, points_lost: float | None = None) -> Self:
        new = super().__new__(cls, *parts)
        new.points_lost = points_lost
        return new

    @property
    def lost_tray(self) -> bool:
        """Whether the tray could be placed whole before the move and not after it. This is exact."""
        if self.risk is None:
            return not can_place_whole(self.position.after(self.played)[0])
        return self.risk >= 1

    @property
    def rise(self) -> float | None:
        """How much risk the move added."""
        return None if self.risk is None else self.risk - (self.better.risk or 0)

    def to_dict(self) -> dict[str, Any]:
        """The mistake as JSON."""
        action = self.played.action(self.position.rules.size)
        return {
            "move_number": self.number,
            "position": self.position.to_dict(),
            "lost_tray": self.lost_tray,
            "points_lost": self.points_lost,
            "played": {**self.played._asdict(), "action": action, "risk": self.risk},
            "better": self.better.to_dict(),
        }


def judge(hint: HintAgent, number: int, position: Position, played: Move) -> tuple[float, Mistake] | None:
    """How much harm a move did, which serves only to rank it, and the mistake. None if it did no harm."""
    better = hint.advise(position)
    if better is None or not better.whole or better.move == played:
        return None
    risk = points_lost = None
    if better.risk is not None:
        risk = hint.risk_after(position, played)
    if hint.goal == "safe" and risk is not None:
        harm = risk - (better.risk or 0)
    else:
        harm = hint.worth_after(position, better.move) - hint.worth_after(position, played)
        points_lost = None if risk is None else round(harm, 1)
    mistake = Mistake(number, position, played, risk, better, points_lost=points_lost)
    return (harm, mistake) if mistake.lost_tray or (harm > 0 and points_lost != 0) else None


@dataclass(frozen=True)
class Review:
    """What `review` found.

    Attributes:
        mistakes: the moves that raised the risk most, or for the goal `points` lost the most points.
            The worst comes first, and one that lost the tray leads.
        last_tray: the position in which the last tray was dealt.
        placeable: whether that tray could be placed whole. This is exact, where risks are estimates.
        rescue: for a death that was avoidable, advice whose plan places that tray.
        rated: False if the checkpoint has had no search stage, so that no move was rated.
        goal: what the moves were held to, `safe` or `points`.
    """

    game: Game | GameLog
    mistakes: tuple[Mistake, ...]
    last_tray: Position
    placeable: bool
    rescue: Advice | None
    rated: bool
    goal: str = "safe"

    @property
    def verdict(self) -> str:
        """A sentence on the last tray."""
        if not self.game.over:
            could = "could" if self.placeable else "could not"
            return f"The game is not over. As it was dealt, its last tray {could} be placed whole."
        if self.placeable:
            return "The last tray could have been placed whole: this death was avoidable."
        return "The last tray could not have been placed whole, in any order: the game was lost before it."

    def to_dict(self) -> dict[str, Any]:
        """The review as JSON."""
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
    """Rate every move of a game against the hint, and keep the `top` worst.

    Args:
        agent: a checkpoint's path; by default the shipped hint.
        goal: `safe` ranks moves by the risk that they added, and `points` by the points that they lost. The
            default is `safe`, unless the agent is `points` or `points:PATH`.
        progress: is told how many moves are done.
    """
    top = whole_number("the number of moves to list", top, 1, 10**6)
    adviser = Adviser(os.fspath(agent or "hint"), game.rules, effort, goal)
    hint = adviser.agent_for(game.rules, adviser.goal)
    dealt = _last_deal(game)
    placeable = can_place_whole(dealt)
    rated = hint.checkpoint.search is not None
    judged = _judge_each(game, hint, progress) if rated else ()
    worst = heapq.nlargest(top, judged, key=lambda each: (each[1].lost_tray, each[0]))
    rescue = hint.advise(dealt) if game.over and placeable else None
    return Review(game, tuple(mistake for _, mistake in worst), dealt, placeable, rescue, rated, hint.goal)


def _scenes(game: Game | GameLog, start: int = 0) -> Iterable[Scene]:
    return game.scenes[start:] if isinstance(game, GameLog) else scenes(game, range(start, game.moves))


def _last_deal(game: Game | GameLog) -> Position:
    """The position in which the last tray was dealt. A log may begin after that."""
    latest = [scene.position for scene in _scenes(game, max(game.moves - 3, 0))]
    return next((each for each in reversed(latest) if all(each.tray)), latest[0])


def _judge_each(
    game: Game | GameLog, hint: HintAgent, progress: Callable[[int], object] | None
) -> Iterator[tuple[float, Mistake]]:
    for position, _, done, played, _ in _scenes(game):
        if progress:
            progress(done)
        if played and (judged := judge(hint, done + 1, position, played)):
            yield judged
