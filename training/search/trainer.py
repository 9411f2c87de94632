"""The search stage: learning the risk of a board by fitted value iteration.

A board's risk is the mean, over the trays that it may be dealt, of 1 if the tray is lost and otherwise
`discount` times the risk of the board that the best plan leaves.
"""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint, SearchNetworks
from blockenv.agents.search.ranking import PLAN
from blockenv.engine.records import Records
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.search.boards import PLANS_KEPT, Deals, plan_deals
from blockenv.training.search.learner import RiskLearner
from blockenv.training.search.population import Generation, Population, leaning_trays

_OPENING_TRAYS = 8
_MOST_OPENING_BOARDS = 256
_NEVER_WIDEN = 1e9
_RATE_MEMORY = 0.9  # The reported death rate is a running mean over about ten rounds.


class SearchTrainer:
    """Trains a PPO agent for search, a round at a time. The results do not depend on the executor."""

    def __init__(
        self, start: Checkpoint, settings: SearchSettings, seed: int, device: str, executor: Executor
    ) -> None:
        self.rounds = 0
        self._start, self._settings, self._seed, self._executor = start, settings, seed, executor
        self._chances = np.array(start.rules.weights) / sum(start.rules.weights)
        self._alarms = start.search.alarms if start.search else (math.inf, math.inf)
        self._death_rate = 0.0
        self._population, met = self._open_games()
        self._learner = RiskLearner(start, settings, met, seed, device)

    def step(self, progress: float) -> dict[str, float]:
        """Deal trays to the population, plan them, and learn from these deals and earlier ones."""
        settings, population = self._settings, self._population
        rng = np.random.default_rng([self._seed, 1 + self.rounds])
        expected, harmful = self._learner.assess(population.boards)
        trays, importance = leaning_trays(self._chances, harmful, settings, rng)
        deals = Deals(population.boards, expected, trays, rng.integers(1, PLANS_KEPT, trays.shape[:2]))
        generation = self._play(self.checkpoint(), deals, population.weights[:, None] * importance)
        self._alarms = generation.alarms()
        self._population = generation.next_population(settings, settings.danger_bias, rng)

        self._learner.remember(deals, importance, generation.best)
        losses = self._learner.learn(progress, rng)
        self.rounds += 1
        self._death_rate += (1 - _RATE_MEMORY) * (generation.death_rate - self._death_rate)
        death_rate = self._death_rate / (1 - _RATE_MEMORY**self.rounds)
        return losses | ({"estimated_moves_per_death": 3 / death_rate} if death_rate else {})

    def checkpoint(self) -> Checkpoint:
        """The agent as it is now."""
        steady = self._learner.steady
        return replace(
            self._start, search=SearchNetworks(steady.sieve.export(), steady.risk.export(), self._alarms)
        )

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs."""
        counters = np.array([self.rounds, self._death_rate, *self._alarms])
        return self._learner.state() | {"counters": counters, **self._population._asdict()}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        rounds, self._death_rate, wide, wider = state["counters"].tolist()
        self.rounds, self._alarms = int(rounds), (wide, wider)
        self._population = Population(state["boards"].copy(), state["weights"].copy())
        self._learner.restore(state)

    def _open_games(self) -> tuple[Population, Records]:
        """Play a few trays from empty boards. Gives a first population, and the plans met on the way."""
        rng = np.random.default_rng([self._seed, 0])
        few = replace(self._settings, boards=min(self._settings.boards, _MOST_OPENING_BOARDS))
        population, met = Population.of_empty_boards(few.boards), np.zeros(0, PLAN)
        for _ in range(_OPENING_TRAYS):
            trays = rng.choice(len(self._chances), (few.boards, 1, 3), p=self._chances)
            expected = np.full(few.boards, _NEVER_WIDEN, np.float32)
            deals = Deals(population.boards, expected, trays, rng.integers(1, PLANS_KEPT, (few.boards, 1)))
            generation = self._play(self._start, deals, population.weights[:, None])
            population = generation.next_population(few, 0, rng)
            plans = np.concatenate([generation.best, generation.rivals])
            met = np.concatenate([met, plans[plans["length"] > 0]])
        if len(met) < 2:
            raise ValueError(
                f"in {self._start.rules.name} hardly any tray can be placed whole, even on an empty board, "
                "so the search stage has nothing to learn; use smaller pieces or a larger board"
            )
        return generation.next_population(self._settings, 0, rng), met

    def _play(self, player: Checkpoint, deals: Deals, likelihood: NDArray[np.float64]) -> Generation:
        plans = plan_deals(player, deals, self._executor)
        return Generation(plans[..., 0], plans[..., 1], likelihood)
