"""The kernel behind a batch's `step`: one call plays, restarts and observes, sixteen games at a time."""

from typing import Any

import numpy as np

from blockenv.compiler.bitboard import clear_lsb, join_words, lsb
from blockenv.compiler.floats import LANES
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.dealing import deal_first_attempt, redeal
from blockenv.engine.game import finish_move
from blockenv.engine.records import Record, Records
from blockenv.envs.episode_kernels import start_next
from blockenv.envs.lanes import board_after, find_blocked, place_and_clear, write_found_mask
from blockenv.envs.observing import write_mask, write_observation
from blockenv.envs.sharing import Tally, claim, clock_in, clock_out, hand_in

SCORE, LINES, BOARD_NUMBER = range(3)
"""The rows of `counts`."""
TERMINATED, TRUNCATED, ILLEGAL = range(3)
"""The rows of `flags`."""


@kernel
def step_many(
    member: int,
    tally: Tally,
    bell: Tally,
    scratches: Records,
    table: Records,
    episodes: Records,
    actions: Any,
    max_steps: int,
    crowding: int,
    layout: int,
    finals: Records,
    board: Any,
    tray: Any,
    streak: Any,
    mask: Any,
    rewards: Any,
    counts: Any,
    flags: Any,
) -> bool:
    """One member's part in stepping a batch.

    If `finals` has room, a game that ends is kept there and the next starts at once; the observation and
    mask are then the new game's, and all else the old one's. If not, it restarts in place of its next step.
    """
    rules, scratch, rings = table[0], scratches[member], clock_in(bell, member)
    while True:
        start, stop = claim(tally, member, len(episodes))
        if start == stop:
            return clock_out(tally, bell, member, rings, len(episodes))
        for first in range(start, stop, LANES):
            some = episodes[first : min(first + LANES, stop)]
            place_and_clear(rules, some, actions[first:], scratch)
            dealt = 0  # A bit for each lane.
            for lane in range(len(some)):
                index, episode = np.uint64(first + lane), some[lane]  # Unsigned, so never from the end.
                flags[TRUNCATED, index] = (episode.game.moves + 1 >= max_steps) & (not episode.ended)
                points, lines, left = _step(rules, episode, crowding, scratch, lane)
                rewards[index], counts[LINES, index], flags[ILLEGAL, index] = points, lines, episode.game.over
                dealt |= (left == 0) << lane
            _deal(rules, some, dealt)
            find_blocked(rules, some, scratch)
            for lane in range(len(some)):
                index, episode = np.uint64(first + lane), some[lane]
                game = episode.game
                if not write_found_mask(rules, game, scratch, lane, first + lane, mask):
                    if rules.redeals and dealt >> lane & 1:
                        redeal(rules, game)
                        game.over = not write_mask(rules, game, first + lane, mask)
                    else:
                        game.over = True
                flags[TERMINATED, index], episode.ended = game.over, game.over | flags[TRUNCATED, index]
                counts[SCORE, index], counts[BOARD_NUMBER, index] = game.score, game.board_number
                if len(finals) and episode.ended:
                    finals[index] = episode
                    start_next(rules, episode, crowding)
                    write_mask(rules, game, first + lane, mask)
                write_observation(rules, game, layout, first + lane, board, tray, streak)
        hand_in(tally, stop - start)


@inline
def _step(rules: Record, episode: Record, crowding: int, scratch: Record, lane: int) -> tuple[int, int, int]:
    """Restart a game, or finish its move. Gives the points, the lines, and 0 only if a tray is due."""
    if episode.ended:
        start_next(rules, episode, crowding)
    elif scratch.legal[lane]:
        slot, lines = scratch.slots[lane], int(scratch.lines[lane])
        points, left = finish_move(rules, episode.game, slot, board_after(scratch, lane), lines)
        return points, lines, left
    else:
        episode.game.over = True
    return 0, 0, 3


@inline
def _deal(rules: Record, episodes: Records, lanes: int) -> None:
    """Deal to these games in one loop. Asking of each game in turn is a branch that cannot be predicted."""
    waiting = join_words(lanes, 0)
    while waiting:
        deal_first_attempt(rules, episodes[lsb(waiting)].game)
        waiting = clear_lsb(waiting)
