"""Features from short greedy rollouts: what a board becomes once pieces take their `greedy_place`."""

from blockenv.agents.search.features.block import (
    LARGE_SHAPES,
    add,
    boards_of,
    feature,
    feature_group,
    put,
    put_zeros,
    scarcity,
)
from blockenv.agents.search.features.lines import AHEAD, NOW, note_lines_ahead
from blockenv.agents.search.features.pieces import covered, greedy_place
from blockenv.agents.search.value import SHORT_STREAK, one_line_pay
from blockenv.compiler.bitboard import Bitboard, either, load, lsb_mask, msb_mask, popcount
from blockenv.compiler.floats import Floats, floats, load_floats
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import clear_and_score, clear_lines, piece_count, placements
from blockenv.engine.records import Record

_REST_OF_TRAY = {
    "rest_stuck": "once the pieces left take their greedy places, those that had none",
    "rest_filled": "filled cells then, over 16, plus 1 for each that had none",
    "rest_edges": "edges then, over 16, plus the same",
    "rest_largest_scarcity": "scarcity of places for the bag's largest piece then, plus the same",
    "rest_points": "what their clears pay, up to 64, over what one line pays",
    "rest_streak": f"the streak then, up to {SHORT_STREAK}, over 4",
    "rest_grace": "its grace, up to 8, plus 1 if there is a streak, over 4",
    "rest_keeps_streak": "1 if none of their moves leaves no streak",
}
"""Each is the best of the pieces' orders: the least for the first four, and the most for the others."""
_NEXT_PIECE = {
    "next_clears": "the chance that a piece from the bag clears something in its greedy place",
    "next_clears_two": "the chance that it clears two regions or more, times 4",
    "next_edges": "the mean number of edges that it adds, over 4",
    "next_largest_scarcity": "the mean scarcity of places for the bag's largest piece after it",
}
_NEXT_SHAPE = {
    "edges_added": "the edges that it adds in its greedy place, over 8",
    "largest_scarcity": "scarcity of places for the bag's largest piece after that",
}
_LARGEST_TWICE = {
    "after_largest": "scarcity of places once the bag's largest piece is played in the best of a few places",
    "after_largest_twice": "the same after two such pieces",
}
_FIRST_TRIES, _SECOND_TRIES = 5, 3
_PER_NEXT_SHAPE, _BAG_FEATURES = len(_NEXT_SHAPE), len(_NEXT_PIECE)


@feature_group(_REST_OF_TRAY, uses_lines=True)
def rest_of_tray(rules: Record, geometry: Record, block: Record, index: int) -> None:
    least_stuck = filled = edges = largest_scarcity = floats(1000)
    most_points = longest = most_grace = keeps = floats(0)
    pieces = piece_count(block.left)
    for order in range(max(min(pieces, rules.tray_size), 1)):
        board, streak, grace = boards_of(block), load_floats(block.streak, 0), load_floats(block.grace, 0)
        stuck, points, unbroken = floats(0), floats(0), floats(1)
        for step in range(pieces):
            piece = block.tray[_held_slot(block.left, (order + step) % pieces)]
            if step:
                note_lines_ahead(rules, geometry, block, board)
            cells = board ^ board
            for turn in range(piece.turn_count):  # The first turn that fits.
                spot = greedy_place(rules, geometry, block, piece.turns[turn], board, AHEAD if step else NOW)
                cells = either(cells, covered(piece.turns[turn], spot))
            left = pieces - 1 - step
            board, streak, grace, _, bonus = clear_and_score(rules, board | cells, 0, streak, grace, left)
            stuck += 1 - min(popcount(cells), 1)
            points, unbroken = points + bonus, min(unbroken, streak)
        least_stuck, filled = min(least_stuck, stuck), min(filled, popcount(board) * (1 / 16) + stuck)
        edges = min(edges, _edges(rules, geometry, board) * (1 / 16) + stuck)
        largest_scarcity = min(largest_scarcity, _largest_scarcity(rules, geometry, board) + stuck)
        most_points, longest, keeps = max(most_points, points), max(longest, streak), max(keeps, unbroken)
        most_grace = max(most_grace, min(grace, 8) + min(streak, 1))
    index = put(block, index, (least_stuck, filled, edges, largest_scarcity))
    index = put(
        block, index, (min(most_points / one_line_pay(rules), 64), min(longest, SHORT_STREAK) * (1 / 4))
    )
    put(block, index, (most_grace * (1 / 4), keeps))


