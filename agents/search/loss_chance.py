"""The chance that the next tray dealt to a board cannot be placed whole.

A good player dies once in many thousand trays, so counting deaths takes very long. The mean of this chance
over its boards is an estimate of the same death rate, with far less variance.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    load,
    lsb,
    store,
    to_words,
)
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import clear_lines, footprint, placements, tray_fits
from blockenv.engine.records import PIECE, TRAY_SIZE, Record, Records
from blockenv.piece import Piece
from blockenv.rules import Rules

_PAIR_TRIES = 24

_ENTRY = np.dtype(
    [
        ("piece", PIECE),
        ("chance", np.float64),
        ("contains", np.uint64, 2),  # a bit for each entry that fits wherever this one does
        ("later", np.uint64, 2),  # a bit for this entry and for each after it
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
    entries, chances = _entries(rules), np.zeros(len(boards), _CHANCES)
    doubtful = np.empty((len(entries), len(entries), 2), np.uint64)
    offsets, most = (rng.random(len(boards)), float(examined)) if rng else (np.zeros(len(boards)), np.inf)
    _find_chances(rules.table, entries, np.ascontiguousarray(boards), offsets, most, doubtful, chances)
    drawn, stuck = chances["lost"].clip(max=1), chances["stuck"].clip(max=1)
    dead = np.minimum(stuck**TRAY_SIZE, drawn)
    redealt = drawn if rules.redeal_until == "all-fit" else dead
    attempts = sum(redealt**attempt for attempt in range(rules.redeals))
    dealt = (drawn - redealt) * attempts + drawn * redealt**rules.redeals
    if rules.redeals:  # When every attempt is dead, one piece is swapped for a piece that fits.
        one_fits = TRAY_SIZE * stuck ** (TRAY_SIZE - 1) * (1 - stuck)
        lost = np.divide(chances["lost_one_fits"], one_fits, np.ones_like(stuck), where=one_fits > 1e-12)
        dealt -= dead ** (rules.redeals + 1) * (1 - lost.clip(max=1))
    return Losses(dealt.clip(min=0), drawn)  # Rounding can leave the subtraction just below 0.


@functools.lru_cache(maxsize=32)
def _entries(rules: Rules) -> Records:
    """Return the bag, with the pieces of most cells first."""
    ids = np.argsort([-len(piece.cells) for piece in rules.pieces], kind="stable")
    pieces, entries = [rules.pieces[number] for number in ids], np.zeros(len(ids), _ENTRY)
    entries["piece"], entries["chance"] = (
        rules.bag.take(ids),
        np.array(rules.weights)[ids] / sum(rules.weights),
    )
    for rank, piece in enumerate(pieces):
        contained = sum(_contains(piece, other) << number for number, other in enumerate(pieces))
        entries["contains"][rank] = to_words(contained)
        entries["later"][rank] = to_words((1 << len(pieces)) - (1 << rank))
    return entries


def _contains(piece: Piece, other: Piece) -> bool:
    shifts = np.ndindex(piece.height, piece.width)
    return any(
        {(top + row, left + col) for row, col in other.cells} <= {*piece.cells} for top, left in shifts
    )


@kernel
def _find_chances(
    table: Records,
    entries: Records,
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
    for index in range(len(boards)):
        board, found, doubt = load(boards[index]), chances[index], 0.0
        for a in range(len(entries)):
            found.stuck += 0.0 if placements(entries[a].piece, board) else entries[a].chance
            for b in range(a, len(entries)):
                thirds = _doubtful_thirds(table[0], entries, board, a, b)
                store(doubtful[a, b], thirds)
                while thirds:
                    doubt += _tray_chance(entries, a, b, lsb(thirds))
                    thirds = clear_lsb(thirds)
        if doubt:
            _examine(table[0], entries, board, doubtful, doubt / examined, offsets[index], found)


@inline
def _doubtful_thirds(rules: Record, entries: Records, board: Bitboard, a: int, b: int) -> Bitboard:
    """Return as bits the entries from `b` on for which a few tries at `a` and then `b` leave no room."""
    thirds, firsts, tries = load(entries[b].later), placements(entries[a].piece, board), 0
    while firsts:
        once = clear_lines(rules, board | footprint(entries[a].piece, lsb(firsts)))[0]
        firsts, seconds = clear_lsb(firsts), placements(entries[b].piece, once)
        while seconds:
            twice = clear_lines(rules, once | footprint(entries[b].piece, lsb(seconds)))[0]
            seconds, untried, tries = clear_lsb(seconds), thirds, tries + 1
            while untried:
                third = entries[lsb(untried)]
                if placements(third.piece, twice):
                    thirds &= ~load(third.contains)
                untried = clear_lsb(untried) & thirds
            if not thirds or tries == _PAIR_TRIES:
                return thirds
    return thirds


@routine
def _examine(
    rules: Record,
    entries: Records,
    board: Bitboard,
    doubtful: NDArray[np.uint64],
    spacing: float,
    offset: float,
    found: Record,
) -> None:
    """Add up the chances of the lost trays. One sample weighs at least `spacing`."""
    to_ticket = offset * spacing
    for a in range(len(entries)):
        for b in range(a, len(entries)):
            thirds = load(doubtful[a, b])
            while thirds:
                c, thirds = lsb(thirds), clear_lsb(thirds)
                chance = _tray_chance(entries, a, b, c)
                to_ticket -= min(chance, spacing)
                if to_ticket <= 0:
                    to_ticket += spacing
                    if not tray_fits(rules, board, entries[a].piece, entries[b].piece, entries[c].piece):
                        weight, fitting = max(chance, spacing), 0
                        for entry in a, b, c:
                            fitting += bool(placements(entries[entry].piece, board))
                        found.lost += weight
                        found.lost_one_fits += weight * (fitting == 1)


@inline
def _tray_chance(entries: Records, a: int, b: int, c: int) -> float:
    """Return the chance of drawing these three entries in any order, given `a <= b <= c`."""
    orders = 1 if a == c else 3 if b in (a, c) else 6
    return float(orders * entries[a].chance * entries[b].chance * entries[c].chance)
