"""How much room a board leaves for each shape in the bag."""

from blockenv.agents.search.features.block import add, boards_of, put, put_zeros, scarcity
from blockenv.agents.search.features.fits import covered, snug
from blockenv.agents.search.features.geometry import RINGS
from blockenv.agents.search.features.group import LARGE_SHAPES, feature_group
from blockenv.agents.search.features.lines import NOW, finishing_cells
from blockenv.compiler.bitboard import count, load, only_first, only_last
from blockenv.compiler.floats import square_root
from blockenv.engine.placing import places
from blockenv.engine.records import Record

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
    index = put(block, index, (count(board & load(geometry.corners)),))
    for ring in range(RINGS):
        index = put(block, index, (count(board & load(geometry.rings[ring])) * (1 / 8),))
    put_zeros(block, index, _RECTANGLES)
    runs = load(rules.whole) & ~board
    for width in range(2, _LONGEST + 1):
        runs &= (runs >> 1) & load(geometry.has_right)
        spaces = runs
        for height in range(2, _LONGEST + 1):
            spaces &= spaces >> rules.size
            short, long = min(height, width), max(height, width)
            add(block, index + (long - 1) * (long - 2) // 2 + short - 2, square_root(count(spaces)))


@feature_group(each_large_shape=_EACH_LARGE_SHAPE, each_shape=_EACH_SHAPE, uses_lines=True)
def shape_room(rules: Record, geometry: Record, block: Record, index: int) -> None:
    large_index, index = index, index + LARGE_SHAPES * _PER_LARGE_SHAPE
    put_zeros(block, large_index, LARGE_SHAPES * _PER_LARGE_SHAPE + geometry.shape_count * _PER_SHAPE)
    board, largest = boards_of(block), rules.bag[geometry.largest]
    empty = load(rules.whole) & ~board
    largest_first = board | covered(largest, only_first(places(largest, board)))
    largest_last = board | covered(largest, only_last(places(largest, board)))
    for number in range(rules.piece_count):
        piece, shape, share = rules.bag[number], geometry.shape[number], geometry.share[number]
        spots, at = places(piece, board), index + shape * _PER_SHAPE
        add(block, at, scarcity(count(spots)) * share)
        add(block, at + 1, count(empty & ~covered(piece, spots)) * (1 / 16) * share)
        add(block, at + 2, scarcity(count(spots & finishing_cells(rules, block, piece, NOW))) * share)
        add(block, at + 3, scarcity(count(snug(rules, geometry, spots)[0])) * share)
        if shape < LARGE_SHAPES:
            first, last = board | covered(piece, only_first(spots)), board | covered(piece, only_last(spots))
            seconds, at = places(piece, first), large_index + shape * _PER_LARGE_SHAPE
            thirds = places(piece, first | covered(piece, only_last(seconds)))
            beside = max(count(places(piece, largest_first)), count(places(piece, largest_last)))
            add(block, at, scarcity(max(count(seconds), count(places(piece, last)))) * share)
            add(block, at + 1, scarcity(count(thirds)) * share)
            add(block, at + 2, scarcity(beside) * share)
