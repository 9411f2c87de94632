"""The chance that the next tray dealt to a board cannot be placed whole. A preview plays no part in it.

A good player dies once in many thousand trays, so counting deaths takes very long. The mean of this chance
over its boards is an estimate of the same death rate, with far less variance.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb, store, to_words
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import clear_lines, footprint, placement_count, placements, prepend, queue_fits
from blockenv.engine.records import MOST_SLOTS, Record, Records
from blockenv.piece import Piece
from blockenv.rules import Rules

_GREEDY_TRIES = 24

# The bag is sorted with its largest pieces first, and a set of its pieces is a bitboard of their ranks.
_ODDS = np.dtype(
    [
        ("chance", np.float64),  # of drawing this piece
        ("contains", np.uint64, 2),  # the pieces that fit wherever it does
    ]
)

# The order of a tray does not matter, so trays are listed with their ranks rising.
_PREFIX = np.dtype(
    [
        ("queue", np.int64),  # all of a tray but its last piece, as `moves.prepend` builds it
        ("chance", np.float64),  # of drawing those in any order, times the tray's size
        ("lasts", np.uint64, 2),  # the pieces that may follow
        ("highest", np.int64),  # the queue's highest rank
        ("repeats", np.int64),  # how often it holds that one
    ]
)

_CHANCES = np.dtype(
    [
        ("stuck", np.float64),  # of drawing a piece that fits nowhere
        ("lost", np.float64),  # of drawing a tray that cannot be placed whole
        ("lost_one_fits", np.float64),  # of such a tray in which just one piece has a legal move
    ]
)


class Losses(NamedTuple):
    """For each board, the chance of a lost tray: as the game deals, and with no re-deals."""

    dealt: NDArray[np.float64]
    drawn: NDArray[np.float64]


def loss_chances(
    rules: Rules, boards: NDArray[np.uint64], rng: np.random.Generator | None = None, examined: int = 48
) -> Losses:
    """Return the chances for bitboards of shape `(boards, 2)`.

    Without `rng` they are exact. With it they are unbiased estimates, far quicker on crowded boards: of the
    trays that a quick look cannot place, a sample of about `examined` is searched in full.
    """
    tables, chances, slots = _tables(rules), np.zeros(len(boards), _CHANCES), rules.tray_size
    doubtful = np.empty((len(tables[-1]), 2), np.uint64)
    offsets, most = (rng.random(len(boards)), float(examined)) if rng else (np.zeros(len(boards)), np.inf)
    _find_chances(rules.table, *tables, np.ascontiguousarray(boards), offsets, most, doubtful, chances)
    drawn, stuck = chances["lost"].clip(max=1), chances["stuck"].clip(max=1)
    dead = np.minimum(stuck**slots, drawn)
    redealt = drawn if rules.redeal_until == "all-fit" else dead
    attempts = sum(redealt**attempt for attempt in range(rules.redeals))
    dealt = (drawn - redealt) * attempts + drawn * redealt**rules.redeals
    if rules.redeals:  # When every attempt is dead, one piece is swapped for a piece that fits.
        one_fits = slots * stuck ** (slots - 1) * (1 - stuck)
        lost = np.divide(chances["lost_one_fits"], one_fits, np.ones_like(stuck), where=one_fits > 1e-12)
        dealt -= dead ** (rules.redeals + 1) * (1 - lost.clip(max=1))
    return Losses(dealt.clip(min=0), drawn)  # Rounding can leave the subtraction just below 0.


@functools.lru_cache(maxsize=32)
def _tables(rules: Rules) -> tuple[Records, Records, Records]:
    """Return the sorted bag's `PIECE` records, their `_ODDS`, and every `_PREFIX` of a tray."""
    ids = np.argsort([-len(piece.cells) for piece in rules.pieces], kind="stable")
    pieces, chances = (
        [rules.pieces[number] for number in ids],
        np.take(rules.weights, ids) / sum(rules.weights),
    )
    odds = [
        (chance, to_words(sum(_contains(piece, other) << rank for rank, other in enumerate(pieces))))
        for piece, chance in zip(pieces, chances, strict=True)
    ]
    prefixes = []
    for ranks in combinations_with_replacement(range(len(ids)), rules.tray_size - 1):
        orders = math.factorial(rules.tray_size) / math.prod(map(math.factorial, Counter(ranks).values()))
        queue, highest = functools.reduce(prepend, reversed(ranks), 0), max(ranks, default=0)
        chance, lasts = orders * math.prod(chances[rank] for rank in ranks), (1 << len(ids)) - (1 << highest)
        prefixes.append((queue, chance, to_words(lasts), highest, ranks.count(highest)))
    return rules.bag.take(ids), np.array(odds, _ODDS), np.array(prefixes, _PREFIX)


