"""The search stage of a run, which learns each goal's networks by fitted value iteration.

A board's risk is the chance of a lost tray, plus `discount` times the mean risk of the boards that the best
plans leave. Its value is the mean of those plans' points, less the usual points of a tray, plus
`promise_discount` times the value of those boards.

Rules with a refill are learned as if all the pieces in view were dealt at once, and all had to be placed.
That is what the search plans, and it is harder than the real game.
"""

import copy
import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.arrays import board_features, move_features
from blockenv.agents.search.planner import SearchNetworks, plan_length
from blockenv.agents.search.value import RISK, Costs, has_long_streaks
from blockenv.agents.transfer import with_goals
from blockenv.training.features import MOST_SHAPES, features_for
from blockenv.training.settings import FEWEST_BOARDS, SearchSettings
from blockenv.training.value.learner import Learner, Objective
from blockenv.training.value.model import NETWORKS, Inputs, Samples, Whitened, imitate_actor, new_networks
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
_METRIC_PREFIXES = {"safe": "", "points": "points_goal_"}


class SearchTrainer:
    """Trains a PPO agent for search, a round at a time. The results do not depend on the executor."""

    def __init__(
        self, start: Checkpoint, settings: SearchSettings, seed: int, device: str, executor: Executor
    ) -> None:
        self.rounds, self._start, self._seed = 0, start, seed
        power = plan_length(start.rules) / 3  # The settings give each discount for three moves.
        settings = replace(
            settings, discount=settings.discount**power, promise_discount=settings.promise_discount**power
        )
        shares = {"safe": 1 - settings.points_share, "points": settings.points_share}
        self._goals = {
            goal: _goal_trainer(start, goal, _share_of(settings, share), seed, device, executor)
            for goal, share in shares.items()
            if share
        }

    def step(self, progress: float) -> dict[str, float]:
        """Do a round for each goal."""
        rng = np.random.default_rng([self._seed, 1 + self.rounds])
        metrics: dict[str, float] = {}
        for goal, trainer in self._goals.items():
            metrics |= {
                _METRIC_PREFIXES[goal] + key: value for key, value in trainer.step(progress, rng).items()
            }
        self.rounds += 1
        return metrics

    def checkpoint(self) -> Checkpoint:
        """Return the agent as it is now. A goal that is not trained keeps any networks that it had."""
        trained = {goal: trainer.networks() for goal, trainer in self._goals.items()}
        return with_goals(self._start, self._start.goals | trained)

    def state(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs."""
        states = {goal: trainer.state() for goal, trainer in self._goals.items()}
        arrays = {f"{goal}.{name}": array for goal in states for name, array in states[goal].items()}
        return arrays | {"rounds": np.array(self.rounds)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. A goal that it lacks stays as it started."""
        self.rounds = int(state["rounds"])
        for goal, trainer in self._goals.items():
            prefix = f"{goal}."
            if own := {
                key.removeprefix(prefix): each for key, each in state.items() if key.startswith(prefix)
            }:
                trainer.restore(own)


def _share_of(settings: SearchSettings, share: float) -> SearchSettings:
    boards, memory = (
        max(round(whole * share), FEWEST_BOARDS) for whole in (settings.boards, settings.memory)
    )
    return replace(settings, boards=boards, memory=memory)


def _goal_trainer(
    start: Checkpoint, goal: str, settings: SearchSettings, seed: int, device: str, executor: Executor
) -> "GoalTrainer":
    """Return a trainer of the start's networks for this goal, or else of its `safe` ones, or of new ones."""
    given = start.goals.get(goal, start.search)
    warmup = warm_up(Player(start.rules, goal, start.actor, given), settings, seed, executor)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        online = new_networks(start.rules, given, settings, warmup.inputs, warmup.samples)
        if not given:
            imitate_actor(online, warmup.samples, warmup.ratings)
    return GoalTrainer(warmup, online, copy.deepcopy(online), settings, device, executor)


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


class GoalTrainer:
    """Trains one goal's networks on one game. `online`, `target` and `rules_count` are as for `Learner`."""

    def __init__(
        self,
        warmup: Warmup,
        online: Mapping[str, Whitened],
        target: Mapping[str, Whitened],
        settings: SearchSettings,
        device: str,
        executor: Executor,
        rules_count: int = 1,
    ) -> None:
        self._player, self._population = warmup.player, warmup.population
        self._value_scale = warmup.points_per_tray  # The networks give values in about this many points.
        self._rules, self._settings, self._executor = warmup.player.rules, settings, executor
        self._moves_per_tray = plan_length(self._rules)
        self._ordering_inputs = warmup.inputs["move_ordering"]
        self._learner = Learner(self._rules, warmup.inputs, online, target, settings, device, rules_count)
        given = warmup.player.trained
        self._thresholds = given.thresholds if given else (math.inf, math.inf)
        # The sums start with a guess that weighs a hundredth of a round.
        deaths = 0.01 * self._value_scale / given.costs.price if given and given.costs.price else 0.0001
        self._sums = _RunningSums(rounds=0.01, deaths=deaths, points=0.01 * self._value_scale)

    def step(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Deal trays to the population, plan them, and learn from these deals and earlier ones."""
        settings, learner, (states, weights) = self._settings, self._learner, self._population
        player = self._player._replace(trained=self.networks())
        outputs, piece_danger = learner.assess(states)
        trays, importance = sample_trays(self._rules, piece_danger, settings, rng)
        deals = Deals(states, outputs[:, RISK], trays, rng.integers(1, PLANS_KEPT, trays.shape[:2]))
        played = play_deals(player, deals, self._executor, rng)
        if self._rules.preview:  # There are too many orders of pieces to list, so the deals give the chance.
            death_chance = (importance * (played.best["length"] == 0)).mean(axis=1).clip(max=1)
            played = played._replace(death_chance=death_chance, fit_chance=1 - death_chance)
        learner.buffer.add(deals, importance, played)
        some = rng.choice(len(states), len(states) // _BOARDS_FOR_AN_EXAMPLE, replace=False)
        learner.ordering_examples.append(
            ordering_examples(
                player, states[some], trays[some, 0], self._ordering_inputs, learner.rate_moves, rng
            )
        )

        generation = Generation(self._rules, played.best, played.runner_ups, weights[:, None] * importance)
        self._thresholds = generation.thresholds()
        self._sums = self._sums.add(float(weights @ played.death_chance), generation.points_per_tray)
        objective, best = self._objective(), played.best
        costs = objective.costs.price * np.exp(best["log_risk"].clip(-30, 0))
        costs += objective.costs.streak_price * np.exp(best["streak_risk"].clip(-30, 0))
        priorities = costs**settings.danger_bias
        self._population = generation.next_population(settings.boards, settings.rival_share, priorities, rng)
        death_rate = max(self._sums.deaths / self._sums.rounds, 1 / _LONGEST_LIFE)
        return {
            "estimated_moves_per_death": self._moves_per_tray / death_rate,
            "points_per_move": objective.mean_points / self._moves_per_tray,
            **learner.learn(objective, progress, rng),
        }

    def networks(self) -> SearchNetworks:
        """Return the goal's networks as they are now."""
        named, costs = self._learner.export(), self._objective().costs
        leaf_filter, risk, move_ordering = named["leaf_filter"], named["risk"], named["move_ordering"]
        return SearchNetworks(leaf_filter, risk, self._thresholds, move_ordering, costs)

    def state(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs."""
        states, weights = self._population
        scalars = np.array([*self._thresholds, self._value_scale, *self._sums])
        own = {"counters": scalars, "states": states.view(np.uint8), "weights": weights}
        return self._learner.state() | own

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        wide, wider, self._value_scale, *sums = state["counters"].tolist()
        self._thresholds, self._sums = (wide, wider), _RunningSums(*sums)
        states = state["states"].copy().view(self._population.states.dtype)
        self._population = Population(states, state["weights"].copy())
        self._learner.restore(state)

    def _objective(self) -> Objective:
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
