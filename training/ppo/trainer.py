"""`PPOTrainer`: the first stage of a run, on sb3-contrib's `MaskablePPO`."""

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.policy import Actor
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.rules import Rules
from blockenv.training.inputs import features_for
from blockenv.training.policy import load_weights, policy_arguments
from blockenv.training.ppo.shortlist import ShortlistEnv, ShortlistPolicy
from blockenv.training.runs.settings import TrainingSettings
from blockenv.training.torch_networks import learner_state, restore_learner

_METRICS = ("loss", "value_loss", "entropy_loss", "approx_kl", "explained_variance")


class PPOTrainer:
    """Trains from nothing, given rules, or from a checkpoint.

    Each round seeds itself from the run's seed and its own number, and starts new games. So only the weights
    and the optimizer pass from one round to the next, and a resumed run equals one that never stopped.
    """

    def __init__(self, start: Rules | Checkpoint, settings: TrainingSettings, device: str) -> None:
        self.rounds = 0
        self._settings, self._start = settings, start
        self._learning_rate = settings.learning_rate
        if isinstance(start, Checkpoint):
            arguments = policy_arguments(start)
        else:
            widths = {"actor_widths": settings.actor_widths, "critic_widths": settings.critic_widths}
            arguments = {"game": start, "features": features_for("actor", start), **widths}
        games = BlockVecEnv(arguments["game"], settings.games, crowding=settings.crowding)
        self._env = ShortlistEnv(games, len(arguments["features"]), settings)
        self._seed_round(0)
        self._model = MaskablePPO(
            ShortlistPolicy,
            self._env,
            learning_rate=lambda _: self._learning_rate,
            n_steps=settings.round_moves,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.discount,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy_bonus,
            policy_kwargs=arguments | {"optimizer_kwargs": {"eps": 1e-5, "fused": True}},
            device=device,
        )
        self._model.set_logger(Logger(None, []))
        self._policy = cast(ShortlistPolicy, self._model.policy)
        if isinstance(start, Checkpoint):
            load_weights(self._policy, start)

    def step(self, progress: float) -> dict[str, float]:
        """Play one round's moves and learn from them, given the share of the budget that is used."""
        self._learning_rate = self._settings.learning_rate * (1 - progress)
        self._seed_round(self.rounds + 1)
        weights = self._policy.checkpoint()
        self._env.actor = Actor(weights.rules, weights.actor)
        self._model.learn(self._settings.round_steps)
        metrics = {name: float(self._model.logger.name_to_value[f"train/{name}"]) for name in _METRICS}
        if not (math.isfinite(metrics["loss"]) and np.isfinite(self._policy.parameters_to_vector()).all()):
            raise FloatingPointError("the loss is no longer finite")
        self.rounds += 1
        death_rate = self._env.deaths / self._settings.round_steps
        return metrics | {"training_death_rate": death_rate, "learning_rate": self._learning_rate}

    def checkpoint(self) -> Checkpoint:
        """The weights as they are now, with any search networks that the run started from."""
        weights, start = self._policy.checkpoint(), self._start
        return (
            replace(weights, search=start.search, points=start.points)
            if isinstance(start, Checkpoint)
            else weights
        )

    def state(self) -> dict[str, NDArray[Any]]:
        """The round, the weights and Adam's moments."""
        return learner_state(self._policy, self._policy.optimizer) | {"rounds": np.array(self.rounds)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        self.rounds = int(state["rounds"])
        restore_learner(self._policy, self._policy.optimizer, state)

    def _seed_round(self, number: int) -> None:
        choices, games = np.random.SeedSequence(self._settings.seed, spawn_key=[number]).generate_state(
            2, "u8"
        )
        set_random_seed(int(choices) % 2**32)
        self._env.seed(int(games))
