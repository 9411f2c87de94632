"""The chance that a board loses its next tray: that the three pieces dealt cannot all be placed.

A good player dies once in many thousand trays, so counting deaths takes very long. The mean of this chance
over its boards is the same death rate, with far less noise.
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
from blockenv.engine.records import PIECE, Record, Records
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


class Losses(NamedTuple):
    """For each board, the chance of a lost tray: as the game deals, and with no re-deals."""

    dealt: NDArray[np.float64]
    drawn: NDArray[np.float64]


def loss_chances(
    rules: Rules, boards: NDArray[np.uint64], rng: np.random.Generator | None = None, examined: int = 48
) -> Losses:
    """The chances for boards given as words, shape `(boards, 2)`.

    They are exact, but that a swap after the last re-deal counts as a loss. With `rng` they are far quicker
    on crowded boards, and right on average: of the doubtful trays, about `examined` are tried in full.
    """
    entries, chances = _entries(rules), np.empty((len(boards), 2))
    doubtful = np.empty((len(entries), len(entries), 2), np.uint64)
    offsets, most = (rng.random(len(boards)), float(examined)) if rng else (np.zeros(len(boards)), np.inf)
    _find_chances(rules.table, entries, np.ascontiguousarray(boards), offsets, most, doubtful, chances)
    drawn, stuck = chances[:, 0].clip(max=1), chances[:, 1] ** 3
    redealt = drawn if rules.redeal_until == "all-fit" else np.minimum(stuck, drawn)
    attempts = sum(redealt**attempt for attempt in range(rules.redeals))
    return Losses((drawn - redealt) * attempts + drawn * redealt**rules.redeals, drawn)


@functools.lru_cache(maxsize=32)
def _entries(rules: Rules) -> Records:
    """The bag, with the pieces of most cells first."""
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
    chances: NDArray[np.float64],
) -> None:
    """Give each board the chance of a lost tray, and that of a piece that fits nowhere.

    A quick look settles nearly all trays. The rest are tried in full, or a sample of them that is drawn by
    their chances with evenly spaced tickets.
    """
    for index in range(len(boards)):
        board, doubt, stuck = load(boards[index]), 0.0, 0.0
        for a in range(len(entries)):
            stuck += 0.0 if placements(entries[a].piece, board) else entries[a].chance
            for b in range(a, len(entries)):
                thirds = _doubtful_thirds(table[0], entries, board, a, b)
                store(doubtful[a, b], thirds)
                while thirds:
                    doubt += _tray_chance(entries, a, b, lsb(thirds))
                    thirds = clear_lsb(thirds)
        lost = (
            _examine(table[0], entries, board, doubtful, doubt / examined, offsets[index]) if doubt else 0.0
        )
        chances[index, 0], chances[index, 1] = lost, stuck


@inline
def _doubtful_thirds(rules: Record, entries: Records, board: Bitboard, a: int, b: int) -> Bitboard:
    """The entries from `b` on, as bits, for which a few ways of placing `a` and then `b` leave no room."""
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
) -> float:
    """The chance of the doubtful trays that are lost. One that is tried stands for at least `spacing`."""
    lost, to_ticket = 0.0, offset * spacing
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
                        lost += max(chance, spacing)
    return lost


@inline
def _tray_chance(entries: Records, a: int, b: int, c: int) -> float:
    """The chance of these entries, given in rising order, in any order."""
    orders = 1 if a == c else 3 if b in (a, c) else 6
    return float(orders * entries[a].chance * entries[b].chance * entries[c].chance)
