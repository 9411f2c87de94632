"""The games of the search stage: a population of boards that is dealt trays, round after round."""

import math
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.arrays import board_features, move_features
from blockenv.agents.search.planner import NETWORKS, SearchNetworks, plan_length
from blockenv.agents.search.value import RISK, Costs, has_long_streaks
from blockenv.training.features import MOST_SHAPES, features_for
from blockenv.training.settings import SearchSettings
from blockenv.training.value.learner import Objective, Task
from blockenv.training.value.model import Inputs, Samples
from blockenv.training.value.population import Generation, Population, sample_trays
from blockenv.training.value.rollouts import (
    NEVER_WIDEN,
    PLANS_KEPT,
    Deals,
    Player,
    ordering_examples,
    planned_states,
    play_deals,
)

_WARMUP_TRAYS, _WARMUP_BOARDS = 8, 256
_DECAY = 0.9  # The death rate and the points of a tray are running means over about ten rounds.
_LONGEST_LIFE = 1e6  # In trays. It bounds the price under rules that hardly ever end a game.
_BOARDS_FOR_AN_EXAMPLE = 4
_SAFE_STREAK_COST = 5  # In trays. At much more, the goal `safe` would die for its streak.
_VALUE_WEIGHT_LIMITS = 0.25, 4  # So that neither the risk's loss nor the value's swamps the other.


class Warmup(NamedTuple):
    """What a few trays from the first board show, before any learning.

    Attributes:
        population: the boards that training starts on.
        samples: the features of the positions met, from which the networks' whitening is worked out.
        ratings: how the player rated those boards.
    """

    player: Player
    population: Population
    points_per_tray: float
    inputs: Inputs
    samples: Samples
    ratings: NDArray[np.float32]


def warm_up(
    player: Player, settings: SearchSettings, seed: int, executor: Executor, most_shapes: int = MOST_SHAPES
) -> Warmup:
    """Play a few trays from the first board. `most_shapes` is as for `features_for`."""
    rules, rng, count = player.rules, np.random.default_rng([seed, 0]), min(settings.boards, _WARMUP_BOARDS)
    chances = np.divide(rules.weights, sum(rules.weights))
    population, found, equal_priorities = Population.of_new_games(rules, count), [], np.ones((count, 1))
    for _ in range(_WARMUP_TRAYS):
        ranks = rng.integers(1, PLANS_KEPT, (count, 1))
        ids = rng.choice(len(chances), (count, 1, plan_length(rules)), p=chances)
        deals = Deals(population.states, np.full(count, NEVER_WIDEN), ids, ranks)
        best, runner_ups, *_chances = play_deals(player, deals, executor, rng)
        generation = Generation(rules, best, runner_ups, population.weights[:, None])
        population = generation.next_population(count, settings.rival_share, equal_priorities, rng)
        found += [plans[plans["length"] > 0] for plans in (best, runner_ups)]
    if len(met := np.concatenate(found)) < 2:
        raise ValueError(
            f"in {rules.name} hardly any tray can be placed whole, even on the first board, "
            "so the search stage has nothing to learn; use smaller pieces or a larger board"
        )
    population = generation.next_population(settings.boards, settings.rival_share, equal_priorities, rng)

    states = planned_states(rules, met)
    inputs = {name: features_for(name, rules, most_shapes) for name in NETWORKS}
    samples = {name: board_features(rules, inputs[name], states) for name in ("risk", "leaf_filter")}
    trays = rules.bag.take(rng.choice(len(chances), (_WARMUP_BOARDS, plan_length(rules)), p=chances))
    some = rng.choice(states, _WARMUP_BOARDS)
    samples["move_ordering"] = move_features(rules, inputs["move_ordering"], some, trays)[1]
    return Warmup(player, population, generation.points_per_tray, inputs, samples, met["rating"])


class _RunningSums(NamedTuple):
    """Exponentially decaying sums over the rounds, which give the mean deaths and points of a tray."""

    rounds: float
    deaths: float
    points: float

    def add(self, deaths: float, points: float) -> "_RunningSums":
        """Return the sums after a round with these means."""
        return _RunningSums(
            _DECAY * self.rounds + 1, _DECAY * self.deaths + deaths, _DECAY * self.points + points
        )


