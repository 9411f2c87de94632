"""A view is the list of features that one kind of network reads."""

import functools
from enum import IntEnum

from blockenv.agents.search.features.block import BLOCK
from blockenv.agents.search.features.geometry import GEOMETRY, LARGE_SHAPES, geometry_table, shapes
from blockenv.agents.search.features.lines import BOX_LINES, LINES, write_lines
from blockenv.agents.search.features.outline import BOX_OUTLINE, OUTLINE, write_outline
from blockenv.agents.search.features.prospects import PROSPECTS, write_prospects
from blockenv.agents.search.features.room import (
    EACH_LARGE_SHAPE,
    EACH_SHAPE,
    SPACE,
    write_shapes,
    write_space,
)
from blockenv.agents.search.features.tray import TRAY, write_tray
from blockenv.compiler.decorators import inline
from blockenv.compiler.linking import call_address, compiled_address
from blockenv.engine.records import RULES, Record, Records
from blockenv.rules import Rules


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
    features |= PROSPECTS | SPACE
    pictures = [rules.pieces[ids[0]].picture for ids in shapes(rules)]
    for each, chosen in ((EACH_SHAPE, pictures), (EACH_LARGE_SHAPE, pictures[:LARGE_SHAPES])):
        features |= {f"{name} {picture}": text for picture in chosen for name, text in each.items()}
    return features


@functools.lru_cache(maxsize=32)
def feature_tables(rules: Rules) -> tuple[Records, Records]:
    """What a kernel needs in order to call `describe`: the tables of the rules and of their geometry."""
    return rules.table, geometry_table(rules, _writer_address())


@inline
def describe(rules: Record, geometry: Record, block: Record, view: int) -> None:
    """Write a view of the block's positions into `block.features`."""
    block.wanted[0] = view
    call_address(geometry.writer, rules, geometry, block)


@functools.cache
def _writer_address() -> int:
    return compiled_address(_write_view, (RULES, GEOMETRY, BLOCK))


def _write_view(rules: Record, geometry: Record, block: Record) -> None:
    index = write_outline(rules, geometry, block)
    if block.wanted[0] != View.GLANCE.value:
        index = write_lines(rules, geometry, block, index)
        if block.wanted[0] == View.MOVE.value:
            write_tray(rules, geometry, block, index)
        else:
            index = write_prospects(rules, geometry, block, index)
            write_shapes(rules, geometry, block, write_space(rules, geometry, block, index))
