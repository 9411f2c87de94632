"""Going through a game as a chess engine would: where did the risk rise, and what was better?"""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from blockenv.agents import Advice, HintAgent, can_place_whole
from blockenv.evaluation.advising import Adviser
from blockenv.evaluation.reviews.game_log import GameLog
from blockenv.evaluation.reviews.scenes import Scene, scenes
from blockenv.formats.checking import whole_number
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position


class Mistake(NamedTuple):
    """A move after which the best plan is riskier than the hint's own.

    Attributes:
        number: the move's place in the game, counted from 1.
        risk: that of the best plan that starts with the move played; 1 if none places the tray.
        better: the hint's advice, with its `move`, `risk` and `reason`.
    """

    number: int
    position: Position
    played: Move
    risk: float
    better: Advice

    @property
    def lost_tray(self) -> bool:
        """Whether the tray could be placed whole before the move and not after it. This is exact."""
        return self.risk >= 1

    @property
    def rise(self) -> float:
        """How much risk the move added."""
        return self.risk - (self.better.risk or 0)


@dataclass(frozen=True)
class Review:
    """What `review` found.

    Attributes:
        mistakes: the moves that raised the risk most, the worst first; one that lost the tray leads.
        last_tray: the position in which the last tray was dealt.
        placeable: whether that tray could be placed whole. This is exact, where risks are estimates.
        rescue: for a death that was avoidable, advice whose plan places that tray.
        rated: False if there was no agent that estimates risks, so that no move was rated.
    """

    game: Game | GameLog
    mistakes: tuple[Mistake, ...]
    last_tray: Position
    placeable: bool
    rescue: Advice | None
    rated: bool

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
        mistakes = [
            {
                "move_number": each.number,
                "position": each.position.to_dict(),
                "lost_tray": each.lost_tray,
                "played": {
                    **each.played._asdict(),
                    "action": each.played.action(game.rules.size),
                    "risk": each.risk,
                },
                "better": each.better.to_dict(),
            }
            for each in self.mistakes
        ]
        last_tray = {
            "position": self.last_tray.to_dict(),
            "placeable": self.placeable,
            "rescue": self.rescue and self.rescue.to_dict(),
        }
        about = {"game": game.rules.name, "board_number": game.board_number, "score": game.score}
        ending = {"moves": game.moves, "over": game.over, "avoidable": game.over and self.placeable}
        return {"format": 1, **about, **ending, "mistakes": mistakes, "last_tray": last_tray}


def review(
    game: Game | GameLog,
    agent: str | os.PathLike[str] | None = None,
    *,
    effort: str = "normal",
    top: int = 5,
    progress: Callable[[int], object] | None = None,
) -> Review:
    """Rate every move of a game against the hint, and keep the `top` worst.

    `agent` is a checkpoint's path. Without one, a game for which no agent ships gets only the last tray's
    verdict. `progress` is told how many moves are done.
    """
    top = whole_number("the number of moves to list", top, 1, 10**6)
    dealt = _last_deal(game)
    placeable = can_place_whole(dealt)
    if agent is None and game.rules.preset is None:
        return Review(game, (), dealt, placeable, None, rated=False)
    hint = Adviser(os.fspath(agent or "hint"), game.rules, effort).agent_for(game.rules)
    rated = hint.checkpoint.search is not None
    mistakes = _mistakes(game, hint, progress) if rated else ()
    worst = heapq.nlargest(top, mistakes, key=lambda each: (each.lost_tray, each.rise))
    rescue = hint.advise(dealt) if game.over and placeable else None
    return Review(game, tuple(worst), dealt, placeable, rescue, rated)


def _scenes(game: Game | GameLog, start: int = 0) -> Iterable[Scene]:
    return game.scenes[start:] if isinstance(game, GameLog) else scenes(game, range(start, game.moves))


def _last_deal(game: Game | GameLog) -> Position:
    """The position in which the last tray was dealt. A log may begin after that."""
    latest = [scene.position for scene in _scenes(game, max(game.moves - 3, 0))]
    return next((each for each in reversed(latest) if all(each.tray)), latest[0])


def _mistakes(
    game: Game | GameLog, hint: HintAgent, progress: Callable[[int], object] | None
) -> Iterator[Mistake]:
    for position, _, done, played, _ in _scenes(game):
        if progress:
            progress(done)
        if played and (better := hint.advise(position)) and better.move != played:
            mistake = Mistake(done + 1, position, played, hint.risk_after(position, played), better)
            if mistake.rise > 0:
                yield mistake