def _contains(piece: Piece, other: Piece) -> bool:
    shifts = np.ndindex(piece.height, piece.width)
    return any(
        {(top + row, left + col) for row, col in other.cells} <= {*piece.cells} for top, left in shifts
    )


@kernel
def _find_chances(
    table: Records,
    pieces: Records,
    odds: Records,
    prefixes: Records,
    boards: NDArray[np.uint64],
    offsets: NDArray[np.float64],
    examined: float,
    doubtful: NDArray[np.uint64],
    chances: Records,
) -> None:
    """Fill in a zeroed `_CHANCES` record for each board.

    A few greedy tries place nearly all trays. The doubtful rest are searched in full, or a systematic sample
    of them, weighted by their chances.
    """
    rules = table[0]
    for index in range(len(boards)):
        board, found, doubt = load(boards[index]), chances[index], 0.0
        for rank in range(len(pieces)):
            found.stuck += 0.0 if placement_count(pieces[rank], board) else odds[rank].chance
        for at in range(len(prefixes)):
            prefix = prefixes[at]
            lasts = _doubtful(rules, pieces, odds, board, prefix.queue, load(prefix.lasts), _GREEDY_TRIES)[0]
            store(doubtful[at], lasts)
            while lasts:
                doubt, lasts = doubt + _tray_chance(odds, prefix, lsb(lasts)), clear_lsb(lasts)

        spacing = doubt / examined  # One sample weighs at least this.
        to_ticket = offsets[index] * spacing
        for at in range(len(prefixes) if doubt else 0):
            lasts = load(doubtful[at])
            while lasts:
                last, lasts = lsb(lasts), clear_lsb(lasts)
                chance = _tray_chance(odds, prefixes[at], last)
                to_ticket -= min(chance, spacing)
                if to_ticket <= 0:
                    to_ticket += spacing
                    queue = prefixes[at].queue | last + 1 << 8 * (rules.tray_size - 1)
                    _count_if_lost(rules, pieces, board, queue, max(chance, spacing), found)


def _greedy_tries(depth: int) -> Callable[..., tuple[Bitboard, int]]:
    """Return `_doubtful` for queues of up to `depth` pieces. Compiled code cannot recurse."""

    @inline
    def without_fitting(
        rules: Record,
        pieces: Records,
        odds: Records,
        board: Bitboard,
        queue: int,
        lasts: Bitboard,
        tries: int,
    ) -> tuple[Bitboard, int]:
        untried = lasts
        while untried:
            if placement_count(pieces[lsb(untried)], board):
                lasts &= ~load(odds[lsb(untried)].contains)
            untried = clear_lsb(untried) & lasts
        return lasts, tries - 1

    if not depth:
        return without_fitting
    try_rest = _greedy_tries(depth - 1)

    @inline
    def doubtful(
        rules: Record,
        pieces: Records,
        odds: Records,
        board: Bitboard,
        queue: int,
        lasts: Bitboard,
        tries: int,
    ) -> tuple[Bitboard, int]:
        """Place the queue in order, in up to `tries` ways. Return the `lasts` left, and the tries."""
        if not queue:
            return without_fitting(rules, pieces, odds, board, queue, lasts, tries)
        piece = pieces[(queue & 255) - 1]
        for turn in range(piece.turn_count):
            legal = placements(piece.turns[turn], board)
            while legal and lasts and tries:
                after = clear_lines(rules, board | footprint(piece.turns[turn], lsb(legal)))[0]
                lasts, tries = try_rest(rules, pieces, odds, after, queue >> 8, lasts, tries)
                legal = clear_lsb(legal)
        return lasts, tries

    return doubtful


_doubtful = _greedy_tries(MOST_SLOTS - 1)


@routine
def _count_if_lost(
    rules: Record, pieces: Records, board: Bitboard, queue: int, weight: float, found: Record
) -> None:
    if not queue_fits(rules, board, pieces, queue):
        fitting = 0
        while queue:
            fitting, queue = fitting + (placement_count(pieces[(queue & 255) - 1], board) > 0), queue >> 8
        found.lost += weight
        found.lost_one_fits += weight * (fitting == 1)


@inline
def _tray_chance(odds: Records, prefix: Record, last: int) -> float:
    """Return the chance of drawing a prefix's pieces and one more, in any order."""
    return float(prefix.chance * odds[last].chance / (prefix.repeats + 1 if last == prefix.highest else 1))
