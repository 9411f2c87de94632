"""The games behind every environment: `Episodes` for `BlockEnv`, and `Batch` for the vector environments."""

import warnings
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from blockenv.compiler.jit import Direct
from blockenv.engine.dealing import GOLDEN, mix
from blockenv.engine.records import Records
from blockenv.envs import kernels
from blockenv.envs.settings import (
    NO_STEP_LIMIT,
    Options,
    Settings,
    options_per_game,
    read_options,
    start_records,
)
from blockenv.envs.thread_pool import ThreadPool
from blockenv.game import position_in
from blockenv.move import IllegalMoveError
from blockenv.observations import (
    DICT,
    LAYOUTS,
    PICTURE_CELLS,
    Observation,
    Shapes,
    streak_type,
    to_layout,
)
from blockenv.pictures import draw_rgb, draw_text
from blockenv.position import Position, why_illegal
from blockenv.validation import whole_number

# numpy makes an array faster from a dtype than from a type.
BYTE, _BOOL = np.dtype(np.int8), np.dtype(np.bool_)
_FLOAT, _INTEGER = np.dtype(np.float32), np.dtype(np.int64)

_ALL_IN_SPACE = Direct(kernels.all_in_space)
OWN_KERNEL = 256
"""A batch of at least so many games is worth compiling a kernel for its rules alone."""
_OUTGROWS_CACHE = 2**15
_NO_FINALS = np.empty(0, kernels.EPISODE)
_AUTORESET_CODES = {
    AutoresetMode.NEXT_STEP: kernels.NEXT_STEP,
    AutoresetMode.SAME_STEP: kernels.SAME_STEP,
    AutoresetMode.DISABLED: kernels.DISABLED,
}


