"""Features of the room that a board has for pieces, and of the score. A "piece" here is an `ORIENTATION`."""

from blockenv.agents.search.features.block import (
    LARGE_SHAPES,
    add,
    boards_of,
    feature_group,
    put,
    put_zeros,
    scarcity,
)
from blockenv.agents.search.features.geometry import RINGS
from blockenv.agents.search.features.lines import NOW, finishing_cells
from blockenv.agents.search.value import SHORT_STREAK
from blockenv.compiler.bitboard import Bitboard, either, load, lsb_mask, msb_mask, popcount
from blockenv.compiler.floats import Floats, floats, load_floats, square_root
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import placement_count, placements
from blockenv.engine.records import MOST_PLANNED, Record


@inline
def covered(piece: Record, legal: Bitboard) -> Bitboard:
    """Return the cells that the piece covers from any of these places."""
    cells = legal << piece.offsets[0]
    for index in range(1, piece.cells):
        cells |= legal << piece.offsets[index]
    return cells


@inline
def snug(rules: Record, geometry: Record, legal: Bitboard) -> tuple[Bitboard, Bitboard]:
    """Return the places where a piece rests in a corner, and those where it is also wedged on one axis."""
    has_right = load(geometry.has_right)
    right, left = (legal >> 1) & has_right, (legal & has_right) << 1
    below, above = legal >> rules.size, legal << rules.size
    cornered = legal & ~(left & right) & ~(above & below)
    return cornered, cornered & ~((left | right) & (above | below))


@routine
def greedy_place(
    rules: Record, geometry: Record, block: Record, piece: Record, board: Bitboard, when: int
) -> Bitboard:
    """Return the piece's greedy placement, or no cell if it does not fit.

    A place that finishes a row or column comes first; then the one where most sides of the piece touch a
    wall or a filled cell; then the first. `when` says which noted short lines are this board's.
    """
    legal = placements(piece, board)
    legal = either(legal & finishing_cells(rules, block, piece, when), legal)
    for digit in _touching_sides(rules, geometry, piece, board):
        legal = either(legal & digit, legal)
    return lsb_mask(legal)


@inline
def _touching_sides(rules: Record, geometry: Record, piece: Record, board: Bitboard) -> tuple[Bitboard, ...]:
    """Return for each place how many sides touch, as binary digits from the highest, capped at 16."""
    empty, has_right = load(rules.whole) & ~board, load(geometry.has_right)
    across, both_across = _add(~((empty >> 1) & has_right), ~((empty & has_right) << 1))
    down, both_down = _add(~(empty >> rules.size), ~(empty << rules.size))
    cell_ones, carry = _add(across, down)
    cell_twos, cell_fours = _add_three(both_across, both_down, carry)
    ones = twos = fours = eights = more = board ^ board
    for index in range(piece.cells):
        offset = piece.offsets[index]
        ones, carry = _add(ones, cell_ones >> offset)
        twos, carry = _add_three(twos, cell_twos >> offset, carry)
        fours, carry = _add_three(fours, cell_fours >> offset, carry)
        eights, more = eights ^ carry, more | eights & carry
    return more, eights | more, fours | more, twos | more, ones | more


@inline
def _add(a: Bitboard, b: Bitboard) -> tuple[Bitboard, Bitboard]:
    """Return the sum's digit and its carry, cell by cell."""
    return a ^ b, a & b


@inline
def _add_three(a: Bitboard, b: Bitboard, c: Bitboard) -> tuple[Bitboard, Bitboard]:
    return a ^ b ^ c, a & b | c & (a ^ b)


_LONGEST = 6
_SPACE = {
    "in_corners": "filled corners of the board",
    **{f"in_ring_{ring + 1}": "filled cells that far from the walls, over 8" for ring in range(RINGS)},
    **{
        f"spaces_{short}x{long}": "the square root of the number of such empty rectangles, summed both ways"
        for long in range(2, _LONGEST + 1)
        for short in range(2, long + 1)
    },
}
_EACH_SHAPE = {
    "scarcity": "scarcity of places",
    "out_of_reach": "empty cells that no place covers, over 16",
    "finisher_scarcity": "scarcity of places that finish a row or column",
    "corner_scarcity": "scarcity of places in a corner",
}
_EACH_LARGE_SHAPE = {
    "second_scarcity": "scarcity of places for a second such piece, after one in its first or last place",
    "third_scarcity": "scarcity of places for a third, after one in its first place and one in its last",
    "beside_scarcity": "scarcity of places after the bag's largest piece in its first or last place",
}
_PER_SHAPE, _PER_LARGE_SHAPE, _RECTANGLES = len(_EACH_SHAPE), len(_EACH_LARGE_SHAPE), len(_SPACE) - RINGS - 1


