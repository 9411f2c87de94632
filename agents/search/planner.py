"""`Planner`: the beam search, set up with its networks, costs and beam widths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from blockenv.agents.search.beam import SEARCH, WORKSPACE, search_positions
from blockenv.agents.search.features.block import thread_record
from blockenv.agents.search.features.catalog import feature_tables
from blockenv.agents.search.network import Network, network_table
from blockenv.agents.search.plan import PLAN
from blockenv.agents.search.value import GOALS, Costs
from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import MOST_PLANNED, PIECE, STATE, Records
from blockenv.position import Position, tray_bytes
from blockenv.rules import Rules

ALL_PLACEMENTS = 128
"""More than a piece has, unless it may be turned."""


class Budget(NamedTuple):
    """The widths of one sweep: after a plan's first move, after each later one, and for whole plans."""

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
"""The sweeps of each goal and effort. A later one runs only if the best plan so far is too risky."""
UNORDERED_EFFORTS = {
    "quick": (Budget(16, 3, 16, 5, 16), Budget(16, 8, 32, 16, 32), _complete(96, 48, 48)),
    "normal": (Budget(16, 6, 32, 10, 16), Budget(64, 32, 96, 48, 48), _complete(384, 192, 192)),
    "deep": _DEEP,
}
"""Without move ordering, networks rank the early moves less well, so the sweeps keep more of them."""


class Expectimax(NamedTuple):
    """When a search under a refill averages over the next piece, and how widely. See `beam.EXPECTIMAX`."""

    threshold: float
    candidates: int
    draws: int
    budget: Budget


EXPECTIMAX_EFFORTS = {
    "quick": Expectimax(-3.5, 3, 20, Budget(2, 0, 2, 0, 3)),
    "normal": Expectimax(-4.6, 4, 28, Budget(3, 0, 3, 0, 4)),
    "deep": Expectimax(-7.0, 8, 64, Budget(16, 4, 16, 6, 16)),
}


@dataclass(frozen=True, eq=False)
class SearchNetworks:
    """One goal's networks, which the search stage of training learns. `value.py` explains their outputs.

    Attributes:
        leaf_filter: a cheap estimate of `risk` that picks the whole plans to rate closely.
        risk: rates a board that awaits a new tray.
        thresholds: the log risks above which the second and third sweeps run.
        move_ordering: a cheap estimate of the best plan from a position with pieces left.
            Format 1 had none.
        costs: turn the outputs into points. Format 1 had none, and ranks by risk alone.
        borrowed_from: the preset that trained them, or "general", if these rules did not.
    """

    leaf_filter: Network
    risk: Network
    thresholds: tuple[float, float]
    move_ordering: Network | None = None
    costs: Costs = Costs()  # noqa: RUF009 (a tuple)
    borrowed_from: str | None = None

    @property
    def by_name(self) -> dict[str, Network]:
        """The networks, by the names that files and settings know them by."""
        named = {"sieve": self.leaf_filter, "scout": self.move_ordering, "risk": self.risk}
        return {name: network for name, network in named.items() if network}

    def __post_init__(self) -> None:
        if not all(0 <= price < 1e30 for price in self.costs):
            raise ValueError("its prices must be finite, and not negative")
        outputs = 3 if self.costs.streak_price else 2 if self.costs.price else 1
        if any(each.widths[-1] < outputs for each in self.by_name.values()):
            raise ValueError(f"its prices need networks with {outputs} outputs")


def plan_length(rules: Rules) -> int:
    """Return how many moves a whole plan has after a deal: one for each piece in view, up to a limit."""
    return min(rules.tray_size + rules.preview, MOST_PLANNED)


def budgets_for(trained: SearchNetworks | None, goal: str, effort: str) -> Sequence[Budget]:
    """Return the sweeps with which these networks search."""
    return (EFFORTS[goal] if trained and trained.move_ordering else UNORDERED_EFFORTS)[effort]


class Planner:
    """Finds the best plans that place a whole tray. Threads may share one.

    Args:
        trained: None before the search stage. The actor then does every job, and a later sweep runs only if
            there is no plan yet.
        budgets: one for each of up to three sweeps.

    Attributes:
        tables: the rules, their geometry and the `SEARCH` record, as kernels take them.
    """

    def __init__(
        self,
        rules: Rules,
        actor: Network,
        trained: SearchNetworks | None,
        budgets: Sequence[Budget],
        goal: str = "safe",
        has_risk: bool = True,
        expectimax: Expectimax = EXPECTIMAX_EFFORTS["normal"],
    ) -> None:
        actor = actor.negated()
        trained = trained or SearchNetworks(actor, actor, (math.inf, math.inf))
        sweeps = [*map(_sweep, budgets, (math.inf, *trained.thresholds))]
        search = np.zeros(1, SEARCH)
        search["networks"] = network_table(
            rules, [trained.leaf_filter, trained.move_ordering, actor, trained.risk]
        )
        search["sweeps"][0, : len(sweeps)], search["sweep_count"] = sweeps, len(sweeps)
        search["costs"], search["goal"], search["has_risk"] = trained.costs, GOALS.index(goal), has_risk
        search["expectimax"] = *expectimax[:3], [_sweep(expectimax.budget, math.inf, is_rough=True)]
        self.tables = (*feature_tables(rules), search)

    def search(self, states: Records, trays: Records, most: int) -> Records:
        """Return each position's `most` best `PLAN` records, best first. An infinite rating means no plan.

        An empty tray has one plan, with no moves.
        """
        plans = np.zeros((len(states), most), PLAN)
        search_positions(*self.tables, thread_record(WORKSPACE), states, trays, plans)
        return plans


def _sweep(budget: Budget, threshold: float, is_rough: bool = False) -> tuple[object, ...]:
    return threshold, budget[::2], budget[1::2], is_rough  # A budget's shortlists and beams alternate.


def as_records(positions: Sequence[Position]) -> tuple[Records, Records]:
    """Return positions as kernels take them: a `STATE` and a tray of `PIECE` records for each."""
    states = np.array([(to_words(each.bits), each.streak, each.grace) for each in positions], STATE)
    trays = bytearray().join(map(tray_bytes, positions))
    return states, np.frombuffer(trays, PIECE).reshape(len(positions), -1)
