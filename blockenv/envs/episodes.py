"""`Episodes`: the games of an environment, single or batched, and all that is done to them between steps."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from blockenv.compiler.bitboard import from_words, to_words
from blockenv.engine.records import NO_PIECE, Records
from blockenv.envs.episode_kernels import EPISODE, FROM_STREAM, first_illegal, start_chosen, start_episodes
from blockenv.envs.illegal_ends import IllegalEnds
from blockenv.envs.layouts import LAYOUTS, Observation, observation_space, to_layout
from blockenv.envs.observing import DICT, write_masks, write_observations
from blockenv.envs.options import Options, each_games_options, read_options
from blockenv.envs.rewards import Rewards
from blockenv.envs.seeding import streams
from blockenv.formats.observation import streak_type
from blockenv.pictures import draw_rgb, draw_text
from blockenv.piece import LARGEST
from blockenv.position import IllegalMoveError, Position, why_illegal
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import check_choice, whole_number

BYTE = np.dtype(np.int8)
"""Arrays are made sooner from a dtype than from a type."""
RENDER_MODES = ("ansi", "rgb_array")
MOST_CROWDING = 1000
_RAREST_LIVE_START = 0.001


class Episodes:
    """The settings that all environments share, and a record for each game.

    Attributes:
        records: `episode_kernels.EPISODE` records, which are the whole state of the games.
        layout: the layout that kernels write.
        extended: whether observations hold a grace or a long streak. Kernels write neither, so `extend` does.
        generator: the one that the streams of board numbers came from. A reset with another draws new ones.
    """

    def __init__(
        self,
        game: RulesSource,
        count: int,
        *,
        observation: str,
        illegal_action: str,
        crowding: int,
        render_mode: str | None,
        reward: str,
        death_penalty: float,
    ) -> None:
        check_choice("observation", observation, LAYOUTS)
        check_choice("illegal_action", illegal_action, ("terminate", "raise"))
        check_choice("render_mode", render_mode, (None, *RENDER_MODES))
        self.rules = load_rules(game)
        _refuse_hopeless_start(self.rules)
        self.rewards = Rewards(reward, death_penalty)
        self.observation_space = observation_space(self.rules, observation)
        self._layout_name, self._streak_type = observation, streak_type(self.rules)
        self.extended = self.rules.highest_grace > 0 or self._streak_type is not np.int8
        self.layout = DICT if self.extended else LAYOUTS.index(observation)
        self.raises = illegal_action == "raise"
        self.crowding = whole_number("crowding", crowding, 0, MOST_CROWDING)
        self.render_mode = render_mode
        self.records = np.zeros(count, EPISODE)
        self.generator: np.random.Generator | None = None
        self.illegal_ends = IllegalEnds(count)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Dask and joblib may unpickle an array as a read-only view of their own memory.
        vars(self).update(state, records=state["records"].copy())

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
        records["stream"][list(seeded)] = streams(list(seeded.values()))
        if (listed := each_games_options(options, len(records))) is None:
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
        rules = self.rules
        number, board, position = read_options(rules, options)
        if number is None and board is None:
            start_episodes(rules.table, records, self.crowding)
            return
        words = np.array(to_words(rules.start_bits if board is None else board), np.uint64)
        start_chosen(rules.table, records, number or FROM_STREAM, words)
        if position is not None:
            games = records["game"]
            games["streak"], games["grace"] = position.streak, position.grace
            if any(position.tray):  # It takes the place of tray 0.
                games["tray"] = [piece.id if piece else NO_PIECE for piece in position.tray]
                games["over"] = not position.action_mask.any()

    def running(self) -> Records:
        """The records, which mean nothing before the first reset."""
        if self.generator is None:
            raise ResetNeeded("no game has started yet; call reset() first")
        return self.records

    def blank_observations(self, count: int) -> tuple[Observation, tuple[Any, Any, Any]]:
        """Room for a batch's observations: as callers get it, and as kernels take it."""
        new, size = np.empty, self.rules.size
        if self.layout != DICT:
            array = new((count, *(self.observation_space.shape or ())), BYTE)
            return array, (array.ravel(),) * 3
        board, streak = new((count, size, size), BYTE), new((count, 1), BYTE)
        tray = new((count, 3, LARGEST, LARGEST), BYTE)
        return {"board": board, "streak": streak, "tray": tray}, (board, tray, streak)

    def extend(self, observations: dict[str, Any], records: Records) -> Observation:
        """Finish what kernels wrote for these records: a batch, or a single environment's observation."""
        games, shape = records["game"], observations["streak"].shape
        observations["streak"] = games["streak"].astype(self._streak_type).reshape(shape)
        if self.rules.highest_grace:
            observations["grace"] = games["grace"].astype(np.int8).reshape(shape)
        return observations if self._layout_name == "dict" else to_layout(observations, self._layout_name)

    def observations(self, records: Records) -> Observation:
        """The observations of these records, as a batch."""
        observations, parts = self.blank_observations(len(records))
        write_observations(self.rules.table, records, self.layout, *parts)
        return self.extend(observations, records) if self.extended else observations

    def each_observation(self, records: Records) -> list[Observation]:
        """The observations of these records, one by one."""
        batch = self.observations(records)
        if not isinstance(batch, dict):
            return list(batch)
        return list(map(dict, map(zip, repeat(tuple(batch)), zip(*batch.values(), strict=True))))

    def masks(self, records: Records) -> NDArray[np.int8]:
        """The masks of these records."""
        masks = np.empty((len(records), self.rules.action_count), np.int8)
        write_masks(self.rules.table, records, masks)
        return masks

    def position(self, index: int) -> Position:
        """What the player of one game sees."""
        game = self.running()["game"][index]
        tray = tuple(None if each == NO_PIECE else self.rules.pieces[each] for each in game["tray"].tolist())
        return Position._trusted(
            self.rules, from_words(game["board"]), tray, int(game["streak"]), int(game["grace"])
        )

    def render(self, index: int) -> Any:
        """One game as text or as an RGB array, or None without a render mode."""
        if self.render_mode is None:
            return None
        position = self.position(index)
        draw = draw_text if self.render_mode == "ansi" else draw_rgb
        return draw(position, score=int(self.records["game"]["score"][index]))

    def refuse_illegal(self, actions: NDArray[np.int64]) -> None:
        """Raise for the first illegal action, and say why it is."""
        index = first_illegal(self.rules.table, self.records, actions)
        if index >= 0:
            error = why_illegal(self.position(index), int(actions[index]))
            raise IllegalMoveError(f"in game {index}, {error}") if len(actions) > 1 else error


def _refuse_hopeless_start(rules: Rules) -> None:
    """Episodes pass over dead first trays, which would take too long if almost all were dead."""
    if rules.start and not rules.redeals:
        alone = (Position(rules, rules.start, [piece, None, None]) for piece in rules.pieces)
        fitting = sum(weight for each, weight in zip(alone, rules.weights, strict=True) if each.legal_moves())
        if fitting < _RAREST_LIVE_START * sum(rules.weights):
            raise ValueError(
                f"hardly any first tray fits the start of {rules.name}; give its rules some redeals"
            )
