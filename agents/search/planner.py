"""`Planner`: the search of `beams`, set up with networks and a budget."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.beams import SWEEP, WORKSPACE, plan_trays
from blockenv.agents.search.features.block import thread_record
from blockenv.agents.search.features.views import feature_tables
from blockenv.agents.search.network import Network, network_table
from blockenv.agents.search.ranking import PLAN
from blockenv.engine.records import Records
from blockenv.position import Position, kernel_arguments
from blockenv.rules import Rules

EVERY_PLACE = 128
"""More than a piece has places. A sweep that keeps so many first moves finds a whole plan if there is one."""


class Budget(NamedTuple):
    """How many positions one sweep keeps, for each set of slots that may be left."""

    first_shortlist: int
    first_beam: int
    second_shortlist: int
    second_beam: int
    finalists: int


EFFORTS = {
    "quick": (Budget(16, 3, 16, 5, 16), Budget(16, 8, 32, 16, 32), Budget(128, 128, 96, 48, 48)),
    "normal": (Budget(16, 6, 32, 10, 16), Budget(64, 32, 96, 48, 48), Budget(128, 128, 384, 192, 192)),
    "deep": (Budget(64, 32, 96, 48, 64), Budget(128, 128, 384, 192, 192), Budget(128, 128, 2048, 1024, 1024)),
}
"""Each effort's sweeps. The second and third run only when the best plan so far is above that alarm."""


def planner_networks(checkpoint: Checkpoint) -> list[Network]:
    """The sieve, the actor and the risk network. Before the search stage, the actor does all three jobs."""
    actor, trained = checkpoint.actor.negated(), checkpoint.search
    return [trained.sieve, actor, trained.risk] if trained else [actor] * 3


class Planner:
    """Finds the best plans that place a whole tray. Threads may share one.

    Args:
        networks: the sieve, the actor and the risk network, each rating better plans lower.
        budgets: one for each sweep.
        alarms: for each sweep but the first, the rating above which it runs. With no plan yet, it runs too.
    """

    def __init__(
        self, rules: Rules, networks: Sequence[Network], budgets: Sequence[Budget], alarms: Sequence[float]
    ) -> None:
        sweeps = [
            (
                alarm,
                (each.first_shortlist, each.second_shortlist, each.finalists),
                (each.first_beam, each.second_beam),
            )
            for alarm, each in zip((math.inf, *alarms), budgets, strict=True)
        ]
        self._tables = (*feature_tables(rules), network_table(networks), np.array(sweeps, SWEEP))

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, budgets: Sequence[Budget]) -> "Planner":
        """The checkpoint's search, given three budgets. With no alarms it widens only to find a plan."""
        alarms = checkpoint.search.alarms if checkpoint.search else (math.inf, math.inf)
        return cls(checkpoint.rules, planner_networks(checkpoint), budgets, alarms)

    def plans(self, position: Position, most: int = 1) -> Records:
        """Up to `most` `PLAN` records for a position, best first. An empty tray has one, with no moves."""
        board, tray = kernel_arguments(position)
        plans: Records = self.batch_plans(board[None], tray[None], np.array([position.streak]), most)[0]
        return plans[: plans["rating"].searchsorted(np.float32(math.inf))]

    def batch_plans(
        self, boards: NDArray[np.uint64], trays: Records, streaks: NDArray[Any], most: int
    ) -> Records:
        """`PLAN` records of shape `(positions, most)`; one with an infinite rating stands for no plan."""
        plans = np.zeros((len(boards), most), PLAN)
        plan_trays(*self._tables, thread_record(WORKSPACE), boards, trays, streaks, plans)
        return plans
