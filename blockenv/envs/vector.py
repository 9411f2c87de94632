"""`BlockVectorEnv`: a batch of games as a Gymnasium vector environment."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from blockenv.envs.episodes import Batch, Step, make_info
from blockenv.envs.settings import BatchSettingAttributes, Seeds, Settings, seed_per_game
from blockenv.envs.single import BlockEnv
from blockenv.observations import Observation, action_space, observation_space
from blockenv.position import Position
from blockenv.rules import RulesSource, load_rules


class BlockVectorEnv(BatchSettingAttributes, VectorEnv[Observation, Any, Any]):
    """A batch of games that one compiled call steps. It plays as a `SyncVectorEnv` of `BlockEnv`s would.

    Its observations are integers, mostly int8, where theirs are float32.

    Args:
        num_envs: how many games, up to 2^24.
        autoreset_mode: when a game that has ended restarts. `NEXT_STEP`: in place of its next action, which
            is ignored, so a terminated game's mask allows every action. `SAME_STEP`: at once, with its end in
            `info["final_obs"]` and `info["final_info"]`. `DISABLED`: when it is in a reset's `reset_mask`.
        max_episode_steps: truncate an episode after this many steps.
        threads: how many threads share a step. The results do not depend on it.

    The other arguments are those of `BlockEnv`. Each is also an attribute. Assigning it takes effect, or
    raises for `game`, `observation`, `num_envs`, `autoreset_mode` and `threads`.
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
        starts: Sequence[Any] | None = None,
    ) -> None:
        settings = Settings(
            rules=load_rules(game),
            observation=observation,
            illegal_action=illegal_action,
            crowding=crowding,
            render_mode=render_mode,
            reward=reward,
            death_penalty=death_penalty,
            starts=starts,
            num_envs=num_envs,
            max_episode_steps=max_episode_steps,
            threads=threads,
            autoreset_mode=autoreset_mode,
        )
        # Gymnasium's checker plays a few random steps in every game, which should bring no warning.
        self._episodes = Batch(settings, illegal_ends_to_warn=20 * settings.num_envs)
        self._autoreset_mode = settings.autoreset_mode  # `step` reads this faster than the setting.
        self.metadata = {**self.metadata, "autoreset_mode": settings.autoreset_mode}
        self.single_observation_space = observation_space(settings.rules, observation)
        self.single_action_space = action_space(settings.rules)
        self._everyone = np.ones(self.num_envs, np.bool_)

    @functools.cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """The batch's space. Made on first use, since its bounds take ten times the games' memory."""
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def action_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """The batch's space, also made on first use."""
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every game, or those in `options["reset_mask"]`. Options or positions may be a list."""
        batch, chosen = self._episodes, self._reset_mask(options)
        batch.reset(seed_per_game(seed, self.num_envs), options, self.np_random, chosen)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            batch.generator = self.np_random
        games, count = batch.records["game"], self.num_envs
        scores, numbers = games["score"].copy(), games["board_number"].astype(np.int64)
        lines, illegal = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        infos = make_info(batch.masks(batch.records), scores, lines, numbers, illegal)
        return batch.observations(batch.records), _with_key_masks(infos, chosen.copy())

    def _reset_mask(self, options: Any) -> NDArray[np.bool_]:
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            return self._everyone
        chosen = np.asarray(options["reset_mask"])
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be a bool array of shape ({self.num_envs},)")
        if not chosen.all():
            self._episodes.started()
        return chosen

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Play one action in each game. If one is refused, none is played."""
        if self._autoreset_mode is AutoresetMode.DISABLED and self._episodes.records["ended"].any():
            raise ResetNeeded("an episode has ended; call reset(options={'reset_mask': ended}) first")
        step = self._episodes.step(actions)
        infos = _with_key_masks(step.infos, self._everyone.copy())
        if self._autoreset_mode is AutoresetMode.SAME_STEP:
            self._move_to_finals(step, infos)
        return step.observations, step.rewards, step.terminated, step.truncated, infos

    def _move_to_finals(self, step: Step, infos: dict[str, Any]) -> None:
        """Put each ended game's info under `final_info`, and the new game's in its place."""
        batch, done = self._episodes, step.terminated | step.truncated
        ended = np.flatnonzero(done)
        if not len(ended):
            return
        finals = step.finals.take(ended)
        observations = np.empty(len(done), object)
        observations[ended] = np.fromiter(batch.observation_list(finals), object, len(ended))
        last = {"action_mask": np.zeros(infos["action_mask"].shape, np.int8)}
        last["action_mask"][ended] = batch.masks(finals)
        for key in ("score", "lines", "board_number", "illegal_action"):
            last[key] = infos[key] * done
            infos[key][ended] = 0
        infos["board_number"][ended] = batch.records["game"]["board_number"][ended]
        infos.update(
            final_obs=observations, _final_obs=done, final_info=_with_key_masks(last, done), _final_info=done
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """Return `info["action_mask"]` as bools, of shape `(num_envs, actions)`."""
        return self._episodes.masks(self._episodes.started()).view(np.bool_)

    @property
    def positions(self) -> list[Position]:
        """What the player of each game sees."""
        return self._episodes.positions()

    def render(self) -> tuple[Any, ...]:
        """Return each game as text or as an RGB array."""
        return tuple(self._episodes.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """End the threads."""
        if hasattr(self, "_episodes"):  # Gymnasium also closes an environment whose arguments were refused.
            self._episodes.pool.close()


def _with_key_masks(infos: dict[str, Any], present: NDArray[np.bool_]) -> dict[str, Any]:
    """Add Gymnasium's `_key` entries, which say which games each `key` is for, and return the infos."""
    infos["_action_mask"] = infos["_score"] = infos["_lines"] = present
    infos["_board_number"] = infos["_illegal_action"] = present
    return infos
