"""`BlockEnv`: one game as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from numpy import empty
from numpy.typing import NDArray

from blockenv.compiler.jit import Direct
from blockenv.envs.episodes import BYTE, Episodes, make_info
from blockenv.envs.kernels import reset_one, step_one
from blockenv.envs.settings import RENDER_MODES, SettingAttributes, Settings
from blockenv.observations import DICT, Observation, action_space, observation_space
from blockenv.position import Position
from blockenv.rules import RulesSource, load_rules
from blockenv.validation import whole_number

_RESET, _STEP = Direct(reset_one), Direct(step_one)
_FLOAT = np.dtype(np.float32)


class BlockEnv(SettingAttributes, Env[Observation, int | np.integer[Any]]):
    """A block puzzle: place the tray's pieces in any order, and clear the lines that they fill.

    Actions: `((turn * tray_size + slot) * n + row) * n + col` puts the top-left corner of that slot's piece
        at `(row, col)`, after `turn` clockwise quarter turns. In rules with no turning, `turn` is 0.
        The legal actions are in `info["action_mask"]` and `action_masks()`.
    Observations: the board, the tray, the streak and any grace and preview, in the layout that `observation`
        names. The arrays of `Box` spaces are float32.
    Rewards: the move's points, unless `reward` or `death_penalty` is set.
    Start: the rules' first board or one of `starts`, with the next board number of the seed's stream. The
        reset options `board_number`, `board` and `position` choose otherwise.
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
        starts: a list of boards or positions. Each episode draws one, all equally likely, and is crowded from
            there. Its board number deals any pieces that the start does not give.

    Each setting is also an attribute. Assigning it takes effect, or raises for `game` and `observation`.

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
        )
        self._episodes = Episodes(settings)
        self.observation_space = observation_space(settings.rules, observation, floats=True)
        self.action_space = action_space(settings.rules)
        self._action_count, self._table = settings.rules.action_count, settings.rules.table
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
            observation = _as_floats(episodes.observation_list(episodes.records)[0])
            [mask] = episodes.masks(episodes.records)
            self._board_number = int(episodes.records["game"]["board_number"][0])
        self._running, self._score = True, 0
        return observation, make_info(mask, 0, 0, self._board_number, False)

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play an action."""
        episodes = self._episodes
        settings = episodes.settings
        if not self._running:
            episodes.started()
            raise ResetNeeded("the episode has ended; call reset() to start the next")
        if type(action) is not int or not 0 <= action < self._action_count:
            action = whole_number("the action", action, 0, self._action_count - 1)
        if settings.illegal_action == "raise":
            episodes.refuse_illegal(np.array([action], np.int64))

        # The arrays and the info are made in line, since each call of a function slows a step by about 6%.
        mask, layout = empty(self._action_count, BYTE), episodes.layout
        observation: Observation
        if layout == DICT:
            board, tray = empty(episodes.board_shape, BYTE), empty(episodes.tray_shape, BYTE)
            streak: NDArray[Any] = empty(1, _FLOAT)
            observation = {"board": board, "streak": streak, "tray": tray}
        else:
            board = tray = streak = episodes.cells
        points, lines, illegal, over = _STEP[layout](
            self._table, episodes.records, action, layout, board, tray, streak, mask
        )
        if layout != DICT:
            observation = board.astype(_FLOAT)
        elif episodes.extended:
            observation = _as_floats(episodes.extend(observation, episodes.records))

        self._score += points
        if over:
            self._running = False
            if illegal:
                episodes.illegal_ends.add(1)
        info = {
            "action_mask": mask,
            "score": self._score,
            "lines": lines,
            "board_number": self._board_number,
            "illegal_action": illegal,
        }
        reward = settings.shaped_reward(points, not illegal, over) if settings.shapes_rewards else points
        return observation, float(reward), over, False, info

    def _start_next(self) -> tuple[Observation, NDArray[np.int8]]:
        """Start the stream's next game, and return its observation and mask."""
        episodes = self._episodes
        mask, layout = empty(self._action_count, BYTE), episodes.layout
        observation: Observation
        if layout == DICT:
            board, tray = empty(episodes.board_shape, BYTE), empty(episodes.tray_shape, BYTE)
            streak: NDArray[Any] = empty(1, _FLOAT)
            observation = {"board": board, "streak": streak, "tray": tray}
        else:
            board = tray = streak = episodes.cells
        starts, crowding = episodes.settings.start_pool.records, episodes.settings.crowding
        self._board_number = _RESET[layout](
            self._table, episodes.records, starts, crowding, layout, board, tray, streak, mask
        )
        if layout != DICT:
            observation = board.astype(_FLOAT)
        elif episodes.extended:
            observation = _as_floats(episodes.extend(observation, episodes.records))
        return observation, mask

    def action_masks(self) -> NDArray[np.bool_]:
        """Return a bool for each action: whether it is legal."""
        return self._episodes.masks(self._episodes.started()).view(np.bool_).ravel()

    @property
    def position(self) -> Position:
        """What the player sees, as agents and `hint` take it."""
        return self._episodes.position(0)

    def _refuse_step_limit(self, _: object) -> None:
        raise AttributeError(
            "a single environment's max_episode_steps is a wrapper; give it to gymnasium.make"
        )

    max_episode_steps = property(fset=_refuse_step_limit)

    def render(self) -> Any:
        """Return the position as text or as an RGB array."""
        return self._episodes.render(0)


def _as_floats(observation: Observation) -> Observation:
    """Return an observation with the arrays of its `Box` spaces as float32."""
    if not isinstance(observation, dict):
        return observation.astype(_FLOAT)
    return {key: part.astype(_FLOAT) if part.ndim == 1 else part for key, part in observation.items()}
