"""`Planner`: the search of `beams`, set up with networks, prices and a budget."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from blockenv.agents.search.beam import SWEEP, WORKSPACE, plan_trays
from blockenv.agents.search.features.block import STATE, thread_record
from blockenv.agents.search.features.catalog import feature_tables
from blockenv.agents.search.network import Network, network_table
from blockenv.agents.search.top_k import PLAN
from blockenv.agents.search.value import COSTS, Costs
from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import PIECE, Records
from blockenv.formats.tray import tray_records
from blockenv.position import Position
from blockenv.rules import Rules

ALL_PLACEMENTS = 128
"""More than a piece has places. A sweep that keeps so many first moves finds a whole plan if there is one."""


class Budget(NamedTuple):
    """How many positions one sweep keeps, for each set of slots that may be left."""

    first_shortlist: int
    first_beam: int
    second_shortlist: int
    second_beam: int
    finalists: int


def _complete(second_shortlist: int, second_beam: int, finalists: int) -> Budget:
    return Budget(ALL_PLACEMENTS, ALL_PLACEMENTS, second_shortlist, second_beam, finalists)


_DEEP = (Budget(64, 32, 96, 48, 64), _complete(384, 192, 192), _complete(2048, 1024, 1024))
EFFORTS = {
    "safe": {
        "quick": (Budget(16, 2, 16, 3, 16), Budget(16, 8, 20, 16, 16), _complete(48, 32, 32)),
        "normal": (Budget(16, 3, 20, 6, 16), Budget(25, 12, 34, 24, 16), _complete(112, 96, 64)),
        "deep": _DEEP,
    },
    "points": {
        "quick": (Budget(16, 6, 16, 8, 16), Budget(16, 12, 32, 16, 32), _complete(96, 48, 48)),
        "normal": (Budget(48, 40, 64, 64, 64), Budget(64, 48, 128, 96, 96), _complete(384, 192, 192)),
        "deep": (_complete(128, 96, 128), *_DEEP[1:]),
    },
}
"""The sweeps of each goal and effort. A later one runs only if the best plan so far is above its alarm."""
UNSCOUTED_EFFORTS = {
    "quick": (Budget(16, 3, 16, 5, 16), Budget(16, 8, 32, 16, 32), _complete(96, 48, 48)),
    "normal": (Budget(16, 6, 32, 10, 16), Budget(64, 32, 96, 48, 48), _complete(384, 192, 192)),
    "deep": _DEEP,
}
"""Networks with no scout rank the early moves less well, so their sweeps keep more of them."""


@dataclass(frozen=True, eq=False)
class SearchNetworks:
    """What the search stage of training adds to a PPO agent, for one goal. `stakes` explains the outputs.

    Attributes:
        sieve: a cheap guess at `risk`, which decides the boards that get a closer look.
        risk: rates a board that awaits a new tray.
        alarms: the logarithms of the risks above which a search is widened, once and then again.
        scout: a cheap guess at the best plan from a position with pieces left. Format 1 had none.
        stakes: the prices that turn the outputs into worth. Format 1 had none, and ranks by risk alone.
    """

    sieve: Network
    risk: Network
    alarms: tuple[float, float]
    scout: Network | None = None
    stakes: Costs = Costs()  # noqa: RUF009 (a tuple)

    def __post_init__(self) -> None:
        if not all(0 <= price < 1e30 for price in self.stakes):
            raise ValueError("its prices must be finite, and not negative")
        outputs = 3 if self.stakes.lapse_price else 2 if self.stakes.price else 1
        if any(each and each.widths[-1] < outputs for each in (self.sieve, self.scout, self.risk)):
            raise ValueError(f"its prices need networks with {outputs} outputs")


def budgets_for(trained: SearchNetworks | None, goal: str, effort: str) -> Sequence[Budget]:
    """The sweeps with which these networks search."""
    return (EFFORTS[goal] if trained and trained.scout else UNSCOUTED_EFFORTS)[effort]


class Planner:
    """Finds the best plans that place a whole tray. Threads may share one.

    Args:
        trained: None before the search stage. The actor then does every job, and a later sweep runs only if
            there is no plan yet.
        budgets: one for each of up to three sweeps.
    """

    def __init__(
        self, rules: Rules, actor: Network, trained: SearchNetworks | None, budgets: Sequence[Budget]
    ) -> None:
        actor = actor.negated()
        trained = trained or SearchNetworks(actor, actor, (math.inf, math.inf))
        sweeps = [
            (
                alarm,
                (each.first_shortlist, each.second_shortlist, each.finalists),
                (each.first_beam, each.second_beam),
            )
            for alarm, each in zip((math.inf, *trained.alarms), budgets, strict=False)
        ]
        self._tables = (
            *feature_tables(rules),
            network_table(rules, [trained.sieve, trained.scout, actor, trained.risk]),
            np.array([trained.stakes], COSTS),
            np.array(sweeps, SWEEP),
        )

    def plans(self, position: Position, most: int = 1) -> Records:
        """Up to `most` `PLAN` records for a position, best first. An empty tray has one, with no moves."""
        return found(self.search(*as_records([position]), most)[0])

    def search(self, states: Records, trays: Records, most: int) -> Records:
        """`PLAN` records of shape `(positions, most)`; one with an infinite rating stands for no plan."""
        return self._run(states, trays, most, 0)[0]

    def follow(self, states: Records, trays: Records, most: int) -> tuple[Records, Records]:
        """What `search` gives, and for each position the plan that following the hint plays."""
        return self._run(states, trays, most, len(states))

    def _run(self, states: Records, trays: Records, most: int, to_follow: int) -> tuple[Records, Records]:
        plans, followed = np.zeros((len(states), most), PLAN), np.zeros(to_follow, PLAN)
        plan_trays(*self._tables, thread_record(WORKSPACE), states, trays, plans, followed)
        return plans, followed


def as_records(positions: Sequence[Position]) -> tuple[Records, Records]:
    """Positions as kernels take them: a `STATE` and three `PIECE` records for each."""
    states = np.array([(to_words(each.bits), each.streak, each.grace) for each in positions], STATE)
    trays = bytearray().join(tray_records(each.rules, each.tray).tobytes() for each in positions)
    return states, np.ndarray((len(positions), 3), PIECE, trays)


def found(plans: Records) -> Records:
    """One position's row of plans, without the padding."""
    return plans[: bisect.bisect_left(plans["rating"].tolist(), math.inf)]
