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

MOST_SHAPES = 24
_CHEAP = outline, box_outline, lines, box_lines, streak
_GROUPS: dict[str, tuple[Group, ...]] = {
    "actor": (*_CHEAP, scoring, bag_room, pieces_left, pair, rest_of_tray, prospects, space),
    "leaf_filter": _CHEAP,
    "move_ordering": (*_CHEAP, pieces_left, rest_of_tray),
    "risk": (*_CHEAP, bag_room, prospects, space, shape_room, next_piece, largest_twice),
}


def features_for(network: str, rules: Rules, most_shapes: int = MOST_SHAPES) -> tuple[str, ...]:
    """Return the inputs of the `actor`, `leaf_filter`, `move_ordering` or `risk` network.

    Args:
        most_shapes: how many of the bag's largest shapes get features of their own. The others count only
            in the means over the bag.
    """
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
    return tuple(name for name in names if name not in useless and known[name].shape < most_shapes)
