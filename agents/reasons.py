"""Why a plan's first move is good, in a few words that are true of that very plan.

A clause is about the move shown and the board just after it, unless it names a later piece or the tray.
The browser reads the same tables of words, so run `make core` after changing one.
"""

import functools
import re
from collections.abc import Sequence

import numpy as np

from blockenv.agents.plan_facts import FACTS, PER_BOX, find_facts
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
