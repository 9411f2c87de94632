"""The `ppo` agent: the trained policy alone."""

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.block import BLOCK, fill_block, set_tray, thread_record
from blockenv.agents.search.features.views import feature_tables
from blockenv.agents.search.network import network_table, rate
from blockenv.compiler.bitboard import count, first_cell, load, without_first
from blockenv.compiler.decorators import kernel
from blockenv.compiler.floats import LANES
from blockenv.engine.placing import places
from blockenv.engine.records import Records
from blockenv.position import IllegalMoveError, Move, Position, kernel_arguments


class PolicyAgent:
    """Plays the move that a checkpoint's actor finds most likely, and the lowest action among equals."""

    def __init__(self, checkpoint: Checkpoint, name: str = "ppo") -> None:
        self.name, self.checkpoint, self.rules = name, checkpoint, checkpoint.rules
        self._tables = *feature_tables(self.rules), network_table([checkpoint.actor])

    def __reduce__(self) -> tuple[object, ...]:
        return PolicyAgent, (self.checkpoint, self.name)

    def act(self, position: Position) -> Move:
        """The move to play."""
        self.checkpoint.require_position(position)
        action = _best_action(
            *self._tables, thread_record(BLOCK), *kernel_arguments(position), position.streak
        )
        if action < 0:
            raise IllegalMoveError("no piece in the tray has a legal move, so the game is over")
        return Move.from_action(action, self.rules.size)


@kernel
def _best_action(
    table: Records,
    geometry: Records,
    actor: Records,
    blocks: Records,
    words: NDArray[np.uint64],
    tray: Records,
    streak: int,
) -> int:
    rules, block, board = table[0], blocks[0], load(words)
    best, best_rating = -1, np.float32(0)
    held = set_tray(block, tray)
    for slot in range(3):
        block.left = held ^ 1 << slot
        spots = places(tray[slot], board)
        while spots:
            fill_block(rules, block, board, streak, tray[slot], spots)
            rate(rules, geometry[0], block, actor[0])
            for lane in range(min(count(spots), LANES)):
                if best < 0 or block.rating[lane] > best_rating:
                    best, best_rating = slot * rules.size**2 + first_cell(spots), block.rating[lane]
                spots = without_first(spots)
    return best
