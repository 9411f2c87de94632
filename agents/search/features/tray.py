"""How the pieces still in the tray fit the board, and how the next ones might."""

from blockenv.agents.search.features.block import boards_of, put, scarcity
from blockenv.agents.search.features.fits import covered, snug
from blockenv.agents.search.features.lines import finishing_cells
from blockenv.compiler.bitboard import count, only_first, only_last
from blockenv.compiler.decorators import inline, routine
from blockenv.compiler.floats import Floats, floats, load_floats
from blockenv.engine.placing import places
from blockenv.engine.records import Record

TRAY = {
    "points": "the points just scored, up to 256, over 64",
    "streak": "the streak, as a share of the highest",
    "next_stuck": "the chance that a piece from the bag fits nowhere, times 4",
    "next_scarcity": "the mean scarcity of places for a piece from the bag, times 4",
    "pieces_left": "pieces still in the tray, over 2",
    "cells_left": "their cells, over 8",
    "stuck": "those that fit nowhere",
    "piece_scarcity": "the sum of their scarcities of places",
    "finishers": "those that can finish a row or column",
    "finisher_scarcity": "the sum of their scarcities of places that do",
    "wedged": "the cells of those that have a place where they are wedged, over 4",
    "doomed": "1 if a piece fits nowhere and no other can finish a row or column",
    "pair_scarcity": "scarcity of places for a piece once another has taken its first or last place",
    "pair_stuck": "1 if there are no such places, and neither piece can finish a row or column",
}


@routine
def write_tray(rules: Record, geometry: Record, block: Record, index: int) -> int:
    """Write `TRAY`."""
    board, tray, left = boards_of(block), block.tray, block.left
    points = min(load_floats(block.points, 0), 256) * (1 / 64)
    streak = load_floats(block.streak, 0) / rules.highest_streak
    next_stuck = next_scarcity = floats(0)
    for number in range(rules.piece_count):
        room = count(places(rules.bag[number], board))
        next_stuck += (1 - min(room, 1)) * geometry.chance[number]
        next_scarcity += scarcity(room) * geometry.chance[number]
    index = put(block, index, (points, streak, next_stuck * 4, next_scarcity * 4))

    pieces_left = cells_left = stuck = piece_scarcity = finishers = finisher_scarcity = wedged = floats(0)
    pair_scarcity = floats(0)
    for slot in range(3):
        if left >> slot & 1:
            piece = tray[slot]
            spots = places(piece, board)
            finishing = count(spots & finishing_cells(rules, block, piece))
            pieces_left += 1 / 2
            cells_left += piece.cells / 8
            stuck += 1 - min(count(spots), 1)
            piece_scarcity += scarcity(count(spots))
            finishers += min(finishing, 1)
            finisher_scarcity += scarcity(finishing)
            wedged += min(count(snug(rules, geometry, spots)[1]), 1) * (piece.cells / 4)
            for other in range(slot):
                if left >> other & 1:
                    room = max(
                        _room_beside(block, piece, tray[other]), _room_beside(block, tray[other], piece)
                    )
                    pair_scarcity = max(pair_scarcity, scarcity(room))
    no_finisher = 1 - min(finishers, 1)
    doomed, pair_stuck = min(stuck, 1) * no_finisher, pair_scarcity // 1 * no_finisher
    index = put(block, index, (pieces_left, cells_left, stuck, piece_scarcity, finishers, finisher_scarcity))
    return put(block, index, (wedged, doomed, pair_scarcity, pair_stuck))


@inline
def _room_beside(block: Record, placed: Record, piece: Record) -> Floats:
    """The most places for `piece` once `placed` has taken its first or last place; 0 if that has none."""
    board = boards_of(block)
    spots = places(placed, board)
    after_first = count(places(piece, board | covered(placed, only_first(spots))))
    after_last = count(places(piece, board | covered(placed, only_last(spots))))
    return max(after_first, after_last) * min(count(spots), 1)
