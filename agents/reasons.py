"""Why a plan's first move is good, in a few words that are true of that very plan.

A clause is about the move shown and the board just after it, unless it names a later piece or the tray.
The browser reads the same tables of words, so run `make core` after changing one.
"""

import functools
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, load, lsb_mask, popcount
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import clear_and_score, footprint, full_corners, placements, whole_regions
from blockenv.engine.records import BOXES, Record, Records
from blockenv.move import Move
from blockenv.piece import Piece
from blockenv.position import Position, kernel_arguments

LOST = "the tray cannot be placed whole, and this scores the most"

_FOR_SAFETY = {
    "empties": "clears the whole board",
    "later_empties": "leads to clearing the whole board with this tray",
    "frees": "clears {clears:regions}, which makes room for the {frees:slot}",
    "streak": "clears {clears:regions} and keeps the streak going",
    "clears": "clears {clears:regions}",
    "helps": "sets up the {helps:slot} to clear {helped_clear:regions}",
    "only_place": "is the only place for the {piece:slot}",
    "exact": "fills a gap exactly",
    "snug room end_room": "fits snugly and leaves room for {largest:piece}",
    "room end_room": "leaves room for {largest:piece}",
    "snug end_room": "fits snugly, and the tray ends with room for {largest:piece}",
    "end_room": "lets the tray end with room for {largest:piece}",
    "snug rest_fit": "fits snugly and leaves room for the rest of the tray",
    "rest_fit": "leaves room for the rest of the tray",
    "more": "lets the whole tray be placed",
    "snug": "fits snugly and finishes the tray",
    "": "finishes the tray",
}
_WHAT_IT_DOES = {
    **{fact: _FOR_SAFETY[fact] for fact in ("empties", "clears", "helps", "only_place", "exact")},
    "snug": "fits snugly",
    "": "places the {piece:slot}",
}
_WHAT_IT_IS_FOR = {
    "empties all_clear_pays": ", for an all clear",
    "later_empties all_clear_pays": ", on the way to an all clear with this tray",
    "multiple streak": ", for {multiple:multiple} and a streak of {streak:number}",
    "multiple": ", for {multiple:multiple}",
    "streak": ", for a streak of {streak:number}",
    "helped_multiple": ", for {helped_multiple:multiple}",
    "later_multiple": ", with {later_multiple:multiple} to come in this tray",
    "end_long_streak": ", and the tray ends on a streak of {end_streak:number}",
    "end_streak": ", and the tray ends with a streak to build on",
    "end_nearly_full": ", and the tray ends with {end_nearly_full:regions} nearly full",
    "": ", and the tray scores {points:points}",
}
CLAUSES = {"safe": [_FOR_SAFETY], "points": [_WHAT_IT_DOES, _WHAT_IT_IS_FOR]}
"""For each goal, the tables that give a clause each: the first one whose `FACTS` all hold."""

WORDS = {
    "numbers": ["no", "a", "two", "three", "four", "five", "six"],
    "multiples": ["", "", "a double", "a triple", "a quadruple"],
    "bars": ["", "single", "domino"],
    "slots": ["left", "middle", "right"],
}

_BLANK = re.compile(r"\{(\w+):(\w+)\}")


def explain(position: Position, plan: Sequence[Move], goal: str = "safe") -> str:
    """The most telling facts about a plan that places the whole tray."""
    rules, found = position.rules, np.zeros(1, FACTS)
    actions = np.array([move.action(rules.size) for move in plan])
    find_facts(rules.table, *kernel_arguments(position), position.streak, position.grace, actions, found)
    facts = dict(zip(FACTS.names or (), found.item(), strict=True))
    holding = {name for name, value in facts.items() if value}
    text = "".join(next(words for needed, words in table if needed <= holding) for table in _tables(goal))
    return _BLANK.sub(lambda blank: _word(position, blank[2], facts[blank[1]]), text)


@functools.cache
def _tables(goal: str) -> list[list[tuple[set[str], str]]]:
    return [[(set(needed.split()), words) for needed, words in table.items()] for table in CLAUSES[goal]]


