"""Why a plan's first move is good, in a few words that are true of that very plan."""

from collections.abc import Sequence

from blockenv.agents.advice import covered_cells
from blockenv.engine.records import cell_bits
from blockenv.move import Move, Outcome
from blockenv.piece import Piece
from blockenv.position import Position

LOST = "the tray cannot be placed whole, and this scores the most"
_NUMBERS = ("no", "a", "two", "three", "four", "five", "six")
_SLOTS = ("left", "middle", "right")


def explain(position: Position, plan: Sequence[Move], goal: str = "safe") -> str:
    """The most telling fact about a plan that places the whole tray."""
    steps = [position.after(plan[0])]
    for move in plan[1:]:
        steps.append(steps[-1][0].after(move))
    if not steps[0][0].bits:
        return "clears the whole board"
    if any(not after.bits for after, _ in steps):
        return "leads to clearing the whole board"
    if steps[0][1].lines:
        return _about_clear(position, plan, *steps[0])

    placed = cell_bits(position.rules.size, covered_cells(position, plan[0]))
    for move, (after, outcome) in zip(plan[1:], steps[1:], strict=True):
        if placed & ~after.bits:
            return f"sets up the {_name(position, move.slot)} to clear {_regions(outcome)}"
    if _places(position, plan[0].slot) == 1:
        return f"is the only place for the {_name(position, plan[0].slot)}"
    return _about_fit(position, plan, steps[-1][0])


def _about_clear(position: Position, plan: Sequence[Move], after: Position, outcome: Outcome) -> str:
    clears = f"clears {_regions(outcome)}"
    for move in plan[1:]:
        if not _places(position, move.slot) and _places(after, move.slot):
            return f"{clears}, which makes room for the {_name(position, move.slot)}"
    return f"{clears} and keeps the streak going" if position.streak and after.streak > 1 else clears


def _about_fit(position: Position, plan: Sequence[Move], end: Position) -> str:
    rules, cells = position.rules, covered_cells(position, plan[0])
    around = [
        not (0 <= row < rules.size and 0 <= col < rules.size)
        or bool(position.bits >> row * rules.size + col & 1)
        for r, c in cells
        for row, col in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1))
        if (row, col) not in cells
    ]
    if all(around):
        return "fills a gap exactly"
    snugly = "fits snugly and " if 2 * sum(around) >= len(around) else ""
    largest = max(rules.pieces, key=lambda piece: len(piece.cells))
    if _places(Position._trusted(rules, end.bits, (largest, None, None), 0), 0):
        shape = _shape(largest)
        return f"{snugly}leaves room for {f'a {shape}' if shape else 'the largest piece'}"
    return snugly + ("leaves room for the rest of the tray" if len(plan) > 1 else "finishes the tray")


def _places(position: Position, slot: int) -> int:
    return int(position.action_mask.reshape(3, -1)[slot].sum())


def _regions(outcome: Outcome) -> str:
    """Such as "two lines and a box"."""
    counts = (
        (len(outcome.rows) + len(outcome.columns), "line", "lines"),
        (len(outcome.boxes), "box", "boxes"),
    )
    return " and ".join(
        f"{_NUMBERS[count] if count < len(_NUMBERS) else count} {one if count == 1 else many}"
        for count, one, many in counts
        if count
    )


def _name(position: Position, slot: int) -> str:
    piece = position.tray[slot]
    assert piece is not None
    return _shape(piece) or f"{_SLOTS[slot]} piece"


def _shape(piece: Piece) -> str | None:
    """What players call a solid rectangle."""
    if "." in piece.picture:
        return None
    short, long = sorted((piece.height, piece.width))
    return f"{short}×{long}" if short > 1 else {1: "single", 2: "domino"}.get(long, f"bar of {long}")
