"""`BlockEnv`: one game as a Gymnasium environment."""

from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy import empty
from numpy.typing import NDArray

from blockenv.compiler.jit import Direct
from blockenv.envs.episodes import BYTE, RENDER_MODES, Episodes
from blockenv.envs.layouts import TRAY_SHAPE, Observation
from blockenv.envs.observing import DICT
from blockenv.envs.step_kernels import reset_one, step_one
from blockenv.position import Position
from blockenv.rules import RulesSource
from blockenv.validation import whole_number

_RESET, _STEP = Direct(reset_one), Direct(step_one)


class BlockEnv(Env[Observation, int | np.integer[Any]]):
    """A block puzzle: place the tray's three pieces in any order, and clear the lines that they fill.

    Actions: `(slot * n + row) * n + col` puts the top-left corner of that slot's piece at `(row, col)`.
        The legal ones are in `info["action_mask"]` and `action_masks()`.
    Observations: the board, the tray, the streak and any grace, in a layout of `blockenv.envs.layouts`.
    Rewards: the move's points, unless `reward` or `death_penalty` is set.
    Start: the rules' first board, with the next board number of the seed's stream. The reset options
        `board_number`, `board` and `position` choose otherwise.
    End: terminated when no piece in the tray fits, or after an illegal action.
    Info: `action_mask`, `score` so far, `lines` that the move cleared, `board_number`, `illegal_action`.

    Args:
        game: a preset's name, a rules file or `Rules`.
        observation: "dict", "flat" or "planes".
        illegal_action: "terminate" ends the episode with no points; "raise" raises and plays nothing.
        crowding: start each game after 0 to this many random moves, which score nothing and never end it.
        render_mode: None, "ansi" or "rgb_array".
        reward: "points", or "survival" for 1 a move. `info["score"]` is always the true score.
        death_penalty: subtracted from the reward of a step that terminates the episode.

    Versions: v0 is the first.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        game: RulesSource = "fit",
        *,
        observation: str = "dict",
        illegal_action: str = "terminate",
        crowding: int = 0,
        render_mode: str | None = None,
        reward: str = "points",
        death_penalty: float = 0,
    ) -> None:
        self._episodes = episodes = Episodes(
            game,
            1,
            observation=observation,
            illegal_action=illegal_action,
            crowding=crowding,
            render_mode=render_mode,
            reward=reward,
            death_penalty=death_penalty,
        )
        self.rules, self.render_mode = episodes.rules, render_mode
        self.observation_space = episodes.observation_space
        self.action_space = spaces.Discrete(self.rules.action_count)
        self._action_count, self._table = self.rules.action_count, self.rules.table
        board_shape = self.rules.size, self.rules.size
        self._shape = board_shape if episodes.layout == DICT else self.observation_space.shape or ()
        self._running = False
        self._score = self._board_number = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a game. The options are `board_number`, `board` and `position`."""
        episodes = self._episodes
        if seed is None and options is None and self.np_random is episodes.generator:
            observation, mask = self._start_next()
        else:
            seed = None if seed is None else whole_number("seed", seed, 0)
            episodes.reset([seed], [options], self.np_random)
            super().reset(seed=seed)
            episodes.generator = self.np_random
            [observation], [mask] = (
                episodes.each_observation(episodes.records),
                episodes.masks(episodes.records),
            )
            self._board_number = int(episodes.records["game"]["board_number"][0])
        self._running, self._score = True, 0
        return observation, {
            "action_mask": mask,
            "score": 0,
            "lines": 0,
            "board_number": self._board_number,
            "illegal_action": False,
        }

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play an action."""
        episodes = self._episodes
        if not self._running:
            episodes.running()
            raise ResetNeeded("the episode has ended; call reset() to start the next")
        if type(action) is not int or not 0 <= action < self._action_count:
            action = whole_number("the action", action, 0, self._action_count - 1)
        if episodes.raises:
            episodes.refuse_illegal(np.array([action], np.int64))

        # `_start_next` makes the same arrays. Sharing these lines in a method would slow a step by 6%.
        mask, layout = empty(self._action_count, BYTE), episodes.layout
        observation: Observation
        if layout == DICT:
            board, tray, streak = empty(self._shape, BYTE), empty(TRAY_SHAPE, BYTE), empty(1, BYTE)
            observation = {"board": board, "streak": streak, "tray": tray}
        else:
            observation = empty(self._shape, BYTE)
            board = tray = streak = observation.ravel()
        points, lines, over = _STEP[layout](
            self._table, episodes.records, action, layout, board, tray, streak, mask
        )
        if episodes.extended:
            observation = episodes.extend(observation, episodes.records)

        self._score += points
        if over:
            self._running = False
            if not points:
                episodes.illegal_ends.add(1)
        info = {
            "action_mask": mask,
            "score": self._score,
            "lines": lines,
            "board_number": self._board_number,
            "illegal_action": not points,
        }
        rewards = episodes.rewards
        return observation, float(rewards.of(points, over) if rewards.shaped else points), over, False, info

    def _start_next(self) -> tuple[Observation, NDArray[np.int8]]:
        """Start the stream's next game, and give its observation and mask."""
        episodes = self._episodes
        mask, layout = empty(self._action_count, BYTE), episodes.layout
        observation: Observation
        if layout == DICT:
            board, tray, streak = empty(self._shape, BYTE), empty(TRAY_SHAPE, BYTE), empty(1, BYTE)
            observation = {"board": board, "streak": streak, "tray": tray}
        else:
            observation = empty(self._shape, BYTE)
            board = tray = streak = observation.ravel()
        self._board_number = _RESET[layout](
            self._table, episodes.records, episodes.crowding, layout, board, tray, streak, mask
        )
        return episodes.extend(observation, episodes.records) if episodes.extended else observation, mask

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, shape `(3·n·n,)`."""
        return self._episodes.masks(self._episodes.running()).view(np.bool_).ravel()

    @property
    def position(self) -> Position:
        """What the player sees, as agents and `hint` take it."""
        return self._episodes.position(0)

    def render(self) -> Any:
        """The position as text or as an RGB array."""
        return self._episodes.render(0)