class Episodes:
    """An environment's games, and all that is done to them between steps.

    Attributes:
        records: an `EPISODE` record for each game. They are the games' whole state.
        layout: the layout that the kernels write.
        extended: whether observations hold a grace, a preview or an int32 streak, which `extend` must add.
        cells: where a single environment has a "flat" or "planes" observation written, before it is cast.
        generator: the one that the streams of board numbers came from. A reset with another draws new ones.
    """

    def __init__(self, settings: Settings, *, illegal_ends_to_warn: int = 10) -> None:
        self.settings, self.rules = settings, settings.rules
        self._streak_type, shapes = streak_type(self.rules), Shapes.of(self.rules)
        self.extended = shapes.has_grace or shapes.preview > 0 or self._streak_type is not np.int8
        self.layout = DICT if self.extended else LAYOUTS.index(settings.observation)
        self.board_shape, self.tray_shape = shapes.parts["board"], shapes.parts["tray"]
        self.array_shape = shapes.flat if settings.observation == "flat" else shapes.planes
        self.cells: NDArray[Any] = np.empty(self.array_shape, BYTE)
        self.records = np.zeros(settings.num_envs, kernels.EPISODE)
        self.generator: np.random.Generator | None = None
        self.illegal_ends = IllegalEnds(illegal_ends_to_warn)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Dask and joblib may unpickle an array as a read-only view of their own memory.
        vars(self).update(state, records=state["records"].copy(), cells=state["cells"].copy())

    def reset(
        self,
        seeds: Sequence[int | None],
        options: Options | Sequence[Options],
        random: np.random.Generator,
        chosen: NDArray[np.bool_] | None = None,
    ) -> None:
        """Start the chosen games, or all. One without a seed keeps its stream. An error changes nothing."""
        records = self.records.copy()
        if random is not self.generator:
            records["stream"] = random.integers(2**64, size=len(records), dtype=np.uint64)
        unseeded = records["stream"].copy()
        seeded = {index: seed for index, seed in enumerate(seeds) if seed is not None}
        records["stream"][list(seeded)] = _streams(list(seeded.values()))
        if (listed := options_per_game(options, len(records))) is None:
            self._start(records, options)
        for index, each in enumerate(listed or ()):
            self._start(records[index : index + 1], each)
        chosen = np.ones(len(records), np.bool_) if chosen is None else chosen
        if (records["game"]["over"] & chosen).any():
            raise ValueError(
                "the first tray has no legal move on that board, so the game would be over before it began; "
                "empty some of its cells, or choose another tray or board number"
            )
        self.records["stream"] = unseeded
        self.records[chosen] = records[chosen]
        self.generator = random

    def _start(self, records: Records, options: object) -> None:
        table, settings = self.rules.table, self.settings
        if chosen := read_options(self.rules, options):
            number, position = chosen
            kernels.start_chosen(table, records, start_records([position]), number or kernels.FROM_STREAM)
        else:
            kernels.start_episodes(table, records, settings.start_pool.records, settings.crowding)

    def started(self) -> Records:
        """Return the records. Raise ResetNeeded before the first reset."""
        if self.generator is None:
            raise ResetNeeded("no game has started yet; call reset() first")
        return self.records

    def empty_observations(self, count: int) -> tuple[Observation, tuple[Any, Any, Any]]:
        """Return new arrays for a batch's observations: as callers get them, and as kernels take them."""
        if self.layout != DICT:
            array = np.empty((count, *self.array_shape), BYTE)
            flat = array.ravel()
            return array, (flat, flat, flat)
        board, tray = np.empty((count, *self.board_shape), BYTE), np.empty((count, *self.tray_shape), BYTE)
        streak = np.empty((count, 1), BYTE)
        return {"board": board, "streak": streak, "tray": tray}, (board, tray, streak)

    def extend(self, observations: dict[str, Any], records: Records) -> Observation:
        """Add the full streak, the grace and the preview to what a kernel wrote, in the user's layout."""
        games, shape, layout = records["game"], observations["streak"].shape, self.settings.observation
        observations["streak"] = games["streak"].astype(self._streak_type).reshape(shape)
        if self.rules.highest_grace:
            observations["grace"] = games["grace"].astype(np.int8).reshape(shape)
        if count := self.rules.preview:
            pictures = self.rules.bag["picture"][:, :PICTURE_CELLS].take(games["preview"][:, :count], axis=0)
            observations["preview"] = pictures.reshape(*shape[:-1], count, *self.tray_shape[1:])
        return observations if layout == "dict" else to_layout(observations, layout)

    def observations(self, records: Records) -> Observation:
        """Return the observations of these records, as a batch."""
        observations, arrays = self.empty_observations(len(records))
        kernels.write_observations(self.rules.table, records, self.layout, *arrays)
        return self.extend(observations, records) if self.extended else observations

    def observation_list(self, records: Records) -> list[Observation]:
        """Return the observations of these records, one by one."""
        batch = self.observations(records)
        if not isinstance(batch, dict):
            return list(batch)
        return list(map(dict, map(zip, repeat(tuple(batch)), zip(*batch.values(), strict=True))))

    def masks(self, records: Records) -> NDArray[np.int8]:
        """Return the action masks of these records."""
        masks = np.empty((len(records), self.rules.action_count), BYTE)
        kernels.write_masks(self.rules.table, records, masks)
        if self.settings.autoreset_mode is AutoresetMode.NEXT_STEP:
            masks[records["game"]["over"]] = 1  # Such a game's next action is ignored.
        return masks

    def position(self, index: int) -> Position:
        """Return what the player of one game sees."""
        return position_in(self.rules, self.started()["game"][index].tobytes())

    def render(self, index: int) -> Any:
        """Return one game as text or as an RGB array, or None without a render mode."""
        if self.settings.render_mode is None:
            return None
        draw = draw_text if self.settings.render_mode == "ansi" else draw_rgb
        return draw(self.position(index), score=int(self.records["game"]["score"][index]))

    def refuse_illegal(self, actions: NDArray[np.int64]) -> None:
        """Raise IllegalMoveError for the first illegal action, with the reason."""
        index = kernels.first_illegal(self.rules.table, self.records, actions)
        if index >= 0:
            error = why_illegal(self.position(index), int(actions[index]))
            raise IllegalMoveError(f"in game {index}, {error}") if len(actions) > 1 else error


class Step(NamedTuple):
    """What a step did to each game of a batch.

    Attributes:
        infos: an array for each key of a single environment's info.
        finals: with same-step autoreset, the last state of each game that ended; other rows are garbage.
            The observations and `infos["action_mask"]` are then the new games', and all else the old ones'.
    """

    observations: Observation
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    infos: dict[str, Any]
    finals: Records


