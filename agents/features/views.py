"""A view is the list of features that one kind of network reads."""

from enum import IntEnum

from blockenv.agents.features.geometry import LARGE_SHAPES, shapes
from blockenv.agents.features.lines import BOX_LINES, LINES, write_lines
from blockenv.agents.features.outline import BOX_OUTLINE, OUTLINE, write_outline
from blockenv.agents.features.room import EACH_LARGE_SHAPE, EACH_SHAPE, SPACE, write_shapes, write_space
from blockenv.agents.features.tray import TRAY, write_tray

from blockenv.jit import routine
from blockenv.rules import Rules
from blockenv.tables import Record, Records


class View(IntEnum):
    """What a network sees of a position."""

    GLANCE = 0
    """The board's outline, for the sieve."""
    MOVE = 1
    """The board, the pieces left and the points, for the actor and the critic."""
    BOARD = 2
    """The board in detail, for the risk network."""


def feature_descriptions(rules: Rules, view: View = View.MOVE) -> dict[str, str]:
    """Each feature's name and what it measures, in order. The scarcity of `n` things is `1 / (1 + n)`."""
    boxes = "boxes" in rules.clears
    features = OUTLINE | (BOX_OUTLINE if boxes else {})
    if view == View.GLANCE:
        return features
    features |= LINES | (BOX_LINES if boxes else {})
    if view == View.MOVE:
        return features | TRAY
    features |= SPACE
    pictures = [rules.pieces[ids[0]].picture for ids in shapes(rules)]
    for each, chosen in ((EACH_SHAPE, pictures), (EACH_LARGE_SHAPE, pictures[:LARGE_SHAPES])):
        features |= {f"{name} {picture}": text for picture in chosen for name, text in each.items()}
    return features


@routine
def describe(rules: Record, geometry: Record, block: Record, view: int, tray: Records, left: int) -> None:
    """Write a view of the block's positions, in which the slots with a bit in `left` still hold their pieces."""
    index = write_outline(rules, geometry, block)
    if view != View.GLANCE.value:
        index = write_lines(rules, geometry, block, index)
        if view == View.MOVE.value:
            write_tray(rules, geometry, block, index, tray, left)
        else:
            write_shapes(rules, geometry, block, write_space(rules, geometry, block, index))


@routine
def slots_held(tray: Records) -> int:
    """A bit for each slot that holds a piece."""
    return int(tray[0].cells > 0) | int(tray[1].cells > 0) << 1 | int(tray[2].cells > 0) << 2
