"""The streak, and how the pieces still in the tray, and those in the bag, fit the board."""

from blockenv.agents.search.features.block import boards_of, put, scarcity
from blockenv.agents.search.features.fits import covered, snug
from blockenv.agents.search.features.group import feature_group
from blockenv.agents.search.features.lines import NOW, finishing_cells
from blockenv.agents.search.stakes import SHORT_STREAK
from blockenv.compiler.bitboard import count, only_first, only_last
from blockenv.compiler.decorators import inline
from blockenv.compiler.floats import Floats, floats, load_floats
from blockenv.engine.placing import places
from blockenv.engine.records import Record

_SCORING = {
    "points": "the points just scored, up to 256, over 64",
    "streak": "the streak, as a share of the highest",
}
_STREAK = {
    "has_streak": "1 if there is a streak",
    "short_streak": f"the streak, up to {SHORT_STREAK}, over 4",
    "grace": "the moves with no clear that it can survive, up to 8, over 4",
}
_BAG_ROOM = {
    "next_stuck": "the chance that a piece from the bag fits nowhere, times 4",
    "next_scarcity": "the mean scarcity of places for a piece from the bag, times 4",
}
_PIECES_LEFT = {
    "pieces_left": "pieces still in the tray, over 2",
    "cells_left": "their cells, over 8",
    "stuck": "those that fit nowhere",
    "piece_scarcity": "the sum of their scarcities of places",
    "finishers": "those that can finish a row or column",
    "finisher_scarcity": "the sum of their scarcities of places that do",
    "wedged": "the cells of those that have a place where they are wedged, over 4",
    "doomed": "1 if a piece fits nowhere and no other can finish a row or column",
}
_PAIR = {
    "pair_scarcity": "scarcity of places for a piece once another has taken its first or last place",
    "pair_stuck": "1 if there are no such places, and neither piece can finish a row or column",
}


@feature_group(_SCORING)
def scoring(rules: Record, geometry: Record, block: Record, index: int) -> None:
    points = min(load_floats(block.points, 0), 256) * (1 / 64)
    put(block, index, (points, load_floats(block.streak, 0) / rules.highest_streak))


@feature_group(_STREAK)
def streak(rules: Record, geometry: Record, block: Record, index: int) -> None:
    length, grace = load_floats(block.streak, 0), load_floats(block.grace, 0)
    put(block, index, (min(length, 1), min(length, SHORT_STREAK) * (1 / 4), min(grace, 8) * (1 / 4)))


@feature_group(_BAG_ROOM)
def bag_room(rules: Record, geometry: Record, block: Record, index: int) -> None:
    next_stuck = next_scarcity = floats(0)
    for number in range(rules.piece_count):
        room = count(places(rules.bag[number], boards_of(block)))
        next_stuck += (1 - min(room, 1)) * geometry.chance[number]
        next_scarcity += scarcity(room) * geometry.chance[number]
    put(block, index, (next_stuck * 4, next_scarcity * 4))


@feature_group(_PIECES_LEFT, uses_lines=True)
def pieces_left(rules: Record, geometry: Record, block: Record, index: int) -> None:
    pieces = cells = stuck = piece_scarcity = finishers = finisher_scarcity = wedged = floats(0)
    for slot in range(3):
        if block.left >> slot & 1:
            piece = block.tray[slot]
            spots = places(piece, boards_of(block))
            finishing = count(spots & finishing_cells(rules, block, piece, NOW))
            pieces += 1 / 2
            cells += piece.cells / 8
            stuck += 1 - min(count(spots), 1)
            piece_scarcity += scarcity(count(spots))
            finishers += min(finishing, 1)
            finisher_scarcity += scarcity(finishing)
            wedged += min(count(snug(rules, geometry, spots)[1]), 1) * (piece.cells / 4)
    doomed = min(stuck, 1) * (1 - min(finishers, 1))
    put(block, index, (pieces, cells, stuck, piece_scarcity, finishers, finisher_scarcity, wedged, doomed))


@feature_group(_PAIR, uses_lines=True)
def pair(rules: Record, geometry: Record, block: Record, index: int) -> None:
    pair_scarcity = finishing = floats(0)
    for slot in range(3):
        if block.left >> slot & 1:
            piece = block.tray[slot]
            finishing += count(places(piece, boards_of(block)) & finishing_cells(rules, block, piece, NOW))
            for earlier in range(slot):
                if block.left >> earlier & 1:
                    other = block.tray[earlier]
                    room = max(_room_beside(block, piece, other), _room_beside(block, other, piece))
                    pair_scarcity = max(pair_scarcity, scarcity(room))
    put(block, index, (pair_scarcity, pair_scarcity // 1 * (1 - min(finishing, 1))))


@inline
def _room_beside(block: Record, placed: Record, piece: Record) -> Floats:
    """The most places for `piece` once `placed` has taken its first or last place; 0 if that has none."""
    board = boards_of(block)
    spots = places(placed, board)
    after_first = count(places(piece, board | covered(placed, only_first(spots))))
    after_last = count(places(piece, board | covered(placed, only_last(spots))))
    return max(after_first, after_last) * min(count(spots), 1)
