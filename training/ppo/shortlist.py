"""What PPO trains on: each position as a shortlist of its best-rated moves, with shaped rewards.

A trained policy gives nearly all of its probability to a few of its hundred or so moves. With only those in
the observation, features are computed once for each step played, and no epoch rates hopeless moves again.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn, VecEnvWrapper
from torch import Tensor

from blockenv.agents.afterstates import observed_records
from blockenv.agents.policy import NO_MOVE, Actor
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.training.policy import AfterstatePolicy
from blockenv.training.ppo.danger import move_dangers
from blockenv.training.runs.settings import TrainingSettings


class ShortlistEnv(VecEnvWrapper):
    """An observation is the features of the shortlist's moves, best first, and an action is a place in it.

    The mask rules out the places that no move fills.

    Args:
        width: how many features the actor reads.

    Attributes:
        actor: rates the moves. Set it before each reset.
        deaths: how many games have ended since the last reset.
    """

    actor: Actor

    def __init__(self, games: BlockVecEnv, width: int, settings: TrainingSettings) -> None:
        self._rules, self._settings, length = games.rules, settings, settings.shortlist
        super().__init__(games, spaces.Box(-np.inf, np.inf, (length, width)), spaces.Discrete(length))
        self._rng = np.random.default_rng(0)
        self.deaths = 0

    def seed(self, seed: int | None = None) -> Any:
        """Decide the next reset's games, and the noise in their rewards."""
        self._rng = np.random.default_rng(seed)
        return super().seed(seed)

    def reset(self) -> VecEnvObs:
        """Start new games."""
        self.deaths = 0
        return self._shortlist(self.venv.reset())

    def step_async(self, actions: NDArray[Any]) -> None:
        """Hold the moves at these places."""
        self._chosen = self._moves[np.arange(self.num_envs), actions]
        self.venv.step_async(self._chosen["action"])

    def step_wait(self) -> VecEnvStepReturn:
        """Play them. No game is truncated, so each that ends has died."""
        observations, points, died, infos = self.venv.step_wait()
        self.deaths += int(died.sum())
        settings = self._settings
        dangers = move_dangers(self._rules, self._states, self._trays, self._chosen, self._rng)
        rewards = points * settings.point_reward - dangers**settings.danger_power * settings.death_penalty
        return self._shortlist(observations), rewards, died, infos

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> Any:
        """`MaskablePPO` asks for the masks this way."""
        if method_name == "action_masks":
            return self._moves["action"] != NO_MOVE
        return super().env_method(method_name, *arguments, **keywords)

    def _shortlist(self, observations: Any) -> VecEnvObs:
        self._states, self._trays = observed_records(self._rules, observations)
        moves, ratings, features = self.actor.shortlists(self._states, self._trays, self._settings.shortlist)
        best_first = np.arange(self.num_envs)[:, None], np.lexsort((moves["action"], -ratings))
        self._moves = moves[best_first]
        return np.asarray(features[best_first])


class ShortlistPolicy(AfterstatePolicy):
    """The same networks and the same policy, reading features that a `ShortlistEnv` has worked out."""

    def _rate(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        assert isinstance(obs, Tensor)
        return self.actor(obs.flatten(0, 1)).view(obs.shape[:2]), obs[:, 0]

    def _check(self, space: spaces.Space[Any]) -> None:
        """The observation is the shortlist's, and no user's."""
