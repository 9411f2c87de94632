"""Every feature that there is, and how a network's inputs are chosen from them by name."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from blockenv.agents.search.features.block import (
    BLOCK,
    LARGE_SHAPES,
    MOST_FEATURES,
    MOST_INPUTS,
    SMALL_BLOCK,
    Group,
)
from blockenv.agents.search.features.geometry import GEOMETRY, geometry_table, shape_pictures
from blockenv.agents.search.features.lines import NOTING, box_lines, lines, prospects
from blockenv.agents.search.features.lookahead import largest_twice, next_piece, rest_of_tray
from blockenv.agents.search.features.outline import box_outline, outline
from blockenv.agents.search.features.pieces import (
    bag_room,
    pair,
    pieces_left,
    scoring,
    shape_room,
    space,
    streak,
)
from blockenv.compiler.floats import LANES, load_floats, store_floats
from blockenv.compiler.jit import call_address, compiled_address, inline
from blockenv.engine.records import RULES, Record, Records
from blockenv.rules import Rules
from blockenv.validation import shown

GROUPS = (
    outline,
    box_outline,
    lines,
    box_lines,
    scoring,
    streak,
    bag_room,
    pieces_left,
    pair,
    prospects,
    space,
    shape_room,
    rest_of_tray,
    next_piece,
    largest_twice,
)
"""In the order in which they are written. Files store features by name, so the order may change."""

STARTS = tuple(sum(group.room for group in GROUPS[:number]) for number in range(len(GROUPS)))
assert STARTS[-1] + GROUPS[-1].room <= MOST_FEATURES

INPUTS = np.dtype(
    [
        ("groups", np.int64),  # a bit for each group that must be written
        ("count", np.int64),
        ("indexes", np.uint16, MOST_INPUTS),  # for each input, its place in `block.features`
    ]
)


class Feature(NamedTuple):
    """Where a feature comes from. `shape` is the rank of the bag's shape that it is about, or else -1."""

    description: str
    group: Group
    place: int
    shape: int


@functools.lru_cache(maxsize=32)
def catalog(rules: Rules) -> dict[str, Feature]:
    """Return the features of a game, by name."""
    pictures, found = shape_pictures(rules), {}
    for group, start in zip(GROUPS, STARTS, strict=True):
        for place, (name, text) in enumerate(group.features.items(), start):
            found[name] = Feature(text, group, place, -1)
        start += len(group.features)
        for each, chosen in (group.each_large_shape, pictures[:LARGE_SHAPES]), (group.each_shape, pictures):
            for shape, picture in enumerate(chosen):
                for place, (name, text) in enumerate(each.items(), start + shape * len(each)):
                    found[f"{name} {picture}"] = Feature(text, group, place, shape)
            start += LARGE_SHAPES * len(each)
    return found


def features_of(rules: Rules, *groups: Group) -> tuple[str, ...]:
    """Return the names of these groups' features, without those about boxes where no boxes clear."""
    wanted = [group for group in groups if rules.box or group not in (box_outline, box_lines)]
    return tuple(name for name, feature in catalog(rules).items() if feature.group in wanted)


def wanted_bits(group: Group) -> list[int]:
    """Return the bits of `block.wanted` that make a group's features be written."""
    return [GROUPS.index(group), *([GROUPS.index(lines), NOTING] if group.uses_lines else [])]


@functools.lru_cache(maxsize=256)
def inputs_table(rules: Rules, names: tuple[str, ...]) -> Records:
    """Return an array of one `INPUTS` record, for `write_inputs`."""
    known = catalog(rules)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(
            f"this release has no feature {shown(unknown[0])} for {rules.name}; upgrade blockenv"
        )
    if not 1 <= len(names) <= MOST_INPUTS:
        raise ValueError(f"a network reads 1 to {MOST_INPUTS} features, not {len(names)}")
    table = np.zeros(1, INPUTS)
    table["groups"] = sum(
        1 << bit for bit in {bit for name in names for bit in wanted_bits(known[name].group)}
    )
    table["count"] = len(names)
    table["indexes"][0, : len(names)] = [known[name].place for name in names]
    return table


@functools.lru_cache(maxsize=32)
def feature_tables(rules: Rules) -> tuple[Records, Records]:
    """Return the tables of the rules and of their geometry, which `write_inputs` needs."""
    return rules.table, geometry_table(rules, _writer_address(rules.size <= 8))


@inline
def write_inputs(rules: Record, geometry: Record, block: Record, inputs: Record) -> None:
    """Write the chosen features of the block's positions into `block.inputs`."""
    block.wanted = inputs.groups
    call_address(geometry.writer, rules, geometry, block)
    for index in range(inputs.count):
        store_floats(block.inputs, index * LANES, load_floats(block.features, inputs.indexes[index] * LANES))


def _writer_of(groups: Sequence[Group]) -> Callable[..., None]:
    """Return a function that writes those of the groups that are wanted. Kernels cannot loop over them."""
    if not groups:
        return inline(lambda rules, geometry, block: None)
    number = len(groups) - 1
    write_earlier, write_last, start = _writer_of(groups[:number]), groups[number].write, STARTS[number]

    @inline
    def write(rules: Record, geometry: Record, block: Record) -> None:
        write_earlier(rules, geometry, block)
        if block.wanted >> number & 1:
            write_last(rules, geometry, block, start)

    return write


_write_groups = _writer_of(GROUPS)


def write_features(rules: Record, geometry: Record, block: Record) -> None:
    """Write the groups that the block wants. Every kernel calls one copy of this, by its address."""
    _write_groups(rules, geometry, block)


def _write_small_features(rules: Record, geometry: Record, block: Record) -> None:
    _write_groups(rules, geometry, block)  # A function of its own, since its address is found by its name.


@functools.cache
def _writer_address(is_small: bool) -> int:
    writer, block = (_write_small_features, SMALL_BLOCK) if is_small else (write_features, BLOCK)
    return compiled_address(writer, (RULES, GEOMETRY, block))
