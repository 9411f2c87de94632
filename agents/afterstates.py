"""Afterstates: the position after each legal move, before any new deal, as arrays."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.arrays import move_features, position_features
from blockenv.agents.search.features.catalog import catalog, features_of
from blockenv.agents.search.features.lines import box_lines, lines
from blockenv.agents.search.features.outline import box_outline, outline
from blockenv.agents.search.features.pieces import bag_room, pair, pieces_left, scoring
from blockenv.agents.search.planner import as_records
from blockenv.engine.records import STATE, Records
from blockenv.observations import Observation, read_observations
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource, load_rules


class Afterstates(NamedTuple):
    """A row for each of `m` legal moves, ordered by game and then by action.

    Attributes:
        games: `(m,)`, the index in the batch of the position that the move is played from.
        actions: `(m,)`, the move's action number.
        points: `(m,)`, what it scores.
        streaks: `(m,)`, the streak after it.
        features: `(m, f)` float32, as `feature_names` lists them.
        words: `(m, 2)` uint64, the board after clears; bit `row * size + col`, low word first.
        size: the board's side.
    """

    games: NDArray[np.int64]
    actions: NDArray[np.int64]
    points: NDArray[np.int64]
    streaks: NDArray[np.int64]
    features: NDArray[np.float32]
    words: NDArray[np.uint64]
    size: int

    @property
    def boards(self) -> NDArray[np.bool_]:
        """`(m, size, size)`, the board after clears."""
        packed = np.ascontiguousarray(self.words).view(np.uint8)
        cells = np.unpackbits(packed, axis=1, count=self.size**2, bitorder="little")
        return cells.view(np.bool_).reshape(-1, self.size, self.size)


def feature_names(game: RulesSource, *, every: bool = False) -> dict[str, str]:
    """The name of each column of `Afterstates.features`, with what it measures.

    With `every`, all the features that `features=` can ask for.
    """
    rules = load_rules(game)
    known = catalog(rules)
    return {name: known[name].description for name in (known if every else _usual_features(rules))}


def afterstates(position: Position, features: Sequence[str] | None = None) -> Afterstates:
    """The afterstates of a position's legal moves, with the usual features or those that are named."""
    return _afterstates(position.rules, features, *as_records([position]))


def batch_afterstates(
    game: RulesSource, observations: Observation, features: Sequence[str] | None = None
) -> Afterstates:
    """The afterstates of every legal move in a batch of observations, in any layout."""
    rules = load_rules(game)
    return _afterstates(rules, features, *observed_records(rules, observations))


def observation_features(
    game: RulesSource, observations: Observation, features: Sequence[str] | None = None
) -> NDArray[np.float32]:
    """The same features for the observed positions themselves, shape `(batch, f)`; their points are 0."""
    rules = load_rules(game)
    return position_features(rules, _chosen(rules, features), *observed_records(rules, observations))


@functools.lru_cache(maxsize=32)
def _usual_features(rules: Rules) -> tuple[str, ...]:
    """Users' networks read these, so the list never changes."""
    return features_of(rules, outline, box_outline, lines, box_lines, scoring, bag_room, pieces_left, pair)


def _chosen(rules: Rules, features: Sequence[str] | None) -> tuple[str, ...]:
    return _usual_features(rules) if features is None else tuple(features)


def _afterstates(
    rules: Rules, features: Sequence[str] | None, states: Records, trays: Records
) -> Afterstates:
    moves, rows = move_features(rules, _chosen(rules, features), states, trays)
    games, actions, points = (moves[name].copy() for name in ("game", "action", "points"))
    after = moves["state"]
    return Afterstates(
        games, actions, points, after["streak"].astype(np.int64), rows, after["board"], rules.size
    )


def observed_records(rules: Rules, observations: Observation) -> tuple[Records, Records]:
    """Check a batch of observations, and return each game's `STATE` and its slots' and preview's `PIECE`s."""
    games = read_observations(rules, observations)
    states = np.empty(len(games.boards), STATE)
    states["board"], states["streak"], states["grace"] = games.boards, games.streaks, games.graces
    return states, games.trays
