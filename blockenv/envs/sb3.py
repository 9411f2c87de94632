"""`BlockVecEnv`: a batch of games as Stable-Baselines3 wants it. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper, spaces
from numpy.typing import NDArray

from blockenv.engine.records import Records
from blockenv.envs.batch import Batch
from blockenv.envs.layouts import Observation
from blockenv.envs.seeding import Seeds, spread
from blockenv.envs.single import BlockEnv
from blockenv.position import Position
from blockenv.rules import RulesSource

try:
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"BlockVecEnv needs {error.name}; in blockenv's folder, run: pip install '.[train]'", name=error.name
    ) from error


class BlockVecEnv(VecEnv):
    """Equals a `DummyVecEnv` of single environments step for step, given the same list of seeds.

    The arguments are those of `BlockVectorEnv`. A game that ends restarts at once, as SB3 expects.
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
    ) -> None:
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
        self.rules, self.render_mode = self._batch.rules, render_mode
        self._actions: Any = None
        actions = spaces.Discrete(self.rules.action_count)
        super().__init__(len(self._batch.records), self._batch.observation_space, actions)
        self.metadata = {**self.metadata, **BlockEnv.metadata}

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """Set the seeds of the next reset, from one integer or a list, and give each game's."""
        self._seeds = spread(np.random.randint(2**31) if seed is None else seed, self.num_envs)
        return list(self._seeds)

    def reset(self) -> Observation:
        """Start every game, with the seeds and options that were set since the last reset."""
        batch = self._batch
        options = self._options if any(self._options) else None
        batch.reset(self._seeds, options, batch.generator or np.random.default_rng())
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = _each_start_info(batch, batch.records)
        return batch.observations(batch.records)

    def step_async(self, actions: NDArray[Any]) -> None:
        """Hold the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions. The info of a game that ends is its last, with `terminal_observation`."""
        batch = self._batch
        step = batch.step(self._actions, restart_at_once=True)
        infos = _each_step_info(step.infos, step.truncated & ~step.terminated)
        dones = step.terminated | step.truncated
        [ended] = dones.nonzero()
        if len(ended):
            finals, starts = step.finals.take(ended), _each_start_info(batch, batch.records.take(ended))
            endings = zip(
                ended.tolist(), batch.each_observation(finals), batch.masks(finals), starts, strict=True
            )
            for index, observation, mask, start in endings:
                infos[index]["terminal_observation"], infos[index]["action_mask"] = observation, mask
                self.reset_infos[index] = start
        return step.observations, step.rewards, dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, shape `(num_envs, 3·n·n)`."""
        return self._batch.masks(self._batch.running()).view(np.bool_)

    @property
    def positions(self) -> list[Position]:
        """What the player of each game sees."""
        return [self._batch.position(index) for index in range(self.num_envs)]

    def get_images(self) -> Sequence[Any]:
        """Each game, drawn in the render mode."""
        return [self._batch.render(index) for index in range(self.num_envs)]

    def close(self) -> None:
        """End the threads."""
        self._batch.crew.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """A game's `position`, or an attribute of the batch once for each game."""
        if attr_name == "position":
            return [self._batch.position(index) for index in self._get_indices(indices)]
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Refused, because the games are no objects of their own."""
        raise AttributeError(f"cannot set {attr_name!r} on the games of a BlockVecEnv; make a new one")

    def env_method(self, method_name: str, *_: Any, indices: VecEnvIndices = None, **__: Any) -> list[Any]:
        """Each game's `action_masks` or `render`."""
        methods: dict[str, Any] = {"action_masks": self.action_masks, "render": self.get_images}
        if method_name not in methods:
            raise AttributeError(f"a BlockVecEnv's games have action_masks and render, not {method_name!r}")
        results = list(methods[method_name]())
        return results if indices is None else [results[index] for index in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """False for each game: wrap the batch, with `VecMonitor` for one."""
        return [False for _ in self._get_indices(indices)]


def _each_step_info(infos: dict[str, Any], timed_out: NDArray[np.bool_]) -> list[dict[str, Any]]:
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


def _each_start_info(batch: Batch, records: Records) -> list[dict[str, Any]]:
    numbers = records["game"]["board_number"].tolist()
    return [
        {"action_mask": mask, "score": 0, "lines": 0, "board_number": number, "illegal_action": False}
        for mask, number in zip(batch.masks(records), numbers, strict=True)
    ]
