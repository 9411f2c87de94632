"""`Batch`: many games stepped by one compiled call. Both vector environments are adapters over it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.jit import Direct
from blockenv.engine.records import Records
from blockenv.envs.arguments import batch_actions
from blockenv.envs.batch_kernel import BOARD_NUMBER, ILLEGAL, LINES, SCORE, TERMINATED, TRUNCATED, step_many
from blockenv.envs.crew import Crew
from blockenv.envs.episode_kernels import EPISODE
from blockenv.envs.episodes import BYTE, Episodes
from blockenv.envs.layouts import Observation
from blockenv.rules import RulesSource
from blockenv.validation import whole_number

MOST_GAMES = 2**24
MOST_THREADS = 256
_NO_LIMIT = 2**63 - 1
_STEP = Direct(step_many)
_NO_FINALS = np.empty(0, EPISODE)
_FLOAT, _INTEGER, _BOOL = np.dtype(np.float32), np.dtype(np.int64), np.dtype(np.bool_)


class Step(NamedTuple):
    """What a step did to each game.

    Attributes:
        infos: an array for each key of a single environment's info.
        finals: after an immediate restart, the last state of each game that ended; the rest is garbage.
            The observations and `infos["action_mask"]` are then the new games', and all else the old ones'.
    """

    observations: Observation
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    infos: dict[str, Any]
    finals: Records


class Batch(Episodes):
    """Episodes with a time limit and threads, which restart by themselves."""

    def __init__(
        self, game: RulesSource, count: int, *, max_episode_steps: int | None, threads: int, **settings: Any
    ) -> None:
        super().__init__(game, whole_number("num_envs", count, 1, MOST_GAMES), **settings)
        limit = _NO_LIMIT if max_episode_steps is None else max_episode_steps
        self._max_steps = whole_number("max_episode_steps", limit, 1, _NO_LIMIT)
        self._action_count = self.rules.action_count
        self.crew = Crew(whole_number("threads", threads, 1, MOST_THREADS))

    def step(self, actions: Any, *, restart_at_once: bool) -> Step:
        """Play one action in each game; a game that had ended restarts instead. An error changes nothing."""
        records, new = self.running(), np.empty
        count, action_count = len(records), self._action_count
        actions = batch_actions(actions, records, action_count)
        if self.raises:
            self.refuse_illegal(actions)
        observations, parts = self.blank_observations(count)
        finals = new(count, EPISODE) if restart_at_once else _NO_FINALS
        mask, rewards = new((count, action_count), BYTE), new(count, _FLOAT)
        counts, flags = new((3, count), _INTEGER), new((3, count), _BOOL)
        self.crew.run(
            _STEP[self.layout],
            (self.rules.table, records, actions, self._max_steps, self.crowding, self.layout, finals),
            (*parts, mask, rewards, counts, flags),
        )
        terminated, illegal = flags[TERMINATED], flags[ILLEGAL]
        if self.rewards.shaped:
            rewards[:] = self.rewards.of(rewards, terminated)
        if self.extended:
            observations = self.extend(observations, records)
        if 1 in illegal.tobytes():  # Much quicker than `any`.
            self.illegal_ends.add(int(illegal.sum()))
        infos = _infos(mask, counts[SCORE], counts[LINES], counts[BOARD_NUMBER], illegal)
        return Step(observations, rewards, terminated, flags[TRUNCATED], infos, finals)

    def infos(self, records: Records) -> dict[str, Any]:
        """The infos of these records, as after a reset."""
        games, count = records["game"], len(records)
        score, numbers = games["score"].copy(), games["board_number"].astype(np.int64)
        return _infos(
            self.masks(records), score, np.zeros(count, np.int64), numbers, np.zeros(count, np.bool_)
        )


def _infos(mask: Any, score: Any, lines: Any, board_number: Any, illegal: Any) -> dict[str, Any]:
    return {
        "action_mask": mask,
        "score": score,
        "lines": lines,
        "board_number": board_number,
        "illegal_action": illegal,
    }
