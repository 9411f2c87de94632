"""How ragged a board is. These features are the cheapest, and every network reads them."""

from blockenv.agents.search.features.block import boards_of, feature_group, put, scarcity
from blockenv.compiler.bitboard import load, popcount
from blockenv.engine.moves import full_corners
from blockenv.engine.records import BOXES, COLUMNS, ROWS, Record

_OUTLINE = {
    "filled": "filled cells, over 16",
    "edges": "sides shared by a filled and an empty cell, over 16",
    "on_walls": "sides of filled cells that touch a wall, over 8",
    "holes": "empty cells closed on four sides",
    "dead_ends": "empty cells closed on three sides, over 2",
    "nooks": "empty cells closed on two sides that meet, over 4",
    "corridors": "empty cells closed on two opposite sides, over 4",
    "juts": "filled cells open on two sides that meet, over 4",
    "spikes": "filled cells open on two opposite sides, over 4",
    "diagonals": "2×2 windows filled on one diagonal only, over 2",
    "square_scarcity": "scarcity of empty 3×3 squares",
    "outside_squares": "empty cells in no empty 3×3 square, over 16",
    "outside_small_squares": "empty cells in no empty 2×2 square, over 8",
    "short_runs": "empty cells in no run of three along their row, plus the same for columns, over 16",
    "bar_scarcity": "scarcity of empty runs of five along rows, plus the same for columns",
    "empty_lines": "rows and columns with no filled cell, over 4",
}
_BOX_OUTLINE = {
    "empty_boxes": "boxes with no filled cell, over 4",
    "box_edges": "edges that lie between two boxes, over 8",
}


@feature_group(_OUTLINE)
def outline(rules: Record, geometry: Record, block: Record, index: int) -> None:
    size, has_right, whole = rules.size, load(geometry.has_right), load(rules.whole)
    board = boards_of(block)
    empty = whole & ~board
    # The cells whose neighbour on that side is empty.
    right, left, below, above = (
        (empty >> 1) & has_right,
        (empty & has_right) << 1,
        empty >> size,
        empty << size,
    )
    across_edges, down_edges = (empty ^ right) & has_right, (empty ^ below) & (whole >> size)
    open_across, open_down = left | right, above | below
    through_across, through_down = left & right, above & below
    narrow = empty & (open_across ^ open_down)
    bends = open_across & open_down
    through = through_across | through_down

    # The middles of runs of three and of 3×3 squares, and the top-left cells of 2×2 squares.
    across, down = empty & through_across, empty & through_down
    squares = across & (across >> size) & (across << size)
    small_squares = empty & right & ((empty & right) >> size)
    in_squares = squares | squares >> 1 | squares << 1
    in_small_squares = small_squares | small_squares << 1

    filled = popcount(board) * (1 / 16)
    edges = (popcount(across_edges) + popcount(down_edges)) * (1 / 16)
    on_walls = (popcount(board & load(geometry.side_walls)) + popcount(board & load(geometry.end_walls))) * (
        1 / 8
    )
    holes = popcount(empty & ~(open_across | open_down))
    dead_ends = popcount(narrow & ~through) * (1 / 2)
    nooks = popcount(empty & bends & ~through) * (1 / 4)
    corridors = popcount(narrow & through) * (1 / 4)
    index = put(block, index, (filled, edges, on_walls, holes, dead_ends, nooks, corridors))

    juts = popcount(board & bends) * (1 / 4)
    spikes = popcount(board & through) * (1 / 4)
    diagonals = popcount(across_edges & down_edges & (across_edges >> size)) * (1 / 2)
    square_scarcity = scarcity(popcount(squares))
    outside_squares = popcount(empty & ~(in_squares | in_squares >> size | in_squares << size)) * (1 / 16)
    outside_small_squares = popcount(empty & ~(in_small_squares | in_small_squares << size)) * (1 / 8)
    index = put(
        block, index, (juts, spikes, diagonals, square_scarcity, outside_squares, outside_small_squares)
    )

    short_across = popcount(empty & ~(across | across >> 1 | across << 1))
    short_runs = (short_across + popcount(empty & ~(down | down >> size | down << size))) * (1 / 16)
    bar_scarcity = scarcity(popcount(across & across >> 1 & across << 1))
    bar_scarcity += scarcity(popcount(down & down >> size & down << size))
    empty_rows = popcount(full_corners(geometry.regions[ROWS], empty))
    empty_lines = (empty_rows + popcount(full_corners(geometry.regions[COLUMNS], empty))) * (1 / 4)
    put(block, index, (short_runs, bar_scarcity, empty_lines))


@feature_group(_BOX_OUTLINE)
def box_outline(rules: Record, geometry: Record, block: Record, index: int) -> None:
    board = boards_of(block)
    empty_boxes = popcount(full_corners(geometry.regions[BOXES], load(rules.whole) & ~board))
    across = popcount((board ^ board >> 1) & load(geometry.box_rights))
    down = popcount((board ^ board >> rules.size) & load(geometry.box_bottoms))
    put(block, index, (empty_boxes * (1 / 4), (across + down) * (1 / 8)))