class SelfPlay:
    """Plays one game for one goal with a task's target networks, and fills the task's replay buffer."""

    def __init__(self, warmup: Warmup, task: Task, settings: SearchSettings, executor: Executor) -> None:
        self._player, self._population, self._task = warmup.player, warmup.population, task
        self._value_scale = warmup.points_per_tray  # The networks give values in about this many points.
        self._rules, self._settings, self._executor = warmup.player.rules, settings, executor
        self._moves_per_tray = plan_length(self._rules)
        self._ordering_inputs = warmup.inputs["move_ordering"]
        given = warmup.player.trained
        self._thresholds = given.thresholds if given else (math.inf, math.inf)
        # The sums start with a guess that weighs a hundredth of a round.
        deaths = 0.01 * self._value_scale / given.costs.price if given and given.costs.price else 0.0001
        self._sums = _RunningSums(rounds=0.01, deaths=deaths, points=0.01 * self._value_scale)

    def step(self, rng: np.random.Generator) -> dict[str, float]:
        """Deal trays to the population, plan them, and go on to the boards that the plans leave."""
        settings, task, (states, weights) = self._settings, self._task, self._population
        player = self._player._replace(trained=self.networks())
        outputs, piece_danger = task.assess(states)
        trays, importance = sample_trays(self._rules, piece_danger, settings, rng)
        deals = Deals(states, outputs[:, RISK], trays, rng.integers(1, PLANS_KEPT, trays.shape[:2]))
        played = play_deals(player, deals, self._executor, rng)
        if self._rules.preview:  # There are too many orders of pieces to list, so the deals give the chance.
            death_chance = (importance * (played.best["length"] == 0)).mean(axis=1).clip(max=1)
            played = played._replace(death_chance=death_chance, fit_chance=1 - death_chance)
        task.buffer.add(deals, importance, played)
        some = rng.choice(len(states), len(states) // _BOARDS_FOR_AN_EXAMPLE, replace=False)
        task.ordering_examples.append(
            ordering_examples(
                player, states[some], trays[some, 0], self._ordering_inputs, task.rate_moves, rng
            )
        )

        generation = Generation(self._rules, played.best, played.runner_ups, weights[:, None] * importance)
        self._thresholds = generation.thresholds()
        self._sums = self._sums.add(float(weights @ played.death_chance), generation.points_per_tray)
        objective, best = self.objective(), played.best
        costs = objective.costs.price * np.exp(best["log_risk"].clip(-30, 0))
        costs += objective.costs.streak_price * np.exp(best["streak_risk"].clip(-30, 0))
        priorities = costs**settings.danger_bias
        self._population = generation.next_population(settings.boards, settings.rival_share, priorities, rng)
        death_rate = max(self._sums.deaths / self._sums.rounds, 1 / _LONGEST_LIFE)
        return {
            "estimated_moves_per_death": self._moves_per_tray / death_rate,
            "points_per_move": objective.mean_points / self._moves_per_tray,
        }

    def networks(self) -> SearchNetworks:
        """Return the goal's networks as they are now."""
        named, costs = self._task.export(), self.objective().costs
        leaf_filter, risk, move_ordering = named["leaf_filter"], named["risk"], named["move_ordering"]
        return SearchNetworks(leaf_filter, risk, self._thresholds, move_ordering, costs)

    def state(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs."""
        states, weights = self._population
        scalars = np.array([*self._thresholds, self._value_scale, *self._sums])
        return {"counters": scalars, "states": states.view(np.uint8), "weights": weights}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        wide, wider, self._value_scale, *sums = state["counters"].tolist()
        self._thresholds, self._sums = (wide, wider), _RunningSums(*sums)
        states = state["states"].copy().view(self._population.states.dtype)
        self._population = Population(states, state["weights"].copy())

    def objective(self) -> Objective:
        """Return the goal's prices at today's strength, and the weight of the value in the loss."""
        settings, sums = self._settings, self._sums
        death_rate, mean_points = sums.deaths / sums.rounds, sums.points / sums.rounds
        price, streak_price = (mean_points * trays for trays in self._trays_at_stake(death_rate))
        value_unit = self._value_scale * settings.promise_discount
        costs = Costs(*np.array([price, streak_price, value_unit], np.float32).tolist())
        # An error of 1 in the log risk misjudges a plan by about what an average board's risk costs. The
        # more that is, in the value's units, the less an error in the value matters beside it.
        mean_risk_cost = price * death_rate / (1 - settings.discount) / self._value_scale
        value_weight = 1 / float(np.clip(mean_risk_cost, *_VALUE_WEIGHT_LIMITS))
        return Objective(costs=costs, mean_points=mean_points, value_weight=value_weight)

    def _trays_at_stake(self, death_rate: float) -> tuple[float, float]:
        """Return what a death and a lost long streak cost, each in the points of so many trays."""
        long_streaks = has_long_streaks(self._rules)
        game_length = self._settings.game_moves / self._moves_per_tray  # In trays.
        if self._player.goal == "safe":
            return self._settings.caution / (death_rate + 1 / _LONGEST_LIFE), _SAFE_STREAK_COST * long_streaks
        if long_streaks:  # The score grows with the square of the streak, so most of it is always to come.
            return game_length, game_length / 2
        return 1 / (death_rate + 2 / game_length), 0  # On average, half of the game is to come.