class Batch(Episodes):
    """Episodes that one compiled call steps together, with a step limit, autoreset and threads."""

    def __init__(self, settings: Settings, *, illegal_ends_to_warn: int = 10) -> None:
        super().__init__(settings, illegal_ends_to_warn=illegal_ends_to_warn)
        self._built_in = self.rules if settings.num_envs >= OWN_KERNEL else None
        self.pool = ThreadPool(settings.threads)
        self._scratches = np.zeros(settings.threads, kernels.SCRATCH)
        self._autoreset = _AUTORESET_CODES[AutoresetMode(settings.autoreset_mode)]
        self._action_count = self.rules.action_count

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_scratches": state["_scratches"].copy()})

    def step(self, actions: Any) -> Step:
        """Play one action in each game; a game that had ended restarts instead. An error changes nothing."""
        records, settings = self.started(), self.settings
        count, actions = len(records), self._checked_actions(actions)
        if settings.illegal_action == "raise":
            self.refuse_illegal(actions)
        restarted = records["ended"].copy() if settings.shapes_rewards else None
        observations, (board, tray, streak) = self.empty_observations(count)
        finals = np.empty(count, kernels.EPISODE) if self._autoreset == kernels.SAME_STEP else _NO_FINALS
        masks, rewards = np.empty((count, self._action_count), BYTE), np.empty(count, _FLOAT)
        counts, flags = np.empty((kernels.COUNTS, count), _INTEGER), np.empty((kernels.FLAGS, count), _BOOL)
        self.pool.run(
            kernels.batch_kernel(self._built_in, count >= _OUTGROWS_CACHE)[self.layout],
            self._scratches,
            self.rules.table,
            records,
            actions,
            settings.max_episode_steps or NO_STEP_LIMIT,
            settings.start_pool.records,
            settings.crowding,
            self._autoreset,
            finals,
            self.layout,
            board,
            tray,
            streak,
            masks,
            rewards,
            counts,
            flags,
        )
        terminated, illegal = flags[kernels.TERMINATED], flags[kernels.ILLEGAL]
        if restarted is not None:
            rewards[:] = settings.shaped_reward(rewards, ~(restarted | illegal), terminated)
        if self.extended:
            observations = self.extend(observations, records)
        if 1 in illegal.tobytes():  # Much quicker than `any`.
            self.illegal_ends.add(int(illegal.sum()))
        infos = make_info(
            masks, counts[kernels.SCORE], counts[kernels.LINES], counts[kernels.BOARD_NUMBER], illegal
        )
        return Step(observations, rewards, terminated, flags[kernels.TRUNCATED], infos, finals)

    def _checked_actions(self, actions: Any) -> NDArray[np.int64]:
        """Return a copy of the actions, all inside the action space. An ended game's may be anything."""
        given, records = np.asarray(actions), self.records
        if given.shape != records.shape:
            raise ValueError(f"actions must have shape {records.shape}, one for each game, not {given.shape}")
        if given.dtype.kind in "iu":
            numbers = given.astype(_INTEGER)
            if _ALL_IN_SPACE[None](numbers, records, self._action_count):
                return numbers
        pairs = enumerate(zip(np.asarray(actions, object), records["ended"], strict=True))
        checked = [
            0 if ended else whole_number(f"game {index}'s action", action, 0, self._action_count - 1)
            for index, (action, ended) in pairs
        ]
        return np.array(checked, np.int64)

    def positions(self) -> list[Position]:
        """Return what the player of each game sees."""
        return [self.position(index) for index in range(len(self.records))]


def make_info(mask: Any, score: Any, lines: Any, board_number: Any, illegal: Any) -> dict[str, Any]:
    """Return the info of one game, or of a batch given arrays."""
    return {
        "action_mask": mask,
        "score": score,
        "lines": lines,
        "board_number": board_number,
        "illegal_action": illegal,
    }


class IllegalEnds:
    """Counts the episodes that an illegal action ended, and warns at `limit` that the mask is ignored.

    Environments that exist when a warning is given share it, so a `DummyVecEnv` of eight warns once.
    """

    _warnings_given = 0

    def __init__(self, limit: int) -> None:
        self._left, self._warnings_before = limit, IllegalEnds._warnings_given

    def add(self, count: int) -> None:
        """Count this many more."""
        self._left -= count
        if self._left <= 0 and IllegalEnds._warnings_given <= self._warnings_before:
            IllegalEnds._warnings_given = self._warnings_before + 1
            warnings.warn(
                "Many episodes have ended on an illegal action. Most actions are illegal in most positions, "
                "so choose among info['action_mask']. Stable-Baselines3's PPO, evaluate_policy and "
                "EvalCallback ignore the mask: use sb3-contrib's MaskablePPO, evaluate_policy and "
                "MaskableEvalCallback.",
                stacklevel=2,
            )


def _streams(seeds: Sequence[int]) -> NDArray[np.uint64]:
    """Return the first state of each seed's stream. Mixing sets neighbouring seeds' streams far apart."""
    words = [
        seed if seed < 2**64 else int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        for seed in seeds
    ]
    return np.asarray(mix(np.array(words, np.uint64) + GOLDEN))
