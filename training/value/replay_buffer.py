"""The replay buffer: boards, the trays that they were dealt, and what the best plans left."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.planner import plan_length
from blockenv.engine.records import STATE, Records
from blockenv.rules import Rules
from blockenv.training.value.rollouts import Deals, Played, loses_streak, planned_states

_STALE_AFTER = 1 / 16
"""The ratings of the boards that plans left are renewed once they are this share of the run old."""


class ReplayBuffer:
    """Keeps a record for each of the last `size` boards that were dealt `trays` trays."""

    def __init__(self, rules: Rules, size: int, trays: int) -> None:
        self._rules, self.count = rules, 0
        self.records: Records = np.empty(size, _record(trays, plan_length(rules)))
        self.records.view(np.uint8).fill(0)  # Claims its pages now, so that a run's memory stays level.

    def add(self, deals: Deals, importance: NDArray[np.float64], played: Played) -> None:
        """Keep some deals in place of the oldest. `importance` holds each tray's importance weight."""
        new, best = np.zeros(len(played.best), self.records.dtype), played.best
        new["state"], new["trays"], new["death_chance"] = deals.states, deals.trays, played.death_chance
        # Re-deals make the trays that fit more likely.
        redeals = (1 - played.death_chance) / played.fit_chance.clip(min=0.01)
        new["weight"] = importance * (best["length"] > 0) * redeals[:, None]
        new["after"], new["points"] = planned_states(self._rules, best), best["points"]
        new["lost_streak"] = loses_streak(self._rules, deals.states[:, None], best)
        new["after_outputs"] = np.stack([best["log_risk"], best["value"], best["streak_risk"]], axis=-1)
        new["rated_at"] = self.count + len(new)
        self.records[np.arange(self.count, self.count + len(new)) % len(self.records)] = new
        self.count += len(new)

    def sample(
        self, shape: tuple[int, int], rate: Callable[[Records], NDArray[np.float32]], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        """Return rows of the later deals, whose plans are most like today's. `rate` renews stale targets."""
        recent = min(max(self.count * 2 // 3, shape[1]), self.count, len(self.records))
        rows = (self.count - 1 - rng.integers(recent, size=shape)) % len(self.records)
        stale = np.unique(rows[self.records["rated_at"][rows] < self.count * (1 - _STALE_AFTER)])
        for some in np.array_split(stale, len(stale) // 512 + 1):
            outputs = rate(self.records["after"][some])
            self.records["after_outputs"][some, :, : outputs.shape[-1]] = outputs
        self.records["rated_at"][stale] = self.count
        return rows


def _record(trays: int, pieces: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("state", STATE),
            ("rated_at", np.int64),  # `ReplayBuffer.count` when `after_outputs` was written
            ("death_chance", np.float32),
            # The rest is for each tray that was dealt, and the best plan for it.
            ("after", STATE, (trays,)),
            ("after_outputs", np.float32, (trays, 3)),  # the risk network's outputs for `after`
            ("weight", np.float32, (trays,)),  # 0 if it was lost, since `death_chance` counts those
            ("points", np.float32, (trays,)),
            ("trays", np.uint8, (trays, pieces)),
            ("lost_streak", np.bool_, (trays,)),
        ],
        align=True,
    )
