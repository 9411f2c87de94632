"""The costly half of a batch's step, done for sixteen games at once: clearing lines and finding places."""

from typing import Any

import numpy as np

from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    high_word,
    join_words,
    load,
    load_boards,
    low_word,
    lsb,
    store_boards,
    where_held,
    write_cells,
)
from blockenv.compiler.floats import LANES, store_floats
from blockenv.compiler.jit import inline
from blockenv.engine.moves import clear_lines, footprint
from blockenv.engine.records import NO_PIECE, Record, Records
from blockenv.envs.episode_kernels import is_legal, slot_and_cell

SCRATCH = np.dtype(
    [
        ("low", np.uint64, 4 * LANES),  # four rows of bitboards: one for each slot, and last the boards
        ("high", np.uint64, 4 * LANES),
        ("lines", np.float32, LANES),
        ("slots", np.uint8, LANES),
        ("legal", np.uint8, LANES),
        ("gap", np.uint8, 96),  # so that no two threads write to one cache line
    ]
)
"""A thread's working space."""

_BOARDS = 3


@inline
def _row(scratch: Record, row: int) -> Bitboard:
    return load_boards(scratch.low, scratch.high, row * LANES)


@inline
def _get(scratch: Record, row: int, lane: int) -> Bitboard:
    at = np.uint64(row * LANES + lane)
    return join_words(scratch.low[at], scratch.high[at])


@inline
def _put(scratch: Record, row: int, lane: int, board: Bitboard) -> None:
    at = np.uint64(row * LANES + lane)
    scratch.low[at], scratch.high[at] = low_word(board), high_word(board)


@inline
def place_and_clear(rules: Record, episodes: Records, actions: Any, scratch: Record) -> None:
    """Note each action's slot, whether it is `legal`, and if so its `lines` and `board_after`."""
    for lane in range(len(episodes)):
        game = episodes[lane].game
        slot, cell = slot_and_cell(rules, actions[lane])
        filled = load(game.board) | footprint(rules.bag[game.tray[slot]], cell)
        scratch.slots[lane], scratch.legal[lane] = slot, is_legal(rules, game, actions[lane])
        _put(scratch, _BOARDS, lane, filled)
    boards, lines = clear_lines(rules, _row(scratch, _BOARDS))
    store_boards(scratch.low, scratch.high, _BOARDS * LANES, boards)
    store_floats(scratch.lines, 0, lines)


@inline
def board_after(scratch: Record, lane: int) -> Bitboard:
    """One of the boards that `place_and_clear` left."""
    return _get(scratch, _BOARDS, lane)


@inline
def find_blocked(rules: Record, episodes: Records, scratch: Record) -> None:
    """Leave in each slot's row the corners at which its piece would cover a filled cell."""
    offsets = join_words(0, 0)
    for lane in range(len(episodes)):
        game = episodes[lane].game
        _put(scratch, _BOARDS, lane, load(game.board))
        for slot in range(3):
            cells = rules.bag[game.tray[slot]].mask[0]  # At cell 0, every piece lies in the low word.
            scratch.low[slot * LANES + lane] = cells
            offsets |= join_words(cells, 0)
    boards = _row(scratch, _BOARDS)
    first = second = third = boards ^ boards
    while offsets:
        offset, offsets = lsb(offsets), clear_lsb(offsets)
        covering = boards >> offset
        first |= where_held(_row(scratch, 0), offset, covering)
        second |= where_held(_row(scratch, 1), offset, covering)
        third |= where_held(_row(scratch, 2), offset, covering)
    store_boards(scratch.low, scratch.high, 0, first)
    store_boards(scratch.low, scratch.high, LANES, second)
    store_boards(scratch.low, scratch.high, 2 * LANES, third)


@inline
def write_found_mask(rules: Record, game: Record, scratch: Record, lane: int, index: int, mask: Any) -> bool:
    """`observing.write_mask`, after `find_blocked`."""
    cells, anywhere = rules.size * rules.size, join_words(0, 0)
    for slot in range(3):
        piece = rules.bag[np.uint8(NO_PIECE) if game.over else game.tray[slot]]
        legal = load(piece.anchors) & ~_get(scratch, slot, lane)
        write_cells(mask, (3 * index + slot) * cells, legal, cells)
        anywhere |= legal
    return bool(anywhere)
