"""The reason for a hint: a few words that are true of its plan, chosen and written in compiled code.

`_find_facts` replays the plan and notes what is true of it. Each table of clauses then gives the first clause
whose facts all hold. A clause is about the first move and the board just after it, unless it names a later
piece or the tray.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from blockenv.agents.search.plan import decode_move, greedy_move
from blockenv.agents.search.value import SAFE
from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, load, lsb_mask, popcount
from blockenv.compiler.jit import inline, routine
from blockenv.compiler.text import append, append_code, append_number, code_at, length
from blockenv.engine.moves import (
    footprint,
    full_corners,
    held_pieces,
    piece_count,
    placement_count,
    play_piece,
    whole_regions,
)
from blockenv.engine.records import BOXES, MOST_PLANNED, Record, Records

PER_BOX = 100
"""A fact about a clear counts its rows and columns, plus this much for each box."""
NEARLY_FULL = 2
"""A row or column is nearly full if it has at most so many empty cells."""

# A fact that does not hold is 0. One about a piece is its index in the tray plus 1.
_OF_THE_MOVE = {
    "piece": "the piece that it places",
    "clears": "what it clears",
    "multiple": "how many lines that is, if two or more",
    "empties": "it leaves the board empty",
    "frees": "a piece left that had no place, and has one now",
    "streak": "the streak after it, if it clears and that is above 1",
    "passes_up": "how much more the best-paying move would score now, if that clears more lines",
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
    "later_clears": "a later move clears something",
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
    "refills": "a slot is refilled after each move, so clauses speak of the plan and not of the tray",
}
_NAMES = [*_OF_THE_MOVE, *_OF_THE_TRAY, *_OF_THE_RULES]
FACTS = np.dtype(
    {
        "names": [*_NAMES, "by_index"],
        "formats": [*(np.int64 for _ in _NAMES), (np.int64, len(_NAMES))],
        "offsets": [*range(0, 8 * len(_NAMES), 8), 0],
    }
)
"""A field for each fact, and over the same memory an array of them all."""

LOST = "the tray cannot be placed whole, and this scores the most"
LOST_LONGER = "the pieces in view cannot all be placed, so this plays for points"
WAITING = "the pieces in view cannot all be placed yet, so this plays for the next one"

# Each key lists the facts that its clause needs. `{fact:format}` is filled in as `_append_fact` writes it.
_FOR_SAFETY = {
    "empties": "clears the whole board",
    "later_empties": "leads to clearing the whole board with this {refills:tray}",
    "frees": "clears {clears:regions}, which makes room for the {frees:slot}",
    "streak": "clears {clears:regions} and keeps the streak going",
    "clears": "clears {clears:regions}",
    "helps": "sets up the {helps:slot} to clear {helped_clear:regions}",
    "only_place": "is the only place for the {piece:slot}",
    "exact": "fills a gap exactly",
    "snug room end_room": "fits snugly and leaves room for {largest:piece}",
    "room end_room": "leaves room for {largest:piece}",
    "snug end_room": "fits snugly, and the {refills:tray} ends with room for {largest:piece}",
    "end_room": "lets the {refills:tray} end with room for {largest:piece}",
    "snug rest_fit": "fits snugly and leaves room for the rest of the {refills:tray}",
    "rest_fit": "leaves room for the rest of the {refills:tray}",
    "more": "lets the whole {refills:tray} be placed",
    "snug refills": "fits snugly",
    "refills": "places the {piece:slot}",
    "snug": "fits snugly and finishes the tray",
    "": "finishes the tray",
}
_WHAT_IT_DOES = {
    **{fact: _FOR_SAFETY[fact] for fact in ("empties", "clears", "helps", "only_place", "exact")},
    "snug": "fits snugly",
    "": "places the {piece:slot}",
}
_PASSING_UP = ", passing up {passes_up:points} "
_WHAT_IT_IS_FOR = {
    "passes_up later_empties all_clear_pays": _PASSING_UP + "for an all clear",
    "passes_up later_multiple": _PASSING_UP + "for {later_multiple:multiple} later",
    "passes_up later_clears end_long_streak": _PASSING_UP + "to end on a streak of {end_streak:number}",
    "passes_up later_clears": _PASSING_UP + "for a clear later in the {refills:tray}",
    "passes_up refills": _PASSING_UP + "to build for later",
    "passes_up": _PASSING_UP + "to build for the next tray",
    "empties all_clear_pays": ", for an all clear",
    "later_empties all_clear_pays": ", on the way to an all clear with this {refills:tray}",
    "multiple streak": ", for {multiple:multiple} and a streak of {streak:number}",
    "multiple": ", for {multiple:multiple}",
    "streak": ", for a streak of {streak:number}",
    "helped_multiple": ", for {helped_multiple:multiple}",
    "later_multiple": ", with {later_multiple:multiple} to come in this {refills:tray}",
    "end_long_streak": ", and the {refills:tray} ends on a streak of {end_streak:number}",
    "end_streak": ", and the {refills:tray} ends with a streak to build on",
    "end_nearly_full": ", and the {refills:tray} ends with {end_nearly_full:regions} nearly full",
    "": ", and the {refills:tray} scores {points:points}",
}
CLAUSES = {"safe": [_FOR_SAFETY], "points": [_WHAT_IT_DOES, _WHAT_IT_IS_FOR]}

_FORMATS = ("number", "points", "regions", "multiple", "slot", "piece", "tray")
_NUMBER, _POINTS, _REGIONS, _MULTIPLE, _SLOT, _PIECE, _TRAY = range(len(_FORMATS))
_COUNTS = ("no", "a", "two", "three", "four", "five", "six")
_MULTIPLES = ("", "", "a double", "a triple", "a quadruple")
_SLOTS = ("", "left ", "right ", "left ", "middle ", "right ", "first ", "second ", "third ", "fourth ")
"""The slots of a tray of one, then of two, of three and of four."""


def _encoded(table: Mapping[str, str]) -> tuple[tuple[int, str], ...]:
    """Return each clause as a bit for each fact that it needs, and its words.

    A blank becomes two characters, whose codes are the indexes of its format and of its fact.
    """

    def encode_blank(blank: re.Match[str]) -> str:
        return chr(_FORMATS.index(blank[2])) + chr(_NAMES.index(blank[1]))

    return tuple(
        (
            sum(1 << _NAMES.index(name) for name in needs.split()),
            re.sub(r"{(\w+):(\w+)}", encode_blank, words),
        )
        for needs, words in table.items()
    )


_SAFE_CLAUSES, _MOVE_CLAUSES, _PURPOSE_CLAUSES = map(_encoded, (_FOR_SAFETY, _WHAT_IT_DOES, _WHAT_IT_IS_FOR))


@routine
def explain(
    rules: Record, state: Record, tray: Records, plan: Record, goal: int, facts: Record, text: Record
) -> None:
    """Append to `text` the reason for a plan that places the whole tray. It changes `state` and `facts`."""
    _find_facts(rules, state, tray, plan, facts)
    if goal == SAFE:
        _append_clause(text, rules, tray, facts, _first_true(_SAFE_CLAUSES, facts))
    else:
        _append_clause(text, rules, tray, facts, _first_true(_MOVE_CLAUSES, facts))
        _append_clause(text, rules, tray, facts, _first_true(_PURPOSE_CLAUSES, facts))


@inline
def explain_partial(rules: Record, tray: Records, text: Record) -> None:
    """Append the reason for a plan that leaves a piece unplaced."""
    if rules.refills and rules.tray_size > 1:
        append(text, WAITING)
    else:  # The best score is certain only among plans of one or two moves.
        append(text, LOST_LONGER if rules.refills or piece_count(held_pieces(tray)) > 3 else LOST)


@inline
def _first_true(clauses: Any, facts: Record) -> Any:
    holding = 0
    for index in range(len(facts.by_index)):
        holding |= (facts.by_index[index] != 0) << index
    for needs, words in clauses:
        if not needs & ~holding:
            return words
    return clauses[-1][1]


@routine
def _append_clause(text: Record, rules: Record, tray: Records, facts: Record, words: str) -> None:
    at = 0
    while at < length(words):
        code = code_at(words, at)
        if code < len(_FORMATS):
            at += 1
            _append_fact(text, rules, tray, code, facts.by_index[code_at(words, at)])
        else:
            append_code(text, code)
        at += 1


@inline
def _append_fact(text: Record, rules: Record, tray: Records, form: int, value: int) -> None:
    if form == _REGIONS:
        boxes, lines = divmod(value, PER_BOX)
        _append_count(text, lines, " line", " lines")
        append(text, " and " if lines and boxes else "")
        _append_count(text, boxes, " box", " boxes")
    elif form == _MULTIPLE and value < len(_MULTIPLES):
        append(text, _MULTIPLES[value])
    elif form == _SLOT:
        _append_slot(text, rules, tray, value - 1)
    elif form == _TRAY:
        append(text, "plan" if value else "tray")
    elif form == _PIECE and _rectangle(rules.bag[value])[0]:
        append(text, "a ")
        _append_shape(text, rules.bag[value])
    elif form == _PIECE:
        append(text, "the bag's largest piece")
    else:
        append_number(text, value)
        if form != _NUMBER:
            append(text, " at once" if form == _MULTIPLE else " point" if value == 1 else " points")


@routine
def _append_count(text: Record, count: int, one: str, many: str) -> None:
    if count >= len(_COUNTS):
        append_number(text, count)
    elif count:
        append(text, _COUNTS[count])
    append(text, "" if not count else one if count == 1 else many)


@inline
def _append_slot(text: Record, rules: Record, tray: Records, slot: int) -> None:
    """Name a piece by its shape, and also by its slot if the shape alone would not tell it apart."""
    sides, alike = _rectangle(tray[slot]), 0
    for other in range(rules.tray_size):
        alike += _rectangle(tray[other]) == sides
    if slot >= rules.tray_size:
        append(text, "coming ")
    elif alike > 1 or not sides[0]:
        append(text, _SLOTS[rules.tray_size * (rules.tray_size - 1) // 2 + slot])
    _append_shape(text, tray[slot])


@routine
def _append_shape(text: Record, piece: Record) -> None:
    """Append what players call a solid rectangle, whichever way it lies, or else "piece"."""
    short, long = _rectangle(piece)
    if long <= 2 and short <= 1:
        append(text, ("piece", "single", "domino")[long])
    elif short == 1:
        append(text, "bar of ")
        append_number(text, long)
    else:
        append_number(text, short)
        append(text, "×")
        append_number(text, long)


@routine
def _rectangle(piece: Record) -> tuple[int, int]:
    """Return the short and long sides of a solid rectangle, or zeros for any other piece."""
    height, width, drawn = 0, 0, piece.turns[0]
    for index in range(len(drawn.row_cells)):
        height = index + 1 if drawn.row_cells[index] else height
        width = index + 1 if drawn.col_cells[index] else width
    return (min(height, width), max(height, width)) if piece.cells == height * width else (0, 0)


@inline
def _find_facts(rules: Record, state: Record, tray: Records, plan: Record, facts: Record) -> None:
    for index in range(len(facts.by_index)):
        facts.by_index[index] = 0
    board = load(state.board)
    facts.all_clear_pays, facts.refills, first_cells = rules.all_clear_bonus, rules.refills, board ^ board
    for number in range(rules.piece_count):
        if rules.bag[number].cells > rules.bag[facts.largest].cells:
            facts.largest = number
    _, most_points, most_lines = greedy_move(rules, state, tray, held_pieces(tray))

    for step in range(plan.length):
        slot, turn, cell = decode_move(plan.moves[step] + 0)
        turned = tray[slot].turns[turn]
        before, cells = board, footprint(turned, cell)
        points, lines = play_piece(rules, state, turned, cell, plan.length - 1 - step)
        board = load(state.board)
        facts.points += points
        if step == 0:
            facts.piece, facts.empties, first_cells = slot + 1, popcount(board) == 0, cells
            facts.clears, facts.multiple = _clear(rules, before | cells), _if_several(lines)
            facts.streak = _if_several(state.streak) if lines else 0
            facts.passes_up = max(most_points - points, 0) if most_lines > lines else 0
            facts.only_place = placement_count(tray[slot], before) == 1
            _note_fit(rules, facts, turned, cell, before)
            _note_room(rules, facts, tray, before, board)
        else:
            facts.later_empties |= popcount(board) == 0
            facts.later_clears |= lines > 0
            facts.later_multiple = max(facts.later_multiple, _if_several(lines))
            if not facts.clears and not facts.helps and first_cells & ~board:
                facts.helps, facts.helped_clear = slot + 1, _clear(rules, before | cells)
                facts.helped_multiple = _if_several(lines)

    facts.end_room = placement_count(rules.bag[facts.largest], board)
    facts.end_streak = state.streak if rules.highest_streak > 1 else 0
    facts.end_long_streak = _if_several(state.streak)
    facts.end_nearly_full = _if_several(_nearly_full(rules, board))


@routine
def _note_fit(rules: Record, facts: Record, turned: Record, cell: int, board: Bitboard) -> None:
    size, cells, sides, closed = rules.size, footprint(turned, cell), 0, 0
    for index in range(turned.cells):
        row, col = divmod(cell + turned.offsets[index], size)
        for down, across in (-1, 0), (1, 0), (0, -1), (0, 1):
            if not (0 <= row + down < size and 0 <= col + across < size):
                sides, closed = sides + 1, closed + 1
            elif not has_cell(cells, (row + down) * size + col + across):
                sides, closed = sides + 1, closed + has_cell(board, (row + down) * size + col + across)
    facts.snug, facts.exact = 2 * closed >= sides, closed == sides


@routine
def _note_room(rules: Record, facts: Record, tray: Records, before: Bitboard, after: Bitboard) -> None:
    facts.room, all_fit = placement_count(rules.bag[facts.largest], after), True
    for slot in range(min(len(tray), MOST_PLANNED)):
        if slot + 1 != facts.piece and tray[slot].cells:
            fits = placement_count(tray[slot], after) > 0
            facts.more, all_fit = 1, all_fit and fits
            if fits and not facts.frees and placement_count(tray[slot], before) == 0:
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
