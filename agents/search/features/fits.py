"""The ways in which one piece fits a board."""

from blockenv.compiler.bitboard import Bitboard, load
from blockenv.compiler.decorators import inline
from blockenv.engine.records import Record


@inline
def covered(piece: Record, spots: Bitboard) -> Bitboard:
    """The cells that the piece covers from any of these places."""
    cells = spots << piece.offsets[0]
    for index in range(1, piece.cells):
        cells |= spots << piece.offsets[index]
    return cells


@inline
def snug(rules: Record, geometry: Record, spots: Bitboard) -> tuple[Bitboard, Bitboard]:
    """The places where a piece rests in a corner, and those where it also cannot slide on one axis."""
    has_right = load(geometry.has_right)
    right, left = (spots >> 1) & has_right, (spots & has_right) << 1
    below, above = spots >> rules.size, spots << rules.size
    cornered = spots & ~(left & right) & ~(above & below)
    return cornered, cornered & ~((left | right) & (above | below))
