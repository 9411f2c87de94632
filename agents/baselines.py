"""Baseline agents, which learn nothing. They play any rules and any pieces."""

import functools
import hashlib

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb, popcount
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.actions import NO_ACTION, encode_action
from blockenv.engine.moves import (
    clear_and_score,
    clear_lines,
    footprint,
    held_pieces,
    line_pay,
    placement_count,
    placements,
    tray_fits,
)
from blockenv.engine.records import Record, Records, rectangle
from blockenv.move import Move
from blockenv.position import Position, kernel_arguments
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import whole_number

_LINE_VALUE, _HOLE_COST, _RUN_COST = 10, 3, 2
_WORST = -(2**62)


class Baseline:
    """A player with no memory: the same position always gets the same move."""

    name: str
    checkpoint = None

    def __init__(self, rules: RulesSource, seed: int = 0) -> None:
        self.rules = load_rules(rules)
        self.seed = whole_number("seed", seed, 0, 2**64 - 1)

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.name}>"

    def act(self, position: Position) -> Move:
        """Return the move to play."""
        if not isinstance(position, Position):
            raise ValueError(f"act takes a Position, such as game.position, not a {type(position).__name__}")
        action = self._action(position)
        if action == NO_ACTION:
            raise ValueError("no piece in the tray has a legal move, so the game is over")
        move: Move = position.rules.actions.moves[action]
        return move

    def _action(self, position: Position) -> int:
        raise NotImplementedError


class Random(Baseline):
    """Any legal move, all equally likely. A hash of the seed and the position picks it."""

    name = "random"

    def _action(self, position: Position) -> int:
        legal = position.action_mask.nonzero()[0]
        seen = f"{self.seed} {position.bits} {position.streak} {' '.join(map(str, position.tray))}"
        drawn = int.from_bytes(hashlib.blake2b(seen.encode(), digest_size=8).digest())
        return int(legal[drawn % len(legal)]) if len(legal) else NO_ACTION


class Greedy(Baseline):
    """The move that scores most now, and the lowest action number among equals."""

    name = "greedy"

    def _action(self, position: Position) -> int:
        return _best_move(position.rules.table, _sides(position.rules.size), *_arguments(position), False)


class Classic(Baseline):
    """The move with the highest `points − 3·holes − 2·runs`. It sets par.

    So that the scale of the scoring does not matter, it counts 1 for a cell and scales the rest of a move's
    points so that one line pays 10. Where one line pays nothing, it takes lines to pay 10, 30, 60 and so on.
    """

    name = "classic"

    def _action(self, position: Position) -> int:
        rules = position.rules
        table = rules.table if rules.line_pays[0] or rules.cleared_cell_points else _with_paying_lines(rules)
        return _best_move(table, _sides(rules.size), *_arguments(position), True)


class Tips(Baseline):
    """The four tips that players give each other.

    It finds room for the whole tray, and places the most awkward piece first. Among the moves that this
    leaves, it keeps an empty 3×3 area, seals off no cell, builds inward from the walls and clears lines.
    """

    name = "tips"

    def _action(self, position: Position) -> int:
        return _follow_tips(position.rules.table, _sides(position.rules.size), *kernel_arguments(position))


BASELINES: dict[str, type[Baseline]] = {kind.name: kind for kind in (Random, Greedy, Tips, Classic)}


def _arguments(position: Position) -> tuple[NDArray[np.uint64], Records, int]:
    return *kernel_arguments(position), position.streak


@functools.lru_cache(maxsize=32)
def _with_paying_lines(rules: Rules) -> Records:
    table = rules.table.copy()
    table["line_bonus"], table["listed_lines"] = _LINE_VALUE, 0
    return table


@functools.cache
def _sides(size: int) -> NDArray[np.uint64]:
    """Return the cells with a neighbour on their left, and those with one on their right."""
    return np.array([rectangle(size, range(size), cols) for cols in (range(1, size), range(size - 1))], "u8")


@inline
def _holes_and_runs(rules: Record, sides: NDArray[np.uint64], board: Bitboard) -> tuple[int, int]:
    """Count the empty cells with no empty neighbour, and the runs of empty cells along rows and columns."""
    empty = load(rules.whole) & ~board
    left, right = empty << 1 & load(sides[0]), empty >> 1 & load(sides[1])
    above, below = empty << rules.size, empty >> rules.size
    return popcount(empty & ~(left | right | above | below)), popcount(empty & ~left) + popcount(
        empty & ~above
    )


@kernel
def _best_move(
    table: Records,
    sides: NDArray[np.uint64],
    words: NDArray[np.uint64],
    tray: Records,
    streak: int,
    is_classic: bool,
) -> int:
    rules, board = table[0], load(words)
    best, action = _WORST, NO_ACTION
    for group in range(rules.turn_count * rules.tray_size):
        turn, slot = divmod(group, rules.tray_size)
        legal = placements(tray[slot].turns[turn], board)
        while legal:
            cell, legal = lsb(legal), clear_lsb(legal)
            filled, cells = board | footprint(tray[slot].turns[turn], cell), tray[slot].cells
            after, _, _, _, rating = clear_and_score(rules, filled, 0 if is_classic else cells, streak, 0, 0)
            if is_classic:  # Both sides are multiplied by a line's pay, so that integers stay exact.
                holes, runs = _holes_and_runs(rules, sides, after)
                shape = cells - _HOLE_COST * holes - _RUN_COST * runs
                rating = rating * _LINE_VALUE + shape * (
                    line_pay(rules, 1) + rules.size * rules.cleared_cell_points
                )
            if rating > best:
                best, action = rating, encode_action(rules, slot, turn, cell)
    return action


@kernel
def _follow_tips(table: Records, sides: NDArray[np.uint64], words: NDArray[np.uint64], tray: Records) -> int:
    rules, board = table[0], load(words)
    best, action = (False, _WORST, _WORST), NO_ACTION
    for group in range(rules.turn_count * rules.tray_size):
        turn, slot = divmod(group, rules.tray_size)
        legal, awkwardness = placements(tray[slot].turns[turn], board), -placement_count(tray[slot], board)
        while legal:
            cell, legal = lsb(legal), clear_lsb(legal)
            after, lines = clear_lines(rules, board | footprint(tray[slot].turns[turn], cell))
            holes, runs = _holes_and_runs(rules, sides, after)
            # A piece adds few runs where it leans on the walls or on what is already built there.
            tidiness = 4 * _has_empty_3x3(rules, sides, after) - 2 * holes - runs + rules.size * lines
            if (True, awkwardness, tidiness) > best:  # Otherwise the search for room cannot matter.
                has_room = tray_fits(rules, after, tray, held_pieces(tray) ^ 1 << slot)
                if (has_room, awkwardness, tidiness) > best:
                    best, action = (has_room, awkwardness, tidiness), encode_action(rules, slot, turn, cell)
    return action


@inline
def _has_empty_3x3(rules: Record, sides: NDArray[np.uint64], board: Bitboard) -> bool:
    empty = load(rules.whole) & ~board
    middles = empty & (empty << 1 & load(sides[0])) & (empty >> 1 & load(sides[1]))
    return bool(middles & middles << rules.size & middles >> rules.size)
