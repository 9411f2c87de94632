"""Patterns, as in an n-tuple network: groups of nine cells, whose contents pick a row of an embedding table.

The patterns are every 3×3 window, and each row and column as read from either end. Each is read from the
nearest walls inward, so that turns and mirror images share their rows, and one table suits any board.
"""

import numpy as np

from blockenv.compiler.bitboard import load_boards, popcount, single_cell
from blockenv.compiler.floats import LANES, floats, load_floats, store_floats
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import Record

_LENGTH, _KINDS = 9, 3
EMBEDDING_ROWS = 2 * _KINDS << _LENGTH
"""For windows that touch two walls, one or none, and then for lines 0, 1 and more steps from a wall."""
MOST_PATTERNS = 128

PATTERN = np.dtype([("table", np.uint8), ("cells", np.uint8, _LENGTH)])


@inline
def list_patterns(size: int, patterns: Record) -> int:
    """Fill in an array of `PATTERN` records, and return how many there are."""
    count = 0
    for top in range(size - 2):
        for left in range(size - 2):
            down, across = min(top, size - 3 - top), min(left, size - 3 - left)
            patterns[count]["table"] = min(down, 1) + min(across, 1)
            for index in range(_LENGTH):
                row, col = (index // 3, index % 3) if down <= across else (index % 3, index // 3)
                row, col = row if down == top else 2 - row, col if across == left else 2 - col
                patterns[count]["cells"][index] = (top + row) * size + left + col
            count += 1
    for line in range(size):
        for first, step in (line * size, 1), (line, size):
            for is_reversed in range(2):
                patterns[count]["table"] = _KINDS + min(line, size - 1 - line, _KINDS - 1)
                for index in range(_LENGTH):
                    along = min(index, size - 1)  # A short line repeats its last cell.
                    patterns[count]["cells"][index] = first + step * (
                        size - 1 - along if is_reversed else along
                    )
                count += 1
    return count


@routine
def write_patterns(rules: Record, geometry: Record, block: Record) -> None:
    """Set `block.rows`: for each pattern and lane, its row of the embedding table."""
    boards = load_boards(block.low, block.high, 0)
    for cell in range(rules.size * rules.size):
        store_floats(block.cells, cell * LANES, popcount(boards & single_cell(cell)))
    for number in range(geometry.pattern_count):
        pattern = geometry.patterns[number]
        row = floats(pattern.table)
        for cell in pattern.cells:
            row = row + row + load_floats(block.cells, cell * LANES)
        store_floats(block.rows, number * LANES, row)
