"""The search stage of a run, which learns each goal's networks by fitted value iteration.

A board's risk is the chance of a lost tray, plus `discount` times the mean risk of the boards that the best
plans leave. Its value is the mean of those plans' points, less the usual points of a tray, plus
`promise_discount` times the value of those boards.

Rules with a refill are learned as if all the pieces in view were dealt at once, and all had to be placed.
That is what the search plans, and it is harder than the real game.
"""

import copy
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.planner import plan_length
from blockenv.agents.search.value import has_long_streaks
from blockenv.agents.transfer import with_goals
from blockenv.training.settings import FEWEST_BOARDS, SearchSettings
from blockenv.training.value.learner import Learner, Task
from blockenv.training.value.model import imitate_actor, new_networks
from blockenv.training.value.rollouts import (
    Player,
)
from blockenv.training.value.self_play import SelfPlay, warm_up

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
            goal: _start_goal(start, goal, _share_of(settings, share), seed, device, executor)
            for goal, share in shares.items()
            if share
        }

    def step(self, progress: float) -> dict[str, float]:
        """Do a round for each goal."""
        rng = np.random.default_rng([self._seed, 1 + self.rounds])
        metrics: dict[str, float] = {}
        for goal, (play, learner) in self._goals.items():
            figures = play.step(rng) | learner.learn([play.objective()], progress, rng)
            metrics |= {_METRIC_PREFIXES[goal] + key: value for key, value in figures.items()}
        self.rounds += 1
        return metrics

    def checkpoint(self) -> Checkpoint:
        """Return the agent as it is now. A goal that is not trained keeps any networks that it had."""
        trained = {goal: play.networks() for goal, (play, _) in self._goals.items()}
        return with_goals(self._start, self._start.goals | trained)

    def state(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs."""
        states = {goal: learner.state() | play.state() for goal, (play, learner) in self._goals.items()}
        arrays = {f"{goal}.{name}": array for goal in states for name, array in states[goal].items()}
        return arrays | {"rounds": np.array(self.rounds)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. A goal that it lacks stays as it started."""
        self.rounds = int(state["rounds"])
        for goal, (play, learner) in self._goals.items():
            prefix = f"{goal}."
            if own := {
                key.removeprefix(prefix): each for key, each in state.items() if key.startswith(prefix)
            }:
                play.restore(own)
                learner.restore(own)


def _share_of(settings: SearchSettings, share: float) -> SearchSettings:
    boards, memory = (
        max(round(whole * share), FEWEST_BOARDS) for whole in (settings.boards, settings.memory)
    )
    return replace(settings, boards=boards, memory=memory)


def _start_goal(
    start: Checkpoint, goal: str, settings: SearchSettings, seed: int, device: str, executor: Executor
) -> tuple[SelfPlay, Learner]:
    """Start from the checkpoint's networks for this goal, or else its `safe` ones, or new ones."""
    if goal == "points" and not has_long_streaks(start.rules):  # Ordinary boards decide most of its score.
        settings = replace(
            settings, danger_bias=settings.danger_bias / 2, plain_share=(1 + settings.plain_share) / 2
        )
    given = start.goals.get(goal, start.search)
    warmup = warm_up(Player(start.rules, goal, start.actor, given), settings, seed, executor)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        online = new_networks(start.rules, given, settings, warmup.inputs, warmup.samples)
        if not given:
            imitate_actor(online, warmup.samples, warmup.ratings)
    task = Task(start.rules, warmup.inputs, online, copy.deepcopy(online), settings, device)
    return SelfPlay(warmup, task, settings, executor), Learner([task], settings)
