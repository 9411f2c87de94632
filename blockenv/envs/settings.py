"""What a user tells an environment: its settings, and the seeds and options of a reset."""

import dataclasses
import difflib
import math
import numbers
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from blockenv.engine.records import GAME, Records
from blockenv.envs.kernels import first_hopeless
from blockenv.game import check_board_number, check_playable
from blockenv.observations import LAYOUTS
from blockenv.position import Position, write_position
from blockenv.rules import Rules
from blockenv.validation import check_choice, error_prefix, shown, whole_number

RENDER_MODES = ("ansi", "rgb_array")
NO_STEP_LIMIT = 2**63 - 1

Seeds = int | Sequence[int | None] | None
Options = Mapping[str, Any] | None


class StartPool(tuple[Position, ...]):
    """Checked positions to start from. `records` holds them as `GAME` records, for the kernels."""

    records: Records


@dataclasses.dataclass(kw_only=True)
class Settings:
    """An environment's checked settings. `BlockEnv` and `BlockVectorEnv` say what each means."""

    rules: Rules
    observation: str
    illegal_action: str
    crowding: int
    render_mode: str | None
    reward: str
    death_penalty: float
    starts: Sequence[Any] | None
    num_envs: int = 1
    max_episode_steps: int | None = None
    threads: int = 1
    autoreset_mode: AutoresetMode | str = AutoresetMode.DISABLED

    def __post_init__(self) -> None:
        check_choice("observation", self.observation, LAYOUTS)
        check_choice("illegal_action", self.illegal_action, ("terminate", "raise"))
        check_choice("render_mode", self.render_mode, (None, *RENDER_MODES))
        check_choice("reward", self.reward, ("points", "survival"))
        if not isinstance(self.autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", self.autoreset_mode, [mode.value for mode in AutoresetMode])
            self.autoreset_mode = AutoresetMode(self.autoreset_mode)
        self.crowding = whole_number("crowding", self.crowding, 0, 1000)
        self.num_envs = whole_number("num_envs", self.num_envs, 1, 2**24)
        self.threads = whole_number("threads", self.threads, 1, 256)
        if self.max_episode_steps is not None:
            self.max_episode_steps = whole_number(
                "max_episode_steps", self.max_episode_steps, 1, NO_STEP_LIMIT
            )
        penalty = self.death_penalty
        if isinstance(penalty, bool) or not (isinstance(penalty, numbers.Real) and 0 <= penalty < math.inf):
            raise ValueError(
                f"death_penalty is subtracted, so it must be a number from 0 up, not {shown(penalty)}"
            )
        self.death_penalty = float(penalty)
        self.shapes_rewards: bool = self.reward != "points" or self.death_penalty > 0
        self.start_pool: StartPool = _start_pool(self.rules, self.starts)
        self.starts = None if self.starts is None else self.start_pool

    def shaped_reward(self, points: Any, moved: Any, terminated: Any) -> Any:
        """Return the reward of one step, or of each step in arrays."""
        return (moved if self.reward == "survival" else points) - self.death_penalty * terminated


class Setting:
    """An attribute of an environment that stands for one of its `Settings`.

    Assigning it checks the value and applies it from the next step or start. A `fixed` one raises instead.
    """

    def __init__(self, field: str, *, fixed: bool = False) -> None:
        self._field, self._fixed = field, fixed

    def __get__(self, env: Any, owner: type) -> Any:
        return self if env is None else getattr(env._episodes.settings, self._field)

    def __set__(self, env: Any, value: Any) -> None:
        settings = env._episodes.settings
        if not self._fixed:
            env._episodes.settings = dataclasses.replace(settings, **{self._field: value})
        elif value != getattr(settings, self._field):
            raise AttributeError(f"an environment's {self._field} cannot change; make a new one")


class SettingAttributes:
    """The settings that every environment has, as its attributes."""

    game: Any = Setting("rules", fixed=True)
    rules: Any = Setting("rules", fixed=True)
    observation: Any = Setting("observation", fixed=True)
    illegal_action: Any = Setting("illegal_action")
    crowding: Any = Setting("crowding")
    render_mode: Any = Setting("render_mode")
    reward: Any = Setting("reward")
    death_penalty: Any = Setting("death_penalty")
    starts: Any = Setting("starts")


class BatchSettingAttributes(SettingAttributes):
    """The settings that every batch has, as its attributes."""

    num_envs: Any = Setting("num_envs", fixed=True)
    threads: Any = Setting("threads", fixed=True)
    autoreset_mode: Any = Setting("autoreset_mode", fixed=True)
    max_episode_steps: Any = Setting("max_episode_steps")


def start_positions(rules: Rules, starts: Sequence[Any]) -> list[Position]:
    """Return a user's boards or positions as positions under these rules. A board gets an empty tray."""
    if isinstance(starts, str) or not isinstance(starts, Iterable) or not (starts := list(starts)):
        raise ValueError(f"starts must be a list of one or more boards or positions, not {shown(starts)}")
    positions = []
    for index, start in enumerate(starts):
        with error_prefix(f"starts[{index}]"):
            if not isinstance(start, Position):
                start = _awaiting_tray(rules, rules.board_bits(start))
            if start.rules != rules:
                raise ValueError(f"it is a position of {start.rules.name}, but the game is {rules.name}")
            check_playable(start)
            positions.append(start)
    return positions


def _awaiting_tray(rules: Rules, bits: int) -> Position:
    return Position._trusted(rules, bits, (None,) * rules.tray_size, 0)


def start_records(positions: Sequence[Position]) -> Records:
    """Return a `GAME` record for each position, with no board number and nothing more dealt."""
    records = np.zeros(len(positions), GAME)
    for record, position in zip(records, positions, strict=True):
        write_position(record, position)
    return records


def _start_pool(rules: Rules, starts: Sequence[Any] | None) -> StartPool:
    """Return the user's starts, or the rules' own. Refuse one on which a reset would search too long."""
    if isinstance(starts, StartPool) and starts[0].rules == rules:  # Another setting was assigned.
        return starts
    own = [_awaiting_tray(rules, rules.start_bits)]
    pool = StartPool(own if starts is None else start_positions(rules, starts))
    pool.records = start_records(pool)
    if any(each.bits for each in pool) and (index := first_hopeless(rules.table, pool.records)) >= 0:
        if starts is None:
            raise ValueError(
                f"hardly any first tray fits the start of {rules.name}; give its rules some redeals"
            )
        problem = "no piece of its tray fits" if any(pool[index].tray) else "hardly any first tray fits it"
        raise ValueError(f"starts[{index}]: {problem}; empty some of its cells, or leave it out")
    return pool


def seed_per_game(seeds: Seeds, games: int) -> list[int | None]:
    """Return a seed for each game of a batch. Counting up from one would give seeds 0 and 1 common games."""
    if seeds is None:
        return [None] * games
    if not np.iterable(seeds):
        sequence = np.random.SeedSequence(whole_number("seed", seeds, 0))
        return list(sequence.generate_state(games, np.uint64).tolist())
    listed: list[Any] = list(seeds)
    if len(listed) != games:
        raise ValueError(f"got {len(listed)} seeds for {games} games; give one integer, or one for each game")
    return [None if seed is None else whole_number("seed", seed, 0) for seed in listed]


def options_per_game(options: Any, games: int) -> list[Options] | None:
    """Return each game's options, given a list of options or of positions. Return None if all share them."""
    if isinstance(options, Mapping) and isinstance(options.get("position"), list | tuple):
        options = [{**options, "position": position} for position in options["position"]]
    if not isinstance(options, list | tuple):
        return None
    if len(options) != games:
        raise ValueError(f"got {len(options)} sets of options for {games} games")
    return list(options)


_OPTIONS = ("board_number", "board", "position")
_MISPLACED_OPTIONS = {
    **dict.fromkeys(("tray", "pieces", "streak", "grace", "state"), "give a whole 'position'"),
    **dict.fromkeys(("start", "grid", "cells"), "give a 'board'"),
    **dict.fromkeys(
        ("game", "rules", "crowding", "reward", "death_penalty", "starts"), "give it to gymnasium.make"
    ),
    "seed": "write reset(seed=...)",
}


def read_options(rules: Rules, options: object) -> tuple[int | None, Position] | None:
    """Check one game's reset options. Return any board number and the start, or None if they name neither."""
    options = {} if options is None else options
    if not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict, not {shown(options)}")
    for key in options.keys() - _OPTIONS:
        _warn_if_misspelt_or_misplaced(str(key))
    number, board, position = map(options.get, _OPTIONS)
    number = None if number is None else check_board_number(number, "board_number")
    if position is None:
        if number is None and board is None:
            return None
        return number, _awaiting_tray(rules, rules.start_bits if board is None else rules.board_bits(board))
    check_playable(position)
    if position.rules != rules:
        raise ValueError(
            f"the position has other rules ({position.rules.name}, {position.rules.fingerprint}) "
            f"than this environment ({rules.name}, {rules.fingerprint})"
        )
    return number, position


def _warn_if_misspelt_or_misplaced(key: str) -> None:
    """Warn of an option that looks meant for this environment. Others may be a wrapper's, and pass."""
    word = key.strip().lower()[:40]
    nearest = difflib.get_close_matches(word, _OPTIONS, n=1, cutoff=0.7)
    if remedy := _MISPLACED_OPTIONS.get(word) or (nearest and f"did you mean {nearest[0]!r}?"):
        warnings.warn(f"reset ignores the option {shown(key)}; {remedy}", stacklevel=2)
