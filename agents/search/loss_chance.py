"""The chance that the next tray dealt to a board cannot be placed whole. A preview plays no part in it.

A good player dies once in many thousand trays, so counting deaths takes very long. The mean of this chance
over its boards is an estimate of the same death rate, with far less variance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import thread_record
from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    join_words,
    load,
    lsb,
    moved_to,
    single_cell,
    store,
)
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import clear_lines, footprint, placement_count, placements, prepend, queue_fits
from blockenv.engine.records import MOST_PIECES, MOST_SLOTS, PIECE, Record, Records
from blockenv.piece import LARGEST
from blockenv.rules import Rules

_GREEDY_TRIES = 24

SORTED_BAG = np.dtype(
    [
        ("pieces", PIECE, MOST_PIECES),  # the largest first
        ("contains", np.uint64, (MOST_PIECES, 2)),  # for each, the pieces that fit wherever it does
        ("all", np.uint64, 2),
    ]
)
"""A set of its pieces is a bitboard of their ranks."""


class Losses(NamedTuple):
    """For each board, the chance of a lost tray: as the game deals, and with no re-deals."""

    dealt: NDArray[np.float64]
    drawn: NDArray[np.float64]


def loss_chances(
    rules: Rules, boards: NDArray[np.uint64], rng: np.random.Generator | None = None, examined: int = 16
) -> Losses:
    """Return the chances for bitboards of shape `(boards, 2)`.

    Without `rng` they are exact. With it they are unbiased estimates, far quicker on crowded boards.
    `examined` is as for `chance_of_loss`.
    """
    offsets, most = (rng.random(len(boards)), float(examined)) if rng else (np.zeros(len(boards)), np.inf)
    losses = Losses(np.empty(len(boards)), np.empty(len(boards)))
    _find_chances(
        rules.table, thread_record(SORTED_BAG), np.ascontiguousarray(boards), most, offsets, *losses
    )
    return losses


@kernel
def _find_chances(
    table: Records,
    bags: Records,
    boards: NDArray[np.uint64],
    examined: float,
    offsets: NDArray[np.float64],
    dealt: NDArray[np.float64],
    drawn: NDArray[np.float64],
) -> None:
    sort_bag(table[0], bags[0])
    for at in range(len(boards)):
        dealt[at], drawn[at] = chance_of_loss(table[0], bags[0], load(boards[at]), examined, offsets[at])


@routine
def sort_bag(rules: Record, bag: Record) -> None:
    """Fill in a `SORTED_BAG`."""
    count, everything = 0, join_words(0, 0)
    for cells in range(LARGEST * LARGEST, 0, -1):
        for piece in rules.bag[: rules.piece_count]:
            if piece.cells == cells:
                bag.pieces[count], everything, count = piece, everything | single_cell(count), count + 1
    store(bag.all, everything)
    for rank in range(count):
        contained, outside = join_words(0, 0), ~load(bag.pieces[rank].turns[0].mask)
        for other in range(rank, count):
            if placement_count(bag.pieces[other], outside):
                contained |= single_cell(other)
        store(bag.contains[rank], contained)


@routine
def chance_of_loss(
    rules: Record, bag: Record, board: Bitboard, examined: float, offset: float
) -> tuple[float, float]:
    """Return a board's `Losses`.

    A few greedy tries place nearly all trays. The doubtful rest are searched in full, or a systematic sample
    of them: about `examined` at first, and as many again each time their total chance grows by a factor of e.
    `offset`, from 0 to 1, decides the sample.
    """
    pieces, queue, doubt, lost, lost_one_fits = bag.pieces[:], 0, 0.0, 0.0, 0.0
    # The order of a tray does not matter, so its ranks rise. The queue holds all but the last.
    for _ in range(rules.tray_size - 1):
        queue = prepend(queue, 0)
    while queue >= 0:
        highest = (queue << 8 >> 8 * (rules.tray_size - 1)) - 1
        lasts = load(bag.all) & moved_to(~join_words(0, 0), max(highest, 0))
        lasts = _doubtful(rules, bag, board, queue, lasts, _GREEDY_TRIES)[0]
        while lasts:
            tray, lasts = queue | lsb(lasts) + 1 << 8 * (rules.tray_size - 1), clear_lsb(lasts)
            chance = _tray_chance(rules, pieces, tray)
            doubt += chance
            weight = max(chance, doubt / examined)
            offset += chance / weight
            if offset >= 1:
                offset -= 1
                if not queue_fits(rules, board, pieces, tray):
                    lost += weight
                    lost_one_fits += weight * (_fitting(pieces, board, tray) == 1)
        queue = _next_queue(rules, queue)
    return _after_redeals(rules, board, min(lost, 1), lost_one_fits), min(lost, 1)


@inline
def _after_redeals(rules: Record, board: Bitboard, lost: float, lost_one_fits: float) -> float:
    """Return the chance that the deal is lost, from that of one attempt and of one where one piece fits."""
    if not rules.redeals:
        return lost
    stuck, others_stuck = 0.0, 1.0
    for piece in rules.bag[: rules.piece_count]:
        stuck += 0.0 if placement_count(piece, board) else piece.weight / rules.total_weight
    for _ in range(rules.tray_size - 1):
        others_stuck *= stuck
    dead, one_fits = min(others_stuck * stuck, lost), rules.tray_size * others_stuck * (1 - stuck)
    redealt, dealt, all_dead = lost if rules.all_fit else dead, lost, dead
    for _ in range(rules.redeals):
        dealt, all_dead = lost - redealt + redealt * dealt, all_dead * dead
    if one_fits > 1e-12:  # When every attempt is dead, one piece is swapped for a piece that fits.
        dealt -= all_dead * (1 - min(lost_one_fits / one_fits, 1))
    return max(dealt, 0.0)  # Rounding can leave the subtraction just below 0.


@inline
def _next_queue(rules: Record, queue: int) -> int:
    """Return the next queue whose ranks rise, or -1 after the last."""
    for at in range(rules.tray_size - 2, -1, -1):
        raised = (queue >> 8 * at & 255) + 1
        if raised <= rules.piece_count:
            queue &= (1 << 8 * at) - 1
            for later in range(at, rules.tray_size - 1):
                queue |= raised << 8 * later
            return queue
    return -1


@inline
def _tray_chance(rules: Record, pieces: Records, tray: int) -> float:
    """Return the chance of drawing a queue's pieces in any order."""
    chance, repeats = 1.0, 1
    for slot in range(rules.tray_size):
        chance *= pieces[(tray & 255) - 1].weight * (slot + 1) / (rules.total_weight * repeats)
        repeats, tray = repeats + 1 if tray & 255 == tray >> 8 & 255 else 1, tray >> 8
    return chance


