"""The `ppo` agent: the trained policy alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.arrays import MOVE, Features, note_move
from blockenv.agents.search.features.block import BLOCK, copy_inputs, fill_block, set_tray, thread_record
from blockenv.agents.search.features.catalog import feature_tables
from blockenv.agents.search.network import Network, network_table, run_network
from blockenv.agents.search.planner import as_records
from blockenv.compiler.bitboard import clear_lsb, load, lsb, popcount
from blockenv.compiler.floats import LANES
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.actions import NO_ACTION, encode_action
from blockenv.engine.moves import placements
from blockenv.engine.records import Record, Records
from blockenv.move import IllegalMoveError, Move
from blockenv.position import Position
from blockenv.rules import Rules


class Shortlists(NamedTuple):
    """The best-rated moves of each position, in no order: arrays of shape `(positions, length, …)`.

    Where a position has fewer moves, the action is `NO_ACTION` and the rating is minus infinity.
    """

    moves: Records
    ratings: NDArray[np.float32]
    features: Features


class Actor:
    """An actor network, ready to rate moves."""

    def __init__(self, rules: Rules, network: Network) -> None:
        self._tables, self._width = (
            (*feature_tables(rules), network_table(rules, [network])),
            network.widths[0],
        )

    def shortlists(self, states: Records, trays: Records, length: int) -> Shortlists:
        """Return the `length` best moves of each position, and the lower actions among equals."""
        shape = len(states), length
        found = Shortlists(
            np.zeros(shape, MOVE), np.empty(shape, "f4"), np.zeros((*shape, self._width), "f4")
        )
        _fill_shortlists(*self._tables, thread_record(BLOCK), states, trays, *found)
        return found


class PolicyAgent:
    """Plays the move that a checkpoint's actor finds most likely, and the lowest action among equals."""

    def __init__(self, checkpoint: Checkpoint, name: str = "ppo") -> None:
        self.name, self.checkpoint, self.rules = name, checkpoint, checkpoint.rules
        self._actor = Actor(self.rules, checkpoint.actor)

    def __reduce__(self) -> tuple[object, ...]:
        return PolicyAgent, (self.checkpoint, self.name)

    def act(self, position: Position) -> Move:
        """Return the move to play."""
        self.checkpoint.require_position(position)
        action = self._actor.shortlists(*as_records([position]), 1).moves["action"].item()
        if action == NO_ACTION:
            raise IllegalMoveError("no piece in the tray has a legal move, so the game is over")
        move: Move = self.rules.actions.moves[action]
        return move


@kernel
def _fill_shortlists(
    table: Records,
    geometry: Records,
    actor: Records,
    blocks: Records,
    states: Records,
    trays: Records,
    moves: Records,
    ratings: NDArray[np.float32],
    features: Features,
) -> None:
    rules, block = table[0], blocks[0]
    for game in range(len(states)):
        state, tray, worst = states[game], trays[game], 0
        for place in range(moves.shape[1]):
            moves[game, place].action, ratings[game, place] = NO_ACTION, -np.inf
        held = set_tray(block, tray)
        for group in range(rules.turn_count * rules.tray_size):
            turn, slot = divmod(group, rules.tray_size)
            block.left, legal = held ^ 1 << slot, placements(tray[slot].turns[turn], load(state.board))
            while legal:
                fill_block(rules, block, state, tray[slot].turns[turn], legal)
                run_network(rules, geometry[0], block, actor[0])
                for lane in range(min(popcount(legal), LANES)):
                    if block.outputs[lane] > ratings[game, worst]:
                        action = encode_action(rules, slot, turn, lsb(legal))
                        note_move(block, lane, game, action, moves[game, worst])
                        copy_inputs(block, lane, features[game, worst])
                        ratings[game, worst] = block.outputs[lane]
                        worst = _worst_place(moves[game], ratings[game])
                    legal = clear_lsb(legal)


@inline
def _worst_place(moves: Record, ratings: NDArray[np.float32]) -> int:
    worst = 0
    for place in range(1, len(ratings)):
        if (ratings[place], moves[worst].action) < (ratings[worst], moves[place].action):
            worst = place
    return worst
