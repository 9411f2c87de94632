"""Compiled code that writes a game's observation and mask into row `index` of a batch's arrays."""

from typing import Any

from blockenv.compiler.bitboard import copy_bytes, join_words, load, write_byte, write_cells
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.moves import placements
from blockenv.engine.records import Record, Records
from blockenv.piece import LARGEST

DICT, FLAT, PLANES = range(3)
PLANE_COUNT = 5
PICTURE_CELLS = LARGEST * LARGEST
TRAY_CELLS = 3 * PICTURE_CELLS


@inline
def write_observation(
    rules: Record, game: Record, layout: int, index: int, board: Any, tray: Any, streak: Any
) -> None:
    """In the layouts with a single array, `board`, `tray` and `streak` are all that array."""
    cells = rules.size * rules.size
    if layout == PLANES:
        _write_planes(rules, game, board, index * PLANE_COUNT * cells)
        return
    board_at, streak_at, tray_at = index * cells, index, index * TRAY_CELLS
    if layout == FLAT:
        board_at = index * (cells + 1 + TRAY_CELLS)
        streak_at, tray_at = board_at + cells, board_at + cells + 1
    write_cells(board, board_at, load(game.board), cells)
    write_byte(streak, streak_at, game.streak)
    for slot in range(3):
        copy_bytes(tray, tray_at + slot * PICTURE_CELLS, rules.bag[game.tray[slot]].picture, PICTURE_CELLS)


@inline
def _write_planes(rules: Record, game: Record, planes: Any, start: int) -> None:
    cells, streak = rules.size * rules.size, game.streak
    for plane in range(4):
        filled = load(rules.bag[game.tray[plane - 1]].mask) if plane else load(game.board)
        write_cells(planes, start + plane * cells, filled, cells)
    for cell in range(cells):
        write_byte(planes, start + 4 * cells + cell, streak)


@inline
def write_mask(rules: Record, game: Record, index: int, mask: Any) -> bool:
    """Gives whether any action is legal. None is in a game that is over, even if an illegal one ended it."""
    cells, anywhere = rules.size * rules.size, join_words(0, 0)
    for slot in range(3):
        legal = join_words(0, 0) if game.over else placements(rules.bag[game.tray[slot]], load(game.board))
        write_cells(mask, (3 * index + slot) * cells, legal, cells)
        anywhere |= legal
    return bool(anywhere)


@kernel
def write_observations(
    table: Records, episodes: Records, layout: int, board: Any, tray: Any, streak: Any
) -> None:
    """Every episode's observation."""
    for index in range(len(episodes)):
        write_observation(table[0], episodes[index].game, layout, index, board, tray, streak)


@kernel
def write_masks(table: Records, episodes: Records, masks: Any) -> None:
    """Every episode's mask."""
    for index in range(len(episodes)):
        write_mask(table[0], episodes[index].game, index, masks)
