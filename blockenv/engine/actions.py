"""Action numbers in compiled code: `(turn * tray_size + slot) * size² + cell`.

`cell` is `row * size + col`, where the top-left corner of the turned piece's bounding box goes.
"""

import numpy as np

from blockenv.compiler.jit import inline
from blockenv.engine.records import Record

NO_ACTION = -1


@inline
def encode_action(rules: Record, slot: int, turn: int, cell: int) -> int:
    """Return the action that turns a slot's piece and puts it on a cell."""
    return (turn * rules.tray_size + slot) * rules.size * rules.size + cell  # type: ignore[no-any-return]


@inline
def decode_action(rules: Record, action: int) -> tuple[int, int, int]:
    """Return an action's slot, turn and cell."""
    cells = rules.size * rules.size
    slot, turn = int(np.int64(np.uint32(action) // np.uint32(cells))), 0  # Unsigned division is quicker.
    cell = int(action) - slot * cells
    while rules.turning and slot >= rules.tray_size:  # Quicker than a second division.
        slot, turn = slot - rules.tray_size, turn + 1
    return slot, turn, cell
