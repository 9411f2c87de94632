"""What PPO trains on: each position as a shortlist of its best-rated moves, with shaped rewards.

A trained policy gives nearly all of its probability to a few of its hundred or so moves. With only those in
the observation, features are computed once for each step played, and no epoch rates hopeless moves again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn, VecEnvWrapper
from torch import Tensor

from blockenv.agents.afterstates import batch_afterstates, feature_names
from blockenv.compiler.decorators import kernel
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.training.policy import AfterstatePolicy
from blockenv.training.runs.settings import TrainingSettings

_NO_MOVE = -1


class ShortlistEnv(VecEnvWrapper):
    """An observation is the features of the shortlist's moves, best first, and an action is a place in it.

    The mask rules out the places that no move fills.

    Attributes:
        rate: gives a rating for each row of features. Set it before the first reset.
        deaths: how many games have ended since the last reset.
    """

    rate: Callable[[NDArray[np.float32]], NDArray[np.float32]]

    def __init__(self, games: BlockVecEnv, settings: TrainingSettings) -> None:
        self._rules, self._settings = games.rules, settings
        length, width = settings.shortlist, len(feature_names(games.rules))
        super().__init__(games, spaces.Box(-np.inf, np.inf, (length, width)), spaces.Discrete(length))
        self._actions = np.full((self.num_envs, length), _NO_MOVE)
        self.deaths = 0

    def reset(self) -> VecEnvObs:
        """Start new games."""
        self.deaths = 0
        return self._shortlist(self.venv.reset())

    def step_async(self, actions: NDArray[Any]) -> None:
        """Hold the moves at these places."""
        self.venv.step_async(self._actions[np.arange(self.num_envs), actions])

    def step_wait(self) -> VecEnvStepReturn:
        """Play them. No game is truncated, so each that ends has died."""
        observations, points, died, infos = self.venv.step_wait()
        self.deaths += int(died.sum())
        rewards = points * self._settings.point_reward - died * self._settings.death_penalty
        return self._shortlist(observations), rewards, died, infos

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> Any:
        """`MaskablePPO` asks for the masks this way."""
        if method_name == "action_masks":
            return self._actions != _NO_MOVE
        return super().env_method(method_name, *arguments, **keywords)

    def _shortlist(self, observations: Any) -> VecEnvObs:
        moves = batch_afterstates(self._rules, observations)
        rows = np.full_like(self._actions, _NO_MOVE)
        _keep_best(moves.games, self.rate(moves.features), rows)
        self._actions = np.where(rows == _NO_MOVE, _NO_MOVE, moves.actions[rows])
        return moves.features.take(rows, axis=0)


class ShortlistPolicy(AfterstatePolicy):
    """The same networks and the same policy, reading features that a `ShortlistEnv` has worked out."""

    def rate(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """The actor's rating for each row of features."""
        with torch.no_grad():
            return np.asarray(self.actor(torch.as_tensor(features, device=self.device))[:, 0].cpu())

    def _rate(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        assert isinstance(obs, Tensor)
        return self.actor(obs.flatten(0, 1)).view(obs.shape[:2]), obs[:, 0]

    def _check(self, space: spaces.Space[Any]) -> None:
        """The observation is the shortlist's, and no user's."""


@kernel
def _keep_best(games: NDArray[np.int64], ratings: NDArray[np.float32], rows: NDArray[np.int64]) -> None:
    """Insert each move's row into its game's list, which is sorted best first and starts as `_NO_MOVE`."""
    length = rows.shape[1]
    for row in range(len(games)):
        best, place = rows[games[row]], length
        while place and (best[place - 1] == _NO_MOVE or ratings[best[place - 1]] < ratings[row]):
            if place < length:
                best[place] = best[place - 1]
            place -= 1
        if place < length:
            best[place] = row
