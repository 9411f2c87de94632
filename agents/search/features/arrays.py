"""Features as arrays to learn from: of boards, of positions, and of the position after each legal move."""

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import (
    BLOCK,
    copy_inputs,
    fill_block,
    set_lane,
    set_tray,
    thread_record,
)
from blockenv.agents.search.features.catalog import feature_tables, inputs_table, write_inputs
from blockenv.agents.search.features.patterns import write_patterns
from blockenv.compiler.bitboard import clear_lsb, load, lsb, popcount
from blockenv.compiler.floats import LANES
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.actions import encode_action
from blockenv.engine.moves import placement_count, placements
from blockenv.engine.records import STATE, Record, Records
from blockenv.rules import Rules

Features = NDArray[np.float32]

MOVE = np.dtype([("state", STATE), ("game", np.int64), ("action", np.int64), ("points", np.int64)])
"""A legal move from the position at index `game`, and the state after it."""


def board_features(rules: Rules, names: tuple[str, ...], states: Records, patterns: bool = False) -> Features:
    """Return the named features of `STATE` records that await a tray, in a new last axis.

    With `patterns`, they are followed by the embedding rows that each board's patterns pick.
    """
    flat, tables = np.ascontiguousarray(states).reshape(-1), _tables(rules, names)
    features = np.empty((len(flat), len(names) + patterns * tables[1]["pattern_count"][0]), np.float32)
    _describe_boards(*tables, flat, features)
    return features.reshape(*states.shape, features.shape[1])


def position_features(rules: Rules, names: tuple[str, ...], states: Records, trays: Records) -> Features:
    """Return a row for each `STATE` with its tray of `PIECE` records. Their points are 0."""
    features = np.empty((len(states), len(names)), np.float32)
    _describe_positions(*_tables(rules, names), states, trays, features)
    return features


def move_features(
    rules: Rules, names: tuple[str, ...], states: Records, trays: Records
) -> tuple[Records, Features]:
    """Return a `MOVE` record and a row of features for each legal move, by game and then by action."""
    moves = np.empty(_count_moves(rules.table, states, trays), MOVE)
    features = np.empty((len(moves), len(names)), np.float32)
    _describe_moves(*_tables(rules, names), states, trays, moves, features)
    return moves, features


def _tables(rules: Rules, names: tuple[str, ...]) -> tuple[Records, Records, Records, Records]:
    return *feature_tables(rules), inputs_table(rules, names), thread_record(BLOCK)


@inline
def note_move(block: Record, lane: int, game: int, action: int, move: Record) -> None:
    """Fill a `MOVE` record from a lane of the block."""
    move.game, move.action, move.points = game, action, block.points[lane]
    move.state.board[0], move.state.board[1] = block.low[lane], block.high[lane]
    move.state.streak, move.state.grace = block.streak[lane], block.grace[lane]


@kernel
def _describe_boards(
    table: Records, geometry: Records, inputs: Records, blocks: Records, states: Records, features: Features
) -> None:
    block, count = blocks[0], inputs[0].count
    block.left = 0
    for first in range(0, len(states), LANES):
        lanes = min(len(states) - first, LANES)
        for lane in range(lanes):
            set_lane(block, lane, load(states[first + lane].board), states[first + lane], 0)
        write_inputs(table[0], geometry[0], block, inputs[0])
        if features.shape[1] > count:
            write_patterns(table[0], geometry[0], block)
        for lane in range(lanes):
            copy_inputs(block, lane, features[first + lane, :count])
            for index in range(count, features.shape[1]):
                features[first + lane, index] = block.rows[(index - count) * LANES + lane]


@kernel
def _describe_positions(
    table: Records,
    geometry: Records,
    inputs: Records,
    blocks: Records,
    states: Records,
    trays: Records,
    features: Features,
) -> None:
    for game in range(len(states)):
        set_lane(blocks[0], 0, load(states[game].board), states[game], 0)
        set_tray(blocks[0], trays[game])
        write_inputs(table[0], geometry[0], blocks[0], inputs[0])
        copy_inputs(blocks[0], 0, features[game])


@kernel
def _count_moves(table: Records, states: Records, trays: Records) -> int:
    total = 0
    for game in range(len(states)):
        for slot in range(table[0].tray_size):
            total += placement_count(trays[game, slot], load(states[game].board))
    return total


@kernel
def _describe_moves(
    table: Records,
    geometry: Records,
    inputs: Records,
    blocks: Records,
    states: Records,
    trays: Records,
    moves: Records,
    features: Features,
) -> None:
    rules, block, done = table[0], blocks[0], 0
    for game in range(len(states)):
        state, tray = states[game], trays[game]
        held = set_tray(block, tray)
        for group in range(rules.turn_count * rules.tray_size):
            turn, slot = divmod(group, rules.tray_size)
            block.left, legal = held ^ 1 << slot, placements(tray[slot].turns[turn], load(state.board))
            while legal:
                fill_block(rules, block, state, tray[slot].turns[turn], legal)
                write_inputs(rules, geometry[0], block, inputs[0])
                for lane in range(min(popcount(legal), LANES)):
                    note_move(block, lane, game, encode_action(rules, slot, turn, lsb(legal)), moves[done])
                    copy_inputs(block, lane, features[done])
                    done, legal = done + 1, clear_lsb(legal)
