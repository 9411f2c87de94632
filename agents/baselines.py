"""Players that learn nothing, to measure others against. They play any rules and any pieces."""

import functools
import hashlib
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb, popcount
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.moves import clear_and_score, clear_lines, fit_in_turn, footprint, placements
from blockenv.engine.records import Record, Records, rectangle
from blockenv.move import Move
from blockenv.position import Position, kernel_arguments
from blockenv.rules import RulesSource, load_rules
from blockenv.validation import whole_number

_NO_MOVE = -1
_WORST = -(2**62)


class Baseline:
    """A player with no memory: the same position always gets the same move."""

    name: ClassVar[str]
    checkpoint = None

    def __init__(self, rules: RulesSource, seed: int = 0) -> None:
        self.rules = load_rules(rules)
        self.seed = whole_number("seed", seed, 0, 2**64 - 1)

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.name}>"

    def act(self, position: Position) -> Move:
        """The move to play."""
        if not isinstance(position, Position):
            raise ValueError(f"act takes a Position, such as game.position, not a {type(position).__name__}")
        action = self._action(position)
        if action == _NO_MOVE:
            raise ValueError("no piece in the tray has a legal move, so the game is over")
        return Move.from_action(action, position.rules.size)

    def _action(self, position: Position) -> int:
        raise NotImplementedError


class Random(Baseline):
    """Any legal move, all equally likely. A hash of the seed and the position picks it."""

    name = "random"

    def _action(self, position: Position) -> int:
        legal = position.action_mask.nonzero()[0]
        seen = f"{self.seed} {position.bits} {position.streak} {' '.join(map(str, position.tray))}"
        drawn = int.from_bytes(hashlib.blake2b(seen.encode(), digest_size=8).digest())
        return int(legal[drawn % len(legal)]) if len(legal) else _NO_MOVE


class Greedy(Baseline):
    """The move that scores most now, and the lowest action number among equals."""

    name = "greedy"
    _costs = 0, 0  # of a hole, and of a run

    def _action(self, position: Position) -> int:
        rules = position.rules
        board, tray = kernel_arguments(position)
        return _best_move(rules.table, _sides(rules.size), board, tray, position.streak, *self._costs)


class Classic(Greedy):
    """The move with the highest `points − 3·holes − 2·runs`. It sets par."""

    name = "classic"
    _costs = 3, 2


class Tips(Baseline):
    """The four tips that players give each other.

    It finds room for the whole tray, and places the most awkward piece first. Among the moves that this
    leaves, it keeps an empty 3×3 area, seals off no cell, builds inward from the walls and clears lines.
    """

    name = "tips"

    def _action(self, position: Position) -> int:
        return _follow_tips(position.rules.table, _sides(position.rules.size), *kernel_arguments(position))


BASELINES: dict[str, type[Baseline]] = {kind.name: kind for kind in (Random, Greedy, Tips, Classic)}


@functools.cache
def _sides(size: int) -> NDArray[np.uint64]:
    """The cells that have a neighbour on their left, and those that have one on their right."""
    return np.array([rectangle(size, range(size), cols) for cols in (range(1, size), range(size - 1))], "u8")


@inline
def _holes_and_runs(rules: Record, sides: NDArray[np.uint64], board: Bitboard) -> tuple[int, int]:
    """Empty cells with no empty neighbour, and stretches of empty cells along rows and columns."""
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
    hole_cost: int,
    run_cost: int,
) -> int:
    rules, board = table[0], load(words)
    best, action = _WORST, _NO_MOVE
    for slot in range(3):
        legal = placements(tray[slot], board)
        while legal:
            cell, legal = lsb(legal), clear_lsb(legal)
            # What a move pays does not depend on the grace.
            after, _, _, _, bonus = clear_and_score(rules, board | footprint(tray[slot], cell), streak, 0, 0)
            holes, runs = _holes_and_runs(rules, sides, after)
            rating = tray[slot].cells + bonus - hole_cost * holes - run_cost * runs
            if rating > best:
                best, action = rating, slot * rules.size * rules.size + cell
    return action


@kernel
def _follow_tips(table: Records, sides: NDArray[np.uint64], words: NDArray[np.uint64], tray: Records) -> int:
    rules, board = table[0], load(words)
    best, action = (False, _WORST, _WORST), _NO_MOVE
    for slot in range(3):
        one, other = tray[(slot + 1) % 3], tray[(slot + 2) % 3]
        legal = placements(tray[slot], board)
        awkwardness = -popcount(legal)
        while legal:
            cell, legal = lsb(legal), clear_lsb(legal)
            after, lines = clear_lines(rules, board | footprint(tray[slot], cell))
            holes, runs = _holes_and_runs(rules, sides, after)
            # A piece adds few runs where it leans on the walls or on what is already built there.
            tidiness = 4 * _has_empty_3x3(rules, sides, after) - 2 * holes - runs + rules.size * lines
            if (True, awkwardness, tidiness) > best:  # Otherwise the search for room cannot matter.
                has_room = fit_in_turn(rules, after, one, other) or fit_in_turn(rules, after, other, one)
                if (has_room, awkwardness, tidiness) > best:
                    best, action = (has_room, awkwardness, tidiness), slot * rules.size * rules.size + cell
    return action


@inline
def _has_empty_3x3(rules: Record, sides: NDArray[np.uint64], board: Bitboard) -> bool:
    empty = load(rules.whole) & ~board
    middles = empty & (empty << 1 & load(sides[0])) & (empty >> 1 & load(sides[1]))
    return bool(middles & middles << rules.size & middles >> rules.size)
