"""`GoalTrainer`: learns one goal's networks by fitted value iteration.

A board's risk is the chance of a lost tray, plus `discount` times the mean risk of the boards that the best
plans leave. Its promise is the mean of those plans' points, less the usual points of a tray, plus
`promise_discount` times the promise of those boards.
"""

import math
from concurrent.futures import Executor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.arrays import board_features, move_features
from blockenv.agents.search.planner import SearchNetworks
from blockenv.agents.search.value import RISK, Costs, has_long_streaks
from blockenv.engine.records import Records
from blockenv.training.inputs import MOST_SHAPES, features_for
from blockenv.training.search_settings import SearchSettings
from blockenv.training.value.dealing import PLANS_KEPT, Deals, Player, planned_states, play_deals
from blockenv.training.value.learner import Aims, Learner
from blockenv.training.value.model import GoalModel
from blockenv.training.value.population import Generation, Population, leaning_trays
from blockenv.training.value.scouting import scout_lessons

_OPENING_TRAYS, _OPENING_BOARDS = 8, 256
_RATE_MEMORY = 0.9  # The death rate and the points of a tray are running means over about ten rounds.
_LONGEST_LIFE = 1e6  # In trays. It bounds the price under rules that hardly ever end a game.
_BOARDS_FOR_A_LESSON = 4
_SAFE_LAPSE = 5  # In trays. At much more, the goal `safe` would die for its streak.


