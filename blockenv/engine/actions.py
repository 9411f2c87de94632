"""Action numbers in compiled code: `slot * size² + cell`, where `cell` is `row * size + col`."""

from blockenv.compiler.jit import inline
from blockenv.engine.records import Record

NO_ACTION = -1


@inline
def encode_action(rules: Record, slot: int, cell: int) -> int:
    """Return the action that puts the top-left corner of a slot's piece on a cell."""
    return slot * rules.size * rules.size + cell  # type: ignore[no-any-return]


@inline
def decode_action(rules: Record, action: int) -> tuple[int, int]:
    """Return an action's slot and cell."""
    return divmod(int(action), rules.size * rules.size)
