"""`BlockVecEnv`: a batch of games as Stable-Baselines3 wants it. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from blockenv.engine.records import Records
from blockenv.envs.episodes import Batch, make_info
from blockenv.envs.settings import BatchSettingAttributes, Seeds, Setting, Settings, seed_per_game
from blockenv.envs.single import BlockEnv
from blockenv.observations import Observation, action_space, observation_space
from blockenv.position import Position
from blockenv.rules import RulesSource, load_rules

try:
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"BlockVecEnv needs {error.name}; in blockenv's folder, run: pip install '.[train]'", name=error.name
    ) from error


class BlockVecEnv(BatchSettingAttributes, VecEnv):
    """A batch of games behind SB3's `VecEnv` interface. It plays as a `DummyVecEnv` of `BlockEnv`s would.

    The arguments and their attributes are those of `BlockVectorEnv`. A game that ends restarts at once.
    It gives `BlockVectorEnv`'s integer arrays in `BlockEnv`'s float spaces, which `VecNormalize` needs.
    """

    def __init__(
        self,
        game: RulesSource = "fit",
        num_envs: int = 1,
        *,
        observation: str = "dict",
        illegal_action: str = "terminate",
        crowding: int = 0,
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
            autoreset_mode=AutoresetMode.SAME_STEP,
        )
        self._episodes = Batch(settings)
        self._actions: Any = None
        observations = observation_space(settings.rules, observation, floats=True)
        super().__init__(settings.num_envs, observations, action_space(settings.rules))
        self.metadata = {**self.metadata, **BlockEnv.metadata}

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """Set the seeds of the next reset, from one integer or a list, and return each game's."""
        self._seeds = seed_per_game(np.random.randint(2**31) if seed is None else seed, self.num_envs)
        return list(self._seeds)

    def reset(self) -> Observation:
        """Start every game, with the seeds and options that were set since the last reset."""
        batch = self._episodes
        options = self._options if any(self._options) else None
        batch.reset(self._seeds, options, batch.generator or np.random.default_rng())
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = _start_infos(batch, batch.records)
        return batch.observations(batch.records)

    def step_async(self, actions: NDArray[Any]) -> None:
        """Hold the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions. The info of a game that ends is its last, with `terminal_observation`."""
        batch = self._episodes
        step = batch.step(self._actions)
        infos = _step_infos(step.infos, step.truncated & ~step.terminated)
        dones = step.terminated | step.truncated
        [ended] = dones.nonzero()
        if len(ended):
            finals, starts = step.finals.take(ended), _start_infos(batch, batch.records.take(ended))
            endings = zip(
                ended.tolist(), batch.observation_list(finals), batch.masks(finals), starts, strict=True
            )
            for index, observation, mask, start in endings:
                infos[index]["terminal_observation"], infos[index]["action_mask"] = observation, mask
                self.reset_infos[index] = start
        return step.observations, step.rewards, dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action is legal, as bools of shape `(num_envs, actions)`."""
        return self._episodes.masks(self._episodes.started()).view(np.bool_)

    @property
    def positions(self) -> list[Position]:
        """What the player of each game sees."""
        return self._episodes.positions()

    def get_images(self) -> Sequence[Any]:
        """Return each game, drawn in the render mode."""
        return [self._episodes.render(index) for index in range(self.num_envs)]

    def close(self) -> None:
        """End the threads."""
        self._episodes.pool.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return each game's `position`, or an attribute of the batch once for each game."""
        if attr_name == "position":
            return [self._episodes.position(index) for index in self._get_indices(indices)]
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Change a setting, such as `crowding`, for all games. This also works through SB3's wrappers."""
        if not isinstance(getattr(type(self), attr_name, None), Setting):
            raise AttributeError(f"cannot set {attr_name!r}, which is no setting of a BlockVecEnv")
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise AttributeError(f"all games of a BlockVecEnv share one {attr_name}; leave out the indices")
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *_: Any, indices: VecEnvIndices = None, **__: Any) -> list[Any]:
        """Return each game's `action_masks` or `render`."""
        methods: dict[str, Any] = {"action_masks": self.action_masks, "render": self.get_images}
        if method_name not in methods:
            raise AttributeError(f"a BlockVecEnv's games have action_masks and render, not {method_name!r}")
        results = list(methods[method_name]())
        return results if indices is None else [results[index] for index in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Return False for each game. Only the whole batch can be wrapped, as by `VecMonitor`."""
        return [False for _ in self._get_indices(indices)]


def _step_infos(infos: dict[str, Any], timed_out: NDArray[np.bool_]) -> list[dict[str, Any]]:
    masks, *others = *infos.values(), timed_out
    return [
        {
            "action_mask": mask,
            "score": score,
            "lines": lines,
            "board_number": number,
            "illegal_action": illegal,
            "TimeLimit.truncated": late,
        }
        for mask, score, lines, number, illegal, late in zip(
            masks, *(each.tolist() for each in others), strict=True
        )
    ]


def _start_infos(batch: Batch, records: Records) -> list[dict[str, Any]]:
    pairs = zip(batch.masks(records), records["game"]["board_number"].tolist(), strict=True)
    return [make_info(mask, 0, 0, number, False) for mask, number in pairs]
