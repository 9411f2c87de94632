"""`Planner`: the beam search, set up with its networks, costs and beam widths."""

import itertools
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

_keys = itertools.count()


class Budget(NamedTuple):
    """The widths of one sweep: after a plan's first move, after each later one, and for whole plans."""

    first_beam: int
    later_beam: int
    finalists: int


_DEEP = (Budget(16, 24, 48), Budget(32, 64, 96), Budget(128, 256, 256))
EFFORTS = {
    "safe": {
        "quick": (Budget(1, 1, 4), Budget(2, 4, 8), Budget(8, 12, 16)),
        "normal": (Budget(5, 8, 16), Budget(16, 24, 48), Budget(32, 64, 96)),
        "deep": _DEEP,
    },
    "points": {
        "quick": (Budget(6, 8, 16), Budget(12, 16, 32), Budget(32, 48, 48)),
        "normal": (Budget(16, 24, 32), Budget(32, 48, 64), Budget(64, 128, 128)),
        "deep": (Budget(64, 96, 128), Budget(128, 192, 192), Budget(128, 256, 256)),
    },
}
"""The sweeps of each goal and effort. A later one runs only if the best plan so far is too risky."""
UNORDERED_EFFORTS = {
    "quick": (Budget(3, 5, 16), Budget(8, 16, 32), Budget(128, 48, 48)),
    "normal": (Budget(6, 12, 16), Budget(32, 48, 48), Budget(128, 192, 192)),
    "deep": (Budget(32, 48, 64), Budget(128, 192, 192), Budget(128, 1024, 1024)),
}
"""Without move ordering, networks rank the early moves less well, so the sweeps keep more of them."""


class Expectimax(NamedTuple):
    """When the hint averages over the next deal, and how widely.

    Attributes:
        threshold: how risky the best plan must be. With a refill it is a log risk. With whole trays it is on
            a scale where the second sweep's threshold is 0, and the third's is 1.
        candidates: the most plans, or with a refill first moves, that it compares.
        draws: the most deals that it averages over.
        budget: for the search after each.
    """

    threshold: float
    candidates: int
    draws: int
    budget: Budget


EXPECTIMAX_EFFORTS = {
    "safe": {
        "quick": Expectimax(0, 0, 0, Budget(2, 2, 4)),
        "normal": Expectimax(1.0, 5, 16, Budget(2, 2, 4)),
        "deep": Expectimax(-1.0, 6, 56, Budget(2, 2, 4)),
    },
    "points": {
        "quick": Expectimax(0, 0, 0, Budget(2, 2, 4)),
        "normal": Expectimax(-1.75, 4, 10, Budget(2, 2, 3)),
        "deep": Expectimax(-3.0, 6, 56, Budget(3, 4, 6)),
    },
    "refill": {
        "quick": Expectimax(-3.5, 3, 20, Budget(2, 2, 3)),
        "normal": Expectimax(-4.6, 4, 28, Budget(3, 3, 4)),
        "deep": Expectimax(-7.0, 8, 64, Budget(4, 6, 16)),
    },
}
"""By goal, or for either goal with a refill, and then by effort."""
NETWORKS = ("risk", "leaf_filter", "move_ordering")
WIDENING_QUANTILES = 0.8, 0.97
"""The shares of trays in real play that stay below each of `SearchNetworks.thresholds`."""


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


class Planner:
    """Finds the best plans that place a whole tray. Threads may share one.

    Args:
        trained: None before the search stage. The actor then does every job, and a later sweep runs only if
            there is no plan yet.
        budgets: one for each of up to three sweeps.
        expectimax: for advice; `search` never uses it.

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
        expectimax: Expectimax | None = None,
    ) -> None:
        actor = actor.negated()
        trained = trained or SearchNetworks(actor, actor, (math.inf, math.inf))
        sweeps = [*zip((math.inf, *trained.thresholds), budgets, itertools.repeat(False))]
        search = np.zeros(1, SEARCH)
        search["networks"] = network_table(
            rules, [trained.leaf_filter, trained.move_ordering, actor, trained.risk]
        )
        search["sweeps"][0, : len(sweeps)], search["sweep_count"] = sweeps, len(sweeps)
        search["costs"], search["goal"], search["has_risk"] = trained.costs, GOALS.index(goal), has_risk
        search["key"] = next(_keys)
        if expectimax:
            search["expectimax"] = *expectimax[:3], [(math.inf, expectimax.budget, True)]
        self.tables = (*feature_tables(rules), search)

    def search(self, states: Records, trays: Records, most: int) -> Records:
        """Return each position's `most` best `PLAN` records, best first. An infinite rating means no plan.

        An empty tray has one plan, with no moves.
        """
        plans = np.zeros((len(states), most), PLAN)
        search_positions(*self.tables, thread_record(WORKSPACE), states, trays, plans)
        return plans


def as_records(positions: Sequence[Position]) -> tuple[Records, Records]:
    """Return positions as kernels take them: a `STATE` and a tray of `PIECE` records for each."""
    states = np.array([(to_words(each.bits), each.streak, each.grace) for each in positions], STATE)
    trays = bytearray().join(map(tray_bytes, positions))
    return states, np.frombuffer(trays, PIECE).reshape(len(positions), -1)