def _word(position: Position, kind: str, value: int) -> str:
    match kind:
        case "regions":
            counts = (value % PER_BOX, "line", "lines"), (value // PER_BOX, "box", "boxes")
            return " and ".join(
                f"{_listed('numbers', count) or count} {one if count == 1 else many}"
                for count, one, many in counts
                if count
            )
        case "multiple":
            return _listed("multiples", value) or f"{value} at once"
        case "slot":
            shapes = [piece and _shape(piece) for piece in position.tray]
            shape = shapes[value - 1]
            is_clear = shape and shapes.count(shape) == 1
            return f"{shape}" if is_clear else f"{WORDS['slots'][value - 1]} {shape or 'piece'}"
        case "piece":
            shape = _shape(position.rules.pieces[value])
            return f"a {shape}" if shape else "the bag's largest piece"
        case "points":
            return "1 point" if value == 1 else f"{value} points"
    return str(value)


def _listed(kind: str, number: int) -> str | None:
    return WORDS[kind][number] if number < len(WORDS[kind]) else None


def _shape(piece: Piece) -> str | None:
    """What players call a solid rectangle, whichever way it lies."""
    if "." in piece.picture:
        return None
    short, long = sorted((piece.height, piece.width))
    return f"{short}×{long}" if short > 1 else _listed("bars", long) or f"bar of {long}"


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
        board, streak, grace, lines, bonus = clear_and_score(
            rules, before | cells, streak, grace, len(actions) - 1 - step
        )
        facts.points += tray[slot].cells + bonus
        if step == 0:
            facts.piece, facts.empties, first_cells = slot + 1, popcount(board) == 0, cells
            facts.clears, facts.multiple = _clear(rules, before | cells), _if_several(lines)
            facts.streak = _if_several(streak) if lines else 0
            _note_fit(rules, facts, tray[slot], cell, before)
            _note_room(rules, facts, tray, before, board)
        else:
            facts.later_empties |= popcount(board) == 0
            facts.later_multiple = max(facts.later_multiple, _if_several(lines))
            if not facts.clears and not facts.helps and first_cells & ~board:
                facts.helps, facts.helped_clear = slot + 1, _clear(rules, before | cells)
                facts.helped_multiple = _if_several(lines)

    facts.end_room = bool(placements(rules.bag[facts.largest], board))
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
            elif not has_cell(cells, (row + down) * size + col + across):
                sides, closed = sides + 1, closed + has_cell(board, (row + down) * size + col + across)
    facts.snug, facts.exact = 2 * closed >= sides, closed == sides
    facts.only_place = popcount(placements(piece, board)) == 1


@routine
def _note_room(rules: Record, facts: Record, tray: Records, before: Bitboard, after: Bitboard) -> None:
    facts.room, all_fit = bool(placements(rules.bag[facts.largest], after)), True
    for slot in range(3):
        if slot + 1 != facts.piece and tray[slot].cells:
            fits = bool(placements(tray[slot], after))
            facts.more, all_fit = 1, all_fit and fits
            if fits and not facts.frees and popcount(placements(tray[slot], before)) == 0:
                facts.frees = slot + 1
    facts.rest_fit = facts.more and all_fit


@routine
def _clear(rules: Record, filled: Bitboard) -> int:
    total = 0
    for index in range(rules.region_kinds):
        each = PER_BOX if rules.clears[index] == BOXES else 1
        total += each * popcount(full_corners(rules.regions[index], filled))
    return total


@routine
def _nearly_full(rules: Record, board: Bitboard) -> int:
    total = 0
    for index in range(rules.region_kinds):
        corners = load(rules.regions[index].corners)
        while corners and rules.clears[index] != BOXES:
            total += popcount(whole_regions(rules.regions[index], lsb_mask(corners)) & ~board) <= NEARLY_FULL
            corners = clear_lsb(corners)
    return total


@inline
def _if_several(amount: int) -> int:
    return amount if amount > 1 else 0