@inline
def _fitting(pieces: Records, board: Bitboard, queue: int) -> int:
    count = 0
    while queue:
        count, queue = count + (placement_count(pieces[(queue & 255) - 1], board) > 0), queue >> 8
    return count


@routine
def _without_fitting(
    rules: Record, bag: Record, board: Bitboard, queue: int, lasts: Bitboard, tries: int
) -> tuple[Bitboard, int]:
    untried = lasts
    while untried:
        if placement_count(bag.pieces[lsb(untried)], board):
            lasts &= ~load(bag.contains[lsb(untried)])
        untried = clear_lsb(untried) & lasts
    return lasts, tries - 1


def _greedy_tries(depth: int) -> Callable[..., tuple[Bitboard, int]]:
    """Return `_doubtful` for queues of up to `depth` pieces. Compiled code cannot recurse."""
    try_rest = _greedy_tries(depth - 1) if depth > 1 else _without_fitting

    @inline
    def doubtful(
        rules: Record, bag: Record, board: Bitboard, queue: int, lasts: Bitboard, tries: int
    ) -> tuple[Bitboard, int]:
        """Place the queue in order, in up to `tries` ways. Return the `lasts` left, and the tries."""
        if not queue:
            return _without_fitting(rules, bag, board, queue, lasts, tries)
        piece = bag.pieces[(queue & 255) - 1]
        for turn in range(piece.turn_count):
            legal = placements(piece.turns[turn], board)
            while legal and lasts and tries:
                after = clear_lines(rules, board | footprint(piece.turns[turn], lsb(legal)))[0]
                lasts, tries = try_rest(rules, bag, after, queue >> 8, lasts, tries)
                legal = clear_lsb(legal)
        return lasts, tries

    return doubtful


_doubtful = _greedy_tries(MOST_SLOTS - 1)
