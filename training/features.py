"""The features that training gives each new network. A checkpoint stores their names, so these may change."""

from blockenv.agents.search.features.block import Group
from blockenv.agents.search.features.catalog import catalog, features_of
from blockenv.agents.search.features.lines import box_lines, lines, prospects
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
from blockenv.agents.search.value import has_long_streaks
from blockenv.rules import Rules

MOST_SHAPES = 24  # The smaller shapes of a large bag are seen only in the means over the bag.
_GLANCE = outline, box_outline, lines, box_lines, streak
_GROUPS: dict[str, tuple[Group, ...]] = {
    "actor": (*_GLANCE, scoring, bag_room, pieces_left, pair, rest_of_tray, prospects, space),
    "sieve": _GLANCE,
    "scout": (*_GLANCE, pieces_left, rest_of_tray),
    "risk": (*_GLANCE, bag_room, prospects, space, shape_room, next_piece, largest_twice),
}


def features_for(network: str, rules: Rules, shapes: int = MOST_SHAPES) -> tuple[str, ...]:
    """The inputs of the `actor`, `sieve`, `scout` or `risk` network, which sees so many shapes one by one."""
    useless = {"streak"}  # `short_streak` says the same, on a scale that suits any rules.
    if rules.highest_streak == 1 or has_long_streaks(rules):
        useless |= {"short_streak", "rest_streak"}
    if rules.highest_streak == 1:
        useless |= {"has_streak", "rest_keeps_streak", "rest_grace"}
    if not rules.highest_grace:
        useless |= {"grace"}
    # With a refill, a large piece can wait, and that costly group would slow the expectimax.
    groups = [group for group in _GROUPS[network] if group is not largest_twice or rules.refill == "tray"]
    known, names = catalog(rules), features_of(rules, *groups)
    return tuple(name for name in names if name not in useless and known[name].shape < shapes)
