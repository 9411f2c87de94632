"""What is true of a plan that places the whole tray. `reasons` chooses among these facts, and words them."""

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, count, holds, load, only_first, without_first
from blockenv.compiler.decorators import inline, kernel, routine
from blockenv.engine.placing import footprint, full_corners, places, settle, whole_regions
from blockenv.engine.records import BOXES, Record, Records

PER_BOX = 100
"""A clear is told as its rows and columns, plus this much for each box."""
NEARLY_FULL = 2
"""A row or column with at most so many empty cells, and at least one."""

# A fact that does not hold is 0. One about a piece is its slot plus 1.
_OF_THE_MOVE = {
    "piece": "the piece that it places",
    "clears": "what it clears",
    "multiple": "how many lines that is, if two or more",
    "empties": "it leaves the board empty",
    "frees": "a piece left that had no place, and has one now",
    "streak": "the streak after it, if it clears and that is above 1",
    "only_place": "the piece has no other place",
    "snug": "at least half of the piece's sides touch a wall or a filled cell",
    "exact": "they all do",
    "more": "pieces are left",
    "rest_fit": "pieces are left, and each has a place",
    "room": "the bag's largest piece has a place",
}
_OF_THE_TRAY = {
    "helps": "the first later piece whose clear takes cells of this one",
    "helped_clear": "what that piece clears",
    "helped_multiple": "how many lines that is, if two or more",
    "later_multiple": "the most lines that a later move clears, if two or more",
    "later_empties": "a later move leaves the board empty",
    "end_room": "at the end, the bag's largest piece has a place",
    "end_streak": "the streak at the end, in a game that has streaks",
    "end_long_streak": "the same, if it is above 1",
    "end_nearly_full": "the rows and columns that are nearly full at the end, if two or more",
    "points": "what the whole plan scores",
}
_OF_THE_RULES = {
    "largest": "the id of the bag's first piece with the most cells",
    "all_clear_pays": "the bonus for an empty board",
}
FACTS = np.dtype([(name, np.int64) for name in _OF_THE_MOVE | _OF_THE_TRAY | _OF_THE_RULES])


@kernel
def find_facts(
    table: Records,
    words: NDArray[np.uint64],
    tray: Records,
    streak: int,
    grace: int,
    actions: NDArray[np.int64],
    found: Records,
) -> None:
    """Fill in a zeroed `FACTS` record, for a position and the legal actions that place its tray."""
    rules, facts, board = table[0], found[0], load(words)
    facts.all_clear_pays, first_cells = rules.all_clear_bonus, board ^ board
    for number in range(rules.piece_count):
        if rules.bag[number].cells > rules.bag[facts.largest].cells:
            facts.largest = number

    for step in range(len(actions)):
        slot, cell = divmod(actions[step], rules.size * rules.size)
        before, cells = board, footprint(tray[slot], cell)
        board, streak, grace, lines, bonus = settle(
            rules, before | cells, streak, grace, len(actions) - 1 - step
        )
        facts.points += tray[slot].cells + bonus
        if step == 0:
            facts.piece, facts.empties, first_cells = slot + 1, count(board) == 0, cells
            facts.clears, facts.multiple = _clear(rules, before | cells), _if_several(lines)
            facts.streak = _if_several(streak) if lines else 0
            _note_fit(rules, facts, tray[slot], cell, before)
            _note_room(rules, facts, tray, before, board)
        else:
            facts.later_empties |= count(board) == 0
            facts.later_multiple = max(facts.later_multiple, _if_several(lines))
            if not facts.clears and not facts.helps and first_cells & ~board:
                facts.helps, facts.helped_clear = slot + 1, _clear(rules, before | cells)
                facts.helped_multiple = _if_several(lines)

    facts.end_room = bool(places(rules.bag[facts.largest], board))
    facts.end_streak, facts.end_long_streak = streak if rules.highest_streak > 1 else 0, _if_several(streak)
    facts.end_nearly_full = _if_several(_nearly_full(rules, board))


@routine
def _note_fit(rules: Record, facts: Record, piece: Record, cell: int, board: Bitboard) -> None:
    size, cells, sides, closed = rules.size, footprint(piece, cell), 0, 0
    for index in range(piece.cells):
        row, col = divmod(cell + piece.offsets[index], size)
        for down, across in (-1, 0), (1, 0), (0, -1), (0, 1):
            if not (0 <= row + down < size and 0 <= col + across < size):
                sides, closed = sides + 1, closed + 1
            elif not holds(cells, (row + down) * size + col + across):
                sides, closed = sides + 1, closed + holds(board, (row + down) * size + col + across)
    facts.snug, facts.exact = 2 * closed >= sides, closed == sides
    facts.only_place = count(places(piece, board)) == 1


@routine
def _note_room(rules: Record, facts: Record, tray: Records, before: Bitboard, after: Bitboard) -> None:
    facts.room, all_fit = bool(places(rules.bag[facts.largest], after)), True
    for slot in range(3):
        if slot + 1 != facts.piece and tray[slot].cells:
            fits = bool(places(tray[slot], after))
            facts.more, all_fit = 1, all_fit and fits
            if fits and not facts.frees and count(places(tray[slot], before)) == 0:
                facts.frees = slot + 1
    facts.rest_fit = facts.more and all_fit


@routine
def _clear(rules: Record, filled: Bitboard) -> int:
    total = 0
    for index in range(rules.region_kinds):
        each = PER_BOX if rules.clears[index] == BOXES else 1
        total += each * count(full_corners(rules.regions[index], filled))
    return total


@routine
def _nearly_full(rules: Record, board: Bitboard) -> int:
    total = 0
    for index in range(rules.region_kinds):
        corners = load(rules.regions[index].corners)
        while corners and rules.clears[index] != BOXES:
            total += count(whole_regions(rules.regions[index], only_first(corners)) & ~board) <= NEARLY_FULL
            corners = without_first(corners)
    return total


@inline
def _if_several(amount: int) -> int:
    return amount if amount > 1 else 0