@feature_group(_SPACE)
def space(rules: Record, geometry: Record, block: Record, index: int) -> None:
    board = boards_of(block)
    index = put(block, index, (popcount(board & load(geometry.corners)),))
    for ring in range(RINGS):
        index = put(block, index, (popcount(board & load(geometry.rings[ring])) * (1 / 8),))
    put_zeros(block, index, _RECTANGLES)
    runs = load(rules.whole) & ~board
    for width in range(2, _LONGEST + 1):
        runs &= (runs >> 1) & load(geometry.has_right)
        spaces = runs
        for height in range(2, _LONGEST + 1):
            spaces &= spaces >> rules.size
            short, long = min(height, width), max(height, width)
            add(block, index + (long - 1) * (long - 2) // 2 + short - 2, square_root(popcount(spaces)))


@feature_group(each_large_shape=_EACH_LARGE_SHAPE, each_shape=_EACH_SHAPE, uses_lines=True)
def shape_room(rules: Record, geometry: Record, block: Record, index: int) -> None:
    large_index, index = index, index + LARGE_SHAPES * _PER_LARGE_SHAPE
    put_zeros(block, large_index, LARGE_SHAPES * _PER_LARGE_SHAPE + geometry.shape_count * _PER_SHAPE)
    board, largest = boards_of(block), geometry.ways[geometry.largest]
    empty = load(rules.whole) & ~board
    largest_first = board | covered(largest, lsb_mask(placements(largest, board)))
    largest_last = board | covered(largest, msb_mask(placements(largest, board)))
    for number in range(geometry.way_count):
        piece, shape, share = geometry.ways[number], geometry.way_shape[number], geometry.share[number]
        legal, at = placements(piece, board), index + shape * _PER_SHAPE
        add(block, at, scarcity(popcount(legal)) * share)
        add(block, at + 1, popcount(empty & ~covered(piece, legal)) * (1 / 16) * share)
        add(block, at + 2, scarcity(popcount(legal & finishing_cells(rules, block, piece, NOW))) * share)
        add(block, at + 3, scarcity(popcount(snug(rules, geometry, legal)[0])) * share)
        if shape < LARGE_SHAPES:
            first, last = board | covered(piece, lsb_mask(legal)), board | covered(piece, msb_mask(legal))
            seconds, at = placements(piece, first), large_index + shape * _PER_LARGE_SHAPE
            thirds = placements(piece, first | covered(piece, msb_mask(seconds)))
            beside = max(
                popcount(placements(piece, largest_first)), popcount(placements(piece, largest_last))
            )
            add(block, at, scarcity(max(popcount(seconds), popcount(placements(piece, last)))) * share)
            add(block, at + 1, scarcity(popcount(thirds)) * share)
            add(block, at + 2, scarcity(beside) * share)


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
    for number in range(geometry.way_count):
        room = popcount(placements(geometry.ways[number], boards_of(block)))
        next_stuck += (1 - min(room, 1)) * geometry.chance[number]
        next_scarcity += scarcity(room) * geometry.chance[number]
    put(block, index, (next_stuck * 4, next_scarcity * 4))


@feature_group(_PIECES_LEFT, uses_lines=True)
def pieces_left(rules: Record, geometry: Record, block: Record, index: int) -> None:
    pieces = cells = stuck = piece_scarcity = finishers = finisher_scarcity = wedged = floats(0)
    for slot in range(MOST_PLANNED):
        if block.left >> slot & 1:
            piece, room, finishing, wedges = block.tray[slot], floats(0), floats(0), floats(0)
            for turn in range(piece.turn_count):
                legal = placements(piece.turns[turn], boards_of(block))
                room += popcount(legal)
                finishing += popcount(legal & finishing_cells(rules, block, piece.turns[turn], NOW))
                wedges += popcount(snug(rules, geometry, legal)[1])
            pieces += 1 / 2
            cells += piece.cells / 8
            stuck += 1 - min(room, 1)
            piece_scarcity += scarcity(room)
            finishers += min(finishing, 1)
            finisher_scarcity += scarcity(finishing)
            wedged += min(wedges, 1) * (piece.cells / 4)
    doomed = min(stuck, 1) * (1 - min(finishers, 1))
    put(block, index, (pieces, cells, stuck, piece_scarcity, finishers, finisher_scarcity, wedged, doomed))


@feature_group(_PAIR, uses_lines=True)
def pair(rules: Record, geometry: Record, block: Record, index: int) -> None:
    pair_scarcity = finishing = floats(0)
    for slot in range(MOST_PLANNED):
        if block.left >> slot & 1:
            piece = block.tray[slot]
            for turn in range(piece.turn_count):
                legal = placements(piece.turns[turn], boards_of(block))
                finishing += popcount(legal & finishing_cells(rules, block, piece.turns[turn], NOW))
            for earlier in range(slot):
                if block.left >> earlier & 1:
                    other = block.tray[earlier]
                    room = max(_room_beside(block, piece, other), _room_beside(block, other, piece))
                    pair_scarcity = max(pair_scarcity, scarcity(room))
    put(block, index, (pair_scarcity, pair_scarcity // 1 * (1 - min(finishing, 1))))


@inline
def _room_beside(block: Record, placed: Record, piece: Record) -> Floats:
    """Return the most places for `piece` once `placed` has taken its first or last place, if any."""
    board = boards_of(block)
    first = last = board ^ board
    for turn in range(placed.turn_count):
        turned = placed.turns[turn]
        legal = placements(turned, board)
        first = either(first, covered(turned, lsb_mask(legal)))
        last = either(last, covered(turned, msb_mask(legal)))
    room = max(placement_count(piece, board | first), placement_count(piece, board | last))
    return room * min(popcount(first), 1)
