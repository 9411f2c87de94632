"""The ways in which one piece fits a board."""

from blockenv.agents.search.features.lines import finishing_cells
from blockenv.compiler.bitboard import Bitboard, either, load, only_first
from blockenv.compiler.decorators import inline, routine
from blockenv.engine.placing import places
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


@routine
def likely_place(
    rules: Record, geometry: Record, block: Record, piece: Record, board: Bitboard, when: int
) -> Bitboard:
    """Where a player would put the piece at a glance, or nowhere if it does not fit.

    A place that finishes a row or column comes first; then the one where most sides of the piece touch a
    wall or a filled cell; then the first. `when` says which noted short lines are this board's.
    """
    spots = places(piece, board)
    spots = either(spots & finishing_cells(rules, block, piece, when), spots)
    for digit in _touching_sides(rules, geometry, piece, board):
        spots = either(spots & digit, spots)
    return only_first(spots)


@inline
def _touching_sides(rules: Record, geometry: Record, piece: Record, board: Bitboard) -> tuple[Bitboard, ...]:
    """For each place, how many sides touch, as binary digits from the highest. All are set for 16 or more."""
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
    """Cell by cell, the sum's digit and its carry."""
    return a ^ b, a & b


@inline
def _add_three(a: Bitboard, b: Bitboard, c: Bitboard) -> tuple[Bitboard, Bitboard]:
    return a ^ b ^ c, a & b | c & (a ^ b)
