"""A group: the features that one compiled function writes together."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from blockenv.compiler.decorators import routine
from blockenv.engine.records import MOST_PIECES

Descriptions = Mapping[str, str]
"""Features' names, and what each measures. The scarcity of `n` things is `1 / (1 + n)`."""

LARGE_SHAPES = 4
"""So many of a bag's shapes, those with the most cells, count as large."""


class Group(NamedTuple):
    """`write(rules, geometry, block, index)` writes the features from `index` on, in the order given here.

    Attributes:
        each_large_shape, each_shape: features that are written once for each shape of the bag, as a mean
            over its turns and mirror images. Their names end in a space and the shape's picture.
        uses_lines: whether it reads the short lines, which the group `lines` notes.
    """

    write: Callable[..., None]
    features: Descriptions
    each_large_shape: Descriptions
    each_shape: Descriptions
    uses_lines: bool

    @property
    def room(self) -> int:
        """The most features that it writes, for any bag."""
        shapes = LARGE_SHAPES * len(self.each_large_shape) + MOST_PIECES * len(self.each_shape)
        return len(self.features) + shapes


def feature_group(
    features: Descriptions | None = None,
    *,
    each_large_shape: Descriptions | None = None,
    each_shape: Descriptions | None = None,
    uses_lines: bool = False,
) -> Callable[[Callable[..., Any]], Group]:
    """Make a function into the group that writes these features. `catalog.GROUPS` must list it."""
    return lambda write: Group(
        routine(write), features or {}, each_large_shape or {}, each_shape or {}, uses_lines
    )
