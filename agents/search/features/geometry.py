"""What the features need to know about a game's board and bag, worked out once.

As in `engine.records`, Python runs these functions as they are, and the browser runs them compiled.
"""

import numpy as np

from blockenv.agents.search.features.patterns import MOST_PATTERNS, PATTERN, list_patterns
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import (
    BOXES,
    MOST_PIECES,
    ORIENTATION,
    REGIONS,
    TURNS,
    Record,
    Records,
    add_cells,
    piece_record,
    tile,
)
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules

RINGS = 3
_MOST_WAYS = MOST_PIECES * TURNS

GEOMETRY = np.dtype(
    [
        ("writer", np.uint64),  # the address of the code that writes the features
        ("has_right", np.uint64, 2),  # the cells with a neighbour to their right
        ("side_walls", np.uint64, 2),  # the first and last columns
        ("end_walls", np.uint64, 2),  # the first and last rows
        ("corners", np.uint64, 2),
        ("rings", np.uint64, (RINGS, 2)),  # the cells 1, 2 and 3 or more steps from the nearest wall
        ("box_rights", np.uint64, 2),  # the cells with another box to their right
        ("box_bottoms", np.uint64, 2),
        ("regions", REGIONS, 3),  # by ROWS, COLUMNS and BOXES; all zero for those that do not clear
        ("tiles", np.int64, (3, 2)),  # their heights and widths
        ("shape_count", np.int64),
        ("canonical", np.int64, MOST_PIECES),  # for each piece, its `canonical_shape`
        ("shape", np.int64, MOST_PIECES),  # its index in `shapes`
        # The features read the bag as a list of the ways in which its pieces can lie. Turns share a weight.
        ("way_count", np.int64),
        ("largest", np.int64),  # the first way of shape 0
        ("ways", ORIENTATION, _MOST_WAYS),
        ("way_shape", np.int64, _MOST_WAYS),
        ("weight", np.float64, _MOST_WAYS),
        ("chance", np.float32, _MOST_WAYS),  # its share of the bag's weight
        ("share", np.float32, _MOST_WAYS),  # its share of its shape's weight
        ("pattern_count", np.int64),
        ("patterns", PATTERN, MOST_PATTERNS),
    ],
    align=True,
)


def shapes(rules: Rules) -> list[list[int]]:
    """Return the bag's ids, grouped into turns and mirror images of one shape, with the largest first."""
    ranks = geometry_table(rules, 0)["shape"][0, : len(rules.pieces)]
    return [np.flatnonzero(ranks == rank).tolist() for rank in range(ranks.max() + 1)]


def shape_pictures(rules: Rules) -> list[str]:
    """Return for each of `shapes` the picture that names it in features."""
    return [rules.pieces[ids[0]].picture for ids in shapes(rules)]


def canonical_shape(piece: Piece) -> int:
    """Return the same number for every turn and mirror image of a piece."""
    return _canonical_shape(piece_record(piece, LARGEST)["turns"][0], LARGEST)


def geometry_table(rules: Rules, writer: int) -> Records:
    """Return an array of one `GEOMETRY` record."""
    table = np.zeros(1, GEOMETRY)
    table["writer"] = writer
    complete_geometry(rules.table[0], table[0])
    return table


@routine
def complete_geometry(rules: Record, geometry: Record) -> None:
    """Fill in a zeroed record, all but its `writer`."""
    size = int(rules["size"])
    outer = range(0, size, size - 1)
    add_cells(geometry["has_right"], size, range(size), range(size - 1))
    add_cells(geometry["side_walls"], size, range(size), outer)
    add_cells(geometry["end_walls"], size, outer, range(size))
    add_cells(geometry["corners"], size, outer, outer)
    for row in range(1, size - 1):
        for col in range(1, size - 1):
            depth = min(row, col, size - 1 - row, size - 1 - col, RINGS)
            add_cells(geometry["rings"][depth - 1], size, range(row, row + 1), range(col, col + 1))

    for index in range(rules["region_kinds"]):
        kind = rules["clears"][index]
        height, width = tile(rules, kind)
        geometry["regions"][kind] = rules["regions"][index]
        geometry["tiles"][kind, 0], geometry["tiles"][kind, 1] = height, width
        if kind == BOXES:
            add_cells(geometry["box_rights"], size, range(size), range(width - 1, size - 1, width))
            add_cells(geometry["box_bottoms"], size, range(height - 1, size - 1, height), range(size))
    _group_shapes(rules, geometry)
    _list_ways(rules, geometry)
    geometry["pattern_count"] = list_patterns(size, geometry["patterns"])


@inline
def _group_shapes(rules: Record, geometry: Record) -> None:
    bag, canonical, shape, count = (
        rules["bag"],
        geometry["canonical"],
        geometry["shape"],
        rules["piece_count"],
    )
    for number in range(count):
        canonical[number], shape[number] = _canonical_shape(bag[number]["turns"][0], int(rules["size"])), -1
    for cells in range(LARGEST * LARGEST, 0, -1):
        for first in range(count):
            if shape[first] < 0 and bag[first]["cells"] == cells:
                for number in range(first, count):
                    if canonical[number] == canonical[first]:
                        shape[number] = geometry["shape_count"]
                geometry["shape_count"] += 1


@inline
def _list_ways(rules: Record, geometry: Record) -> None:
    ways, way_shape, weight, count = geometry["ways"], geometry["way_shape"], geometry["weight"], 0
    for number in range(rules["piece_count"]):
        piece = rules["bag"][number]
        for turn in range(piece["turn_count"]):
            turned, way = piece["turns"][turn], 0 if rules["turning"] else count
            while way < count and ways[way]["mask"][0] != turned["mask"][0]:
                way += 1
            ways[way], way_shape[way], count = turned, geometry["shape"][number], max(count, way + 1)
            weight[way] += piece["weight"] / piece["turn_count"]
    geometry["way_count"] = count
    for way in range(count - 1, -1, -1):
        shape_weight = 0.0
        for other in range(count):
            shape_weight += weight[other] if way_shape[other] == way_shape[way] else 0
        geometry["chance"][way] = weight[way] / rules["total_weight"]
        geometry["share"][way] = weight[way] / shape_weight
        if way_shape[way] == 0:
            geometry["largest"] = way


@inline
def _canonical_shape(piece: Record, size: int) -> int:
    """Return the least of an `ORIENTATION`'s eight turns and mirror images, each read as 25 bits."""
    offsets, bottom, right, least = piece["offsets"][: piece["cells"]], 0, 0, 1 << LARGEST * LARGEST
    for offset in offsets:
        bottom, right = max(bottom, int(offset) // size), max(right, int(offset) % size)
    for top in 0, bottom:
        for left in 0, right:
            way = turned = 0
            for offset in offsets:
                row, col = abs(top - int(offset) // size), abs(left - int(offset) % size)
                way, turned = way | 1 << row * LARGEST + col, turned | 1 << col * LARGEST + row
            least = min(least, way, turned)
    return least
