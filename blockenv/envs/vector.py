"""`BlockVectorEnv`: a batch of games as a Gymnasium vector environment."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from blockenv.envs.batch import Batch, Step
from blockenv.envs.layouts import Observation
from blockenv.envs.seeding import Seeds, spread
from blockenv.envs.single import BlockEnv
from blockenv.position import Position
from blockenv.rules import RulesSource
from blockenv.validation import check_choice


class BlockVectorEnv(VectorEnv[Observation, Any, Any]):
    """Equals a `SyncVectorEnv` of `BlockEnv`s step for step, given the same list of seeds.

    Args:
        autoreset_mode: when a game that has ended restarts. `NEXT_STEP`: in place of its next action, which
            is ignored. `SAME_STEP`: at once, with its end in `info["final_obs"]` and `info["final_info"]`.
            `DISABLED`: on `reset(options={"reset_mask": ended})`.
        max_episode_steps: truncate an episode after this many steps.
        threads: how many threads share a step. The results do not depend on it.

    The other arguments are those of `BlockEnv`.
    """

    metadata = {**BlockEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        game: RulesSource = "fit",
        num_envs: int = 1,
        *,
        observation: str = "dict",
        illegal_action: str = "terminate",
        crowding: int = 0,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        reward: str = "points",
        death_penalty: float = 0,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self._batch = Batch(
            game,
            num_envs,
            observation=observation,
            illegal_action=illegal_action,
            crowding=crowding,
            max_episode_steps=max_episode_steps,
            threads=threads,
            render_mode=render_mode,
            reward=reward,
            death_penalty=death_penalty,
        )
        self.rules, self.render_mode, self.num_envs = self._batch.rules, render_mode, len(self._batch.records)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = spaces.Discrete(self.rules.action_count)
        self._everyone = np.ones(self.num_envs, np.bool_)

    @functools.cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, because its bounds take ten times the memory of the games."""
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def action_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, likewise."""
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every game, or those in `options["reset_mask"]`. Options or positions may be a list."""
        batch, chosen = self._batch, self._chosen(options)
        batch.reset(spread(seed, self.num_envs), options, self.np_random, chosen)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            batch.generator = self.np_random
        return batch.observations(batch.records), _marked(batch.infos(batch.records), chosen.copy())

    def _chosen(self, options: Any) -> NDArray[np.bool_]:
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            return self._everyone
        chosen = np.asarray(options["reset_mask"])
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be a bool array of shape ({self.num_envs},)")
        if not chosen.all():
            self._batch.running()
        return chosen

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Play one action in each game. If one is refused, none is played."""
        if self.autoreset_mode is AutoresetMode.DISABLED and self._batch.records["ended"].any():
            raise ResetNeeded("an episode has ended; call reset(options={'reset_mask': ended}) first")
        at_once = self.autoreset_mode is AutoresetMode.SAME_STEP
        step = self._batch.step(actions, restart_at_once=at_once)
        infos = _marked(step.infos, self._everyone.copy())
        if at_once:
            self._move_to_finals(step, infos)
        return step.observations, step.rewards, step.terminated, step.truncated, infos

    def _move_to_finals(self, step: Step, infos: dict[str, Any]) -> None:
        """Put each ended game's info under `final_info`, and the new game's in its place."""
        batch, done = self._batch, step.terminated | step.truncated
        ended = np.flatnonzero(done)
        if not len(ended):
            return
        finals = step.finals.take(ended)
        observations = np.empty(self.num_envs, object)
        observations[ended] = np.fromiter(batch.each_observation(finals), object, len(ended))
        last = {"action_mask": np.zeros(infos["action_mask"].shape, np.int8)}
        last["action_mask"][ended] = batch.masks(finals)
        for key in ("score", "lines", "board_number", "illegal_action"):
            last[key] = infos[key] * done
            infos[key][ended] = 0
        infos["board_number"][ended] = batch.records["game"]["board_number"][ended]
        infos.update(
            final_obs=observations, _final_obs=done, final_info=_marked(last, done), _final_info=done
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, shape `(num_envs, 3·n·n)`."""
        return self._batch.masks(self._batch.running()).view(np.bool_)

    @property
    def positions(self) -> list[Position]:
        """What the player of each game sees."""
        return [self._batch.position(index) for index in range(self.num_envs)]

    def render(self) -> tuple[Any, ...]:
        """Each game as text or as an RGB array."""
        return tuple(self._batch.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """End the threads."""
        if hasattr(self, "_batch"):  # Gymnasium also closes an environment whose arguments were refused.
            self._batch.crew.close()


def _marked(infos: dict[str, Any], present: NDArray[np.bool_]) -> dict[str, Any]:
    """Add Gymnasium's `_key` entries, which say which games each `key` is for."""
    infos["_action_mask"] = infos["_score"] = infos["_lines"] = present
    infos["_board_number"] = infos["_illegal_action"] = present
    return infos
