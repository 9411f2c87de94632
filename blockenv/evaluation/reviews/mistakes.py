"""Rating one move against the hint's."""

from typing import Any, NamedTuple, Self

from blockenv.agents import Advice, HintAgent, can_place_whole
from blockenv.move import Move
from blockenv.position import Position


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
