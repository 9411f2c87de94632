"""What the core's JavaScript needs to know of Python: layouts, features, efforts and words, as JSON."""

from typing import Any

import numpy as np

from blockenv.agents import hint_agent, reasons
from blockenv.agents.checkpoint import FORMAT
from blockenv.agents.reasons import PER_BOX
from blockenv.agents.search.features.block import LARGE_SHAPES
from blockenv.agents.search.features.catalog import GROUPS, STARTS, wanted_bits
from blockenv.agents.search.planner import EFFORTS, UNSCOUTED_EFFORTS
from blockenv.engine.records import REGION_KINDS
from blockenv.web.core.entries import ENTRIES, RECORDS, SHARED
from blockenv.web.core.stamp import stamp_of

SECTION = "blockenv"
"""The name of the core's section that holds these tables."""


def tables() -> dict[str, Any]:
    """Nothing here is written a second time in JavaScript."""
    return {
        "records": {
            name: {"size": dtype.itemsize, "layout": None if name == "scratch" else _layout(dtype)}
            for name, dtype in RECORDS.items()
        },
        "arguments": {entry.__name__: names for entry, names in ENTRIES.items()},
        "format": FORMAT,
        "region_kinds": REGION_KINDS,
        "large_shapes": LARGE_SHAPES,
        "groups": [
            {
                "start": start,
                "needs": wanted_bits(group),
                **{kind: [*getattr(group, kind)] for kind in ("features", "each_large_shape", "each_shape")},
            }
            for group, start in zip(GROUPS, STARTS, strict=True)
        ],
        "efforts": EFFORTS,
        "unscouted_efforts": UNSCOUTED_EFFORTS,
        "plans_compared": hint_agent.PLANS_COMPARED,
        "most_alternatives": hint_agent.MOST_ALTERNATIVES,
        "highest_risk": hint_agent.HIGHEST_RISK,
        "wording": {
            "lost": reasons.LOST,
            "clauses": reasons.CLAUSES,
            "words": reasons.WORDS,
            "per_box": PER_BOX,
        },
    }


def sources_stamp() -> str:
    """It changes when the core has to be built again."""
    return stamp_of(ENTRIES, RECORDS, SHARED, tables())


def _layout(dtype: np.dtype[Any]) -> Any:
    """As `records.js` reads it. A list of one item is just the item."""
    if dtype.subdtype:
        item, (length, *rest) = dtype.subdtype
        inner = np.dtype((item, tuple(rest)))
        return (
            _layout(inner)
            if length == 1
            else {"item": _layout(inner), "length": length, "stride": inner.itemsize}
        )
    if dtype.fields:
        return {"fields": {name: [field[1], _layout(field[0])] for name, field in dtype.fields.items()}}
    return "Big" * (dtype.kind != "f" and dtype.itemsize == 8) + dtype.name.capitalize()
