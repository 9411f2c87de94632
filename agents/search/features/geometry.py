"""What the features need to know about a game's board and bag, worked out once.

As in `engine.packing`, Python runs these functions as they are, and the browser runs them compiled.
"""

import numpy as np

from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import (
    BOXES,
    MOST_PIECES,
    REGIONS,
    Record,
    Records,
    add_cells,
    piece_record,
    tile,
)
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules

RINGS = 3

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
        ("largest", np.int64),  # the first piece of shape 0
        ("least_way", np.int64, MOST_PIECES),  # the same for the turns and mirror images of one shape
        ("shape", np.int64, MOST_PIECES),  # each piece's index in `shapes`
        ("chance", np.float32, MOST_PIECES),  # its share of the bag's weight
        ("share", np.float32, MOST_PIECES),  # its share of its shape's weight
    ],
    align=True,
)


def shapes(rules: Rules) -> list[list[int]]:
    """The bag's ids, grouped into turns and mirror images of one shape. Most cells first, then bag order."""
    ranks = geometry_table(rules, 0)["shape"][0, : len(rules.pieces)]
    return [np.flatnonzero(ranks == rank).tolist() for rank in range(ranks.max() + 1)]


def shape_pictures(rules: Rules) -> list[str]:
    """For each of `shapes`, the picture that names it in features."""
    return [rules.pieces[ids[0]].picture for ids in shapes(rules)]


def canonical_shape(piece: Piece) -> int:
    """The same number for every turn and mirror image of a piece."""
    return _canonical_shape(piece_record(piece, LARGEST), LARGEST)


def geometry_table(rules: Rules, writer: int) -> Records:
    """An array of one `GEOMETRY` record."""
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


@inline
def _group_shapes(rules: Record, geometry: Record) -> None:
    bag, ways, count = rules["bag"], geometry["least_way"], int(rules["piece_count"])
    for number in range(count):
        ways[number], geometry["shape"][number] = _canonical_shape(bag[number], int(rules["size"])), -1
        geometry["chance"][number] = bag[number]["weight"] / rules["total_weight"]
    for cells in range(LARGEST * LARGEST, 0, -1):
        for first in range(count):
            if geometry["shape"][first] < 0 and bag[first]["cells"] == cells:
                _add_shape(bag, count, geometry, first)


@inline
def _add_shape(bag: Records, count: int, geometry: Record, first: int) -> None:
    """Give the next rank to this piece, and to its turns and mirror images."""
    ways, rank, weight = geometry["least_way"], geometry["shape_count"], 0
    for number in range(count):
        if ways[number] == ways[first]:
            weight += bag[number]["weight"]
    for number in range(count):
        if ways[number] == ways[first]:
            geometry["shape"][number], geometry["share"][number] = rank, bag[number]["weight"] / weight
    if rank == 0:
        geometry["largest"] = first
    geometry["shape_count"] = rank + 1


@inline
def _canonical_shape(piece: Record, size: int) -> int:
    """The least of a `PIECE` record's eight turns and mirror images, each read as 25 bits."""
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
