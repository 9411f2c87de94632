"""What the features need to know about a game's board and bag, worked out once."""

import numpy as np

from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import MOST_PIECES, REGIONS, Records, cell_bits, rectangle
from blockenv.piece import Piece
from blockenv.rules import Rules

ROWS, COLUMNS, BOXES = range(3)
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
        ("shape", np.int64, MOST_PIECES),  # each piece's index in `shapes`
        ("chance", np.float32, MOST_PIECES),  # its share of the bag's weight
        ("share", np.float32, MOST_PIECES),  # its share of its shape's weight
    ],
    align=True,
)


def shapes(rules: Rules) -> list[list[int]]:
    """The bag's ids, grouped into turns and mirror images of one shape. Most cells first, then bag order."""
    groups: dict[tuple[tuple[int, int], ...], list[int]] = {}
    for number, piece in enumerate(rules.pieces):
        groups.setdefault(least_way(piece), []).append(number)
    return sorted(groups.values(), key=lambda ids: -len(rules.pieces[ids[0]].cells))


def least_way(piece: Piece) -> tuple[tuple[int, int], ...]:
    """The same cells for every turn and mirror image of a piece."""
    ways = [
        [(abs(top - row), abs(left - col)) for row, col in piece.cells]
        for top in (0, piece.height - 1)
        for left in (0, piece.width - 1)
    ]
    ways += [[(col, row) for row, col in way] for way in ways]
    return min(tuple(sorted(way)) for way in ways)


def geometry_table(rules: Rules, writer: int) -> Records:
    """An array of one `GEOMETRY` record."""
    table = np.zeros(1, GEOMETRY)
    record, size = table[0], rules.size
    every, outer = range(size), range(0, size, size - 1)
    record["writer"] = writer
    record["has_right"] = rectangle(size, every, range(size - 1))
    record["side_walls"] = rectangle(size, every, outer)
    record["end_walls"] = rectangle(size, outer, every)
    record["corners"] = rectangle(size, outer, outer)
    depths = {(r, c): min(r, c, size - 1 - r, size - 1 - c, RINGS) for r in every for c in every}
    for ring in range(RINGS):
        record["rings"][ring] = to_words(
            cell_bits(size, (cell for cell in depths if depths[cell] == ring + 1))
        )

    for index, kind in enumerate(rules.clears):
        role = ("rows", "columns", "boxes").index(kind)
        record["regions"][role] = rules.table[0]["regions"][index]
        record["tiles"][role] = rules.tiles[index]
    if "boxes" in rules.clears:
        height, width = record["tiles"][BOXES]
        record["box_rights"] = rectangle(size, every, range(width - 1, size - 1, width))
        record["box_bottoms"] = rectangle(size, range(height - 1, size - 1, height), every)

    groups, weights = shapes(rules), np.array(rules.weights)
    record["shape_count"], record["largest"] = len(groups), groups[0][0]
    record["chance"][: len(weights)] = weights / weights.sum()
    for shape, ids in enumerate(groups):
        record["shape"][ids] = shape
        record["share"][ids] = weights[ids] / weights[ids].sum()
    return table
