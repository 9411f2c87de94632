"""Afterstates: the position after each legal move, before any new deal, as arrays."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import BLOCK, fill_block, set_lane, set_tray, thread_record
from blockenv.agents.search.features.views import View, describe, feature_descriptions, feature_tables
from blockenv.compiler.bitboard import count, first_cell, load, without_first
from blockenv.compiler.decorators import inline, kernel
from blockenv.compiler.floats import LANES
from blockenv.engine.placing import places
from blockenv.engine.records import NO_PIECE, Record, Records
from blockenv.piece import LARGEST
from blockenv.position import Position, kernel_arguments
from blockenv.rules import Rules, RulesSource, load_rules

Observations = Mapping[str, NDArray[Any]]
"""A batch of the default observation: `board`, `tray` and `streak`, each with a leading axis."""

_MOVE = np.dtype(
    [
        ("board", np.uint64, 2),
        ("game", np.int64),
        ("action", np.int64),
        ("points", np.int64),
        ("streak", np.int64),
    ]
)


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


def feature_names(game: RulesSource) -> dict[str, str]:
    """The name of each column of `Afterstates.features`, with what it measures."""
    return feature_descriptions(load_rules(game))


def afterstates(position: Position) -> Afterstates:
    """The afterstates of a position's legal moves."""
    board, tray = kernel_arguments(position)
    return _afterstates(position.rules, board[None], tray[None], np.array([position.streak]))


def batch_afterstates(game: RulesSource, observations: Observations) -> Afterstates:
    """The afterstates of every legal move in a batch of observations."""
    rules = load_rules(game)
    return _afterstates(rules, *_read(rules, observations))


def observation_features(game: RulesSource, observations: Observations) -> NDArray[np.float32]:
    """The same features for the observed positions themselves, shape `(batch, f)`; their points are 0."""
    rules = load_rules(game)
    boards, trays, streaks = _read(rules, observations)
    features = np.empty((len(boards), _feature_count(rules)), np.float32)
    _describe_positions(*feature_tables(rules), thread_record(BLOCK), boards, trays, streaks, features)
    return features


@functools.lru_cache(maxsize=32)
def _feature_count(rules: Rules) -> int:
    return len(feature_descriptions(rules))


def _afterstates(rules: Rules, boards: NDArray[np.uint64], trays: Records, streaks: Any) -> Afterstates:
    moves = np.empty(_count_moves(boards, trays), _MOVE)
    features = np.empty((len(moves), _feature_count(rules)), np.float32)
    tables = *feature_tables(rules), thread_record(BLOCK)
    _describe_moves(*tables, boards, trays, streaks, moves, features)
    columns = (moves[name].copy() for name in ("game", "action", "points", "streak"))
    return Afterstates(*columns, features, moves["board"], rules.size)  # type: ignore[call-arg, arg-type]


def _read(rules: Rules, observations: Observations) -> tuple[NDArray[np.uint64], Records, NDArray[np.int64]]:
    """Check a batch, and turn it into board words, `PIECE` records and streaks."""
    cells, pictures, streaks = (np.asarray(observations[key]) for key in ("board", "tray", "streak"))
    batch, size = len(cells), rules.size
    if (cells.shape, pictures.shape, streaks.size) != (
        (batch, size, size),
        (batch, 3, LARGEST, LARGEST),
        batch,
    ):
        raise ValueError(
            f"{rules.name} needs boards of shape (batch, {size}, {size}), trays of (batch, 3, 5, 5) "
            f"and streaks of (batch, 1); got {cells.shape}, {pictures.shape} and {streaks.shape}"
        )
    if ((streaks < 0) | (streaks > rules.highest_streak)).any():
        raise ValueError(f"a streak in {rules.name} is from 0 to {rules.highest_streak}; is it normalized?")
    packed = np.zeros((batch, 16), np.uint8)
    packed[:, : (size * size + 7) // 8] = np.packbits(cells.reshape(batch, size * size) != 0, 1, "little")
    bag = rules.table["bag"][0]
    matches = _picture_keys(pictures.reshape(batch, 3, LARGEST**2))[..., None] == _picture_keys(
        bag["picture"]
    )
    if not matches.any(axis=-1).all():
        raise ValueError(f"an observed piece is not in the bag of {rules.name}; is the game the right one?")
    ids = np.minimum(matches.argmax(axis=-1), NO_PIECE)
    return packed.view(np.uint64), bag.take(ids), streaks.reshape(batch).astype(np.int64)


def _picture_keys(pictures: NDArray[Any]) -> NDArray[np.uint32]:
    return np.packbits(pictures != 0, axis=-1).view(np.uint32)[..., 0]


@kernel
def _count_moves(boards: NDArray[np.uint64], trays: Records) -> int:
    total = 0
    for game in range(len(boards)):
        for slot in range(3):
            total += count(places(trays[game, slot], load(boards[game])))
    return total


@kernel
def _describe_moves(
    table: Records,
    geometry: Records,
    blocks: Records,
    boards: NDArray[np.uint64],
    trays: Records,
    streaks: NDArray[np.int64],
    moves: Records,
    features: NDArray[np.float32],
) -> None:
    rules, block, done = table[0], blocks[0], 0
    for game in range(len(boards)):
        board, tray = load(boards[game]), trays[game]
        held = set_tray(block, tray)
        for slot in range(3):
            block.left = held ^ 1 << slot
            spots = places(tray[slot], board)
            while spots:
                fill_block(rules, block, board, streaks[game], tray[slot], spots)
                describe(rules, geometry[0], block, View.MOVE.value)
                for lane in range(min(count(spots), LANES)):
                    move = moves[done]
                    move.game, move.action = game, slot * rules.size**2 + first_cell(spots)
                    move.board[0], move.board[1] = block.low[lane], block.high[lane]
                    move.points, move.streak = block.points[lane], block.streak[lane]
                    copy_features(block, lane, features[done])
                    done, spots = done + 1, without_first(spots)


@kernel
def _describe_positions(
    table: Records,
    geometry: Records,
    blocks: Records,
    boards: NDArray[np.uint64],
    trays: Records,
    streaks: NDArray[np.int64],
    features: NDArray[np.float32],
) -> None:
    for game in range(len(boards)):
        set_lane(blocks[0], 0, load(boards[game]), streaks[game], 0)
        set_tray(blocks[0], trays[game])
        describe(table[0], geometry[0], blocks[0], View.MOVE.value)
        copy_features(blocks[0], 0, features[game])


@inline
def copy_features(block: Record, lane: int, row: NDArray[np.float32]) -> None:
    """Copy one lane's features out of a block."""
    for index in range(len(row)):
        row[index] = block.features[index * LANES + lane]