@feature_group(_NEXT_PIECE, each_shape=_NEXT_SHAPE, uses_lines=True)
def next_piece(rules: Record, geometry: Record, block: Record, index: int) -> None:
    put_zeros(block, index, _BAG_FEATURES + geometry.shape_count * _PER_NEXT_SHAPE)
    board = boards_of(block)
    edges = _edges(rules, geometry, board)
    for number in range(geometry.way_count):
        piece, chance, share = geometry.ways[number], geometry.chance[number], geometry.share[number]
        after, lines = _placed(rules, piece, board, greedy_place(rules, geometry, block, piece, board, NOW))
        added, largest = _edges(rules, geometry, after) - edges, _largest_scarcity(rules, geometry, after)
        add(block, index, min(lines, 1) * chance)
        add(block, index + 1, (min(lines, 2) - min(lines, 1)) * 4 * chance)
        add(block, index + 2, added * (1 / 4) * chance)
        add(block, index + 3, largest * chance)
        at = index + _BAG_FEATURES + geometry.way_shape[number] * _PER_NEXT_SHAPE
        add(block, at, added * (1 / 8) * share)
        add(block, at + 1, largest * share)


@feature_group(each_large_shape=_LARGEST_TWICE, uses_lines=True)
def largest_twice(rules: Record, geometry: Record, block: Record, index: int) -> None:
    """The trays that end most games hold one or two of the largest piece."""
    for each in range(index, index + 2 * LARGE_SHAPES):
        put(block, each, (floats(1),))
    board, largest = boards_of(block), geometry.ways[geometry.largest]
    firsts, first = placements(largest, board), greedy_place(rules, geometry, block, largest, board, NOW)
    for attempt in range(_FIRST_TRIES):
        once = _placed(rules, largest, board, first)[0]
        _keep_roomiest(rules, geometry, block, index, once, popcount(first))
        note_lines_ahead(rules, geometry, block, once)
        seconds, second = (
            placements(largest, once),
            greedy_place(rules, geometry, block, largest, once, AHEAD),
        )
        for other in range(_SECOND_TRIES):
            twice = _placed(rules, largest, once, second)[0]
            _keep_roomiest(rules, geometry, block, index + 1, twice, popcount(second))
            seconds, second = _another_place(seconds, second, other)
        firsts, first = _another_place(firsts, first, attempt)


@inline
def _another_place(legal: Bitboard, tried: Bitboard, attempt: int) -> tuple[Bitboard, Bitboard]:
    """Return the untried places, and alternately their first or last. With none left, `tried` again."""
    legal &= ~tried
    return legal, either(msb_mask(legal) if attempt & 1 else lsb_mask(legal), tried)


@routine
def _keep_roomiest(
    rules: Record, geometry: Record, block: Record, index: int, board: Bitboard, reached: Floats
) -> None:
    """Lower each large shape's feature to its scarcity on this board, in the lanes where `reached` is 1."""
    for shape in range(min(geometry.shape_count, LARGE_SHAPES)):
        total = floats(0)
        for number in range(geometry.way_count):
            if geometry.way_shape[number] == shape:
                total += (
                    scarcity(popcount(placements(geometry.ways[number], board)) * reached)
                    * geometry.share[number]
                )
        put(block, index + 2 * shape, (min(feature(block, index + 2 * shape), total),))


@routine
def _placed(rules: Record, piece: Record, board: Bitboard, spot: Bitboard) -> tuple[Bitboard, Floats]:
    return clear_lines(rules, board | covered(piece, spot))


@inline
def _edges(rules: Record, geometry: Record, board: Bitboard) -> Floats:
    """Return how many sides a filled and an empty cell share."""
    across = popcount((board ^ board >> 1) & load(geometry.has_right))
    return across + popcount((board ^ board >> rules.size) & load(rules.whole) >> rules.size)


@inline
def _largest_scarcity(rules: Record, geometry: Record, board: Bitboard) -> Floats:
    return scarcity(popcount(placements(geometry.ways[geometry.largest], board)))


@inline
def _held_slot(held: int, rank: int) -> int:
    """Return the index in the tray of the piece at this rank among those held."""
    for _ in range(rank):
        held &= held - 1
    return piece_count((held & -held) - 1)