class GoalTrainer:
    """Trains the goal's networks of `start`, or else a copy of those that it has, or else new ones.

    Attributes:
        samples, ratings: the features of some opening boards, and how the first player rated them.
    """

    def __init__(
        self,
        start: Checkpoint,
        goal: str,
        settings: SearchSettings,
        seed: int,
        device: str,
        executor: Executor,
        shapes: int = MOST_SHAPES,
    ) -> None:
        self._rules, self._settings, self._executor = start.rules, settings, executor
        self._chances = np.array(start.rules.weights) / sum(start.rules.weights)
        trained = start.goals.get(goal, start.search)
        self._player = Player(start.rules, goal, start.actor, trained)
        rng = np.random.default_rng([seed, 0])
        opening, met = self._open_games(rng)
        self._population = opening.next_population(
            settings.boards, settings.rival_share, np.ones(opening.best.shape), rng
        )
        self._alarms = trained.alarms if trained else (math.inf, math.inf)
        self._unit = opening.points_per_tray
        self._sums = np.array(
            [0.01, 0.0001, 0.01 * self._unit]
        )  # Of rounds, their death rates and their points.
        if trained and trained.stakes.price:
            self._sums[1] = 0.01 * self._unit / trained.stakes.price

        states, trays = (
            planned_states(self._rules, met),
            self._rules.bag.take(self._plain_trays(_OPENING_BOARDS, rng)),
        )
        inputs = {name: features_for(name, self._rules, shapes) for name in ("risk", "sieve", "scout")}
        samples = {name: board_features(self._rules, inputs[name], states) for name in ("risk", "sieve")}
        starts = rng.choice(states, _OPENING_BOARDS)
        samples["scout"] = move_features(self._rules, inputs["scout"], starts, trays)[1]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            model = GoalModel(self._rules, trained, settings, shapes, samples)
            if not trained:
                model.imitate(samples, met["rating"])
        self.samples, self.ratings = samples, met["rating"]
        self.learner = Learner(self._rules, model, settings, device)

    def step(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Deal trays to the population, plan them, and learn from these deals and earlier ones."""
        settings, learner, (states, weights) = self._settings, self.learner, self._population
        player = self._player._replace(trained=self.networks())
        outputs, harmful = learner.assess(states)
        trays, importance = leaning_trays(self._chances, harmful, settings, rng)
        deals = Deals(states, outputs[:, RISK], trays, rng.integers(1, PLANS_KEPT, trays.shape[:2]))
        played = play_deals(player, deals, self._executor, rng)
        learner.memory.add(deals, importance, played)
        some = rng.choice(len(states), len(states) // _BOARDS_FOR_A_LESSON, replace=False)
        learner.lessons.append(scout_lessons(player, states[some], trays[some, 0], learner.scout, rng))

        generation = Generation(self._rules, played.best, played.rivals, weights[:, None] * importance)
        self._alarms = generation.alarms()
        self._sums = _RATE_MEMORY * self._sums + [1, weights @ played.loss, generation.points_per_tray]
        aims, best = self._aims(), played.best
        costs = aims.stakes.price * np.exp(best["risk"].clip(-30, 0))
        costs += aims.stakes.lapse_price * np.exp(best["lapse"].clip(-30, 0))
        lean = costs**settings.danger_bias
        self._population = generation.next_population(settings.boards, settings.rival_share, lean, rng)
        life = 3 / max(self._sums[1] / self._sums[0], 1 / _LONGEST_LIFE)
        rates = {"estimated_moves_per_death": life, "points_per_move": aims.usual_points / 3}
        return rates | learner.learn(aims, progress, rng)

    def networks(self) -> SearchNetworks:
        """The goal's networks as they are now."""
        steady, stakes = self.learner.steady, self._aims().stakes
        return SearchNetworks(
            steady.sieve.export(), steady.risk.export(), self._alarms, steady.scout.export(), stakes
        )

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs."""
        states, weights = self._population
        own = {"counters": np.array([*self._alarms, self._unit, *self._sums]), "weights": weights}
        return self.learner.state() | own | {"states": states.view(np.uint8)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        wide, wider, self._unit, *sums = state["counters"].tolist()
        self._alarms, self._sums = (wide, wider), np.array(sums)
        states = state["states"].copy().view(self._population.states.dtype)
        self._population = Population(states, state["weights"].copy())
        self.learner.restore(state)

    def _aims(self) -> Aims:
        settings, (death_rate, points) = self._settings, (self._sums[1:] / self._sums[0]).tolist()
        price, lapse_price = (points * trays for trays in self._trays_at_stake(death_rate))
        stakes = Costs(
            *np.array([price, lapse_price, self._unit * settings.promise_discount], np.float32).tolist()
        )
        usual_cost = price * death_rate / (1 - settings.discount) / self._unit
        return Aims(stakes, points, 1 / min(max(usual_cost, 0.25), 4))

    def _trays_at_stake(self, death_rate: float) -> tuple[float, float]:
        """What a death costs, and what the loss of a long streak does, in the points of so many trays."""
        long_streaks, trays = has_long_streaks(self._rules), self._settings.game_moves / 3
        if self._player.goal == "safe":
            return self._settings.caution / (death_rate + 1 / _LONGEST_LIFE), _SAFE_LAPSE * long_streaks
        if long_streaks:  # The score grows with the square of the streak, so most of it is always to come.
            return trays, trays / 2
        return 1 / (death_rate + 2 / trays), 0  # On average, half of the game is to come.

    def _plain_trays(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return rng.choice(len(self._chances), (count, 3), p=self._chances)

    def _open_games(self, rng: np.random.Generator) -> tuple[Generation, Records]:
        """Play a few trays from the first board. Gives the last of them, and the plans met on the way."""
        count, met = min(self._settings.boards, _OPENING_BOARDS), []
        population = Population.of_new_games(self._rules, count)
        for _ in range(_OPENING_TRAYS):
            never_widen, ranks = np.full(count, 1e9, np.float32), rng.integers(1, PLANS_KEPT, (count, 1))
            deals = Deals(population.states, never_widen, self._plain_trays(count, rng)[:, None], ranks)
            best, rivals, *_losses = play_deals(self._player, deals, self._executor, rng)
            generation = Generation(self._rules, best, rivals, population.weights[:, None])
            population = generation.next_population(
                count, self._settings.rival_share, np.ones(best.shape), rng
            )
            met += [plans[plans["length"] > 0] for plans in (best, rivals)]
        if sum(map(len, met)) < 2:
            raise ValueError(
                f"in {self._rules.name} hardly any tray can be placed whole, even on the first board, "
                "so the search stage has nothing to learn; use smaller pieces or a larger board"
            )
        return generation, np.concatenate(met)
