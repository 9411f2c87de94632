"""`MaskInObservation`: for libraries that look for the mask in the observation, and not in the info."""

from typing import Any, SupportsFloat

import numpy as np
from gymnasium import Env, Wrapper, spaces
from gymnasium.utils import RecordConstructorArgs

from blockenv.validation import check_choice

_STYLES: dict[str, tuple[str, str, Any]] = {
    "rllib": ("observations", "action_mask", np.float32),
    "tianshou": ("obs", "mask", np.bool_),
}


class MaskInObservation(Wrapper[dict[str, Any], Any, Any, Any], RecordConstructorArgs):
    """A wrapper that makes each observation a dict of the original one and the mask.

    Args:
        env: a single environment, which may be wrapped.
        style: "rllib" gives `{"observations": ..., "action_mask": float32}`.
            "tianshou" gives `{"obs": ..., "mask": bool}`.
    """

    def __init__(self, env: Env[Any, Any], style: str = "rllib") -> None:
        check_choice("style", style, list(_STYLES))
        if not isinstance(env, Env) or not isinstance(env.action_space, spaces.Discrete):
            raise ValueError("MaskInObservation wraps one environment, as gymnasium.make gives it")
        RecordConstructorArgs.__init__(self, style=style)
        Wrapper.__init__(self, env)
        self._key, self._mask_key, self._mask_type = _STYLES[style]
        mask = spaces.Box(0, 1, (int(env.action_space.n),), self._mask_type)
        self.observation_space = spaces.Dict({self._key: env.observation_space, self._mask_key: mask})

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Start a game."""
        observation, info = self.env.reset(seed=seed, options=options)
        return self._with_mask(observation, info), info

    def step(self, action: Any) -> tuple[dict[str, Any], SupportsFloat, bool, bool, dict[str, Any]]:
        """Play an action."""
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._with_mask(observation, info), reward, terminated, truncated, info

    def _with_mask(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        return {self._key: observation, self._mask_key: info["action_mask"].astype(self._mask_type)}
