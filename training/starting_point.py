"""The checkpoint that training goes on from, and the rules that it can be carried to."""

import os
from dataclasses import replace
from pathlib import Path

from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.rules import PRESETS, Rules


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    """The checkpoint at a path, or the one that ships for a game's name."""
    if source in PRESETS:
        return shipped_checkpoint(source)
    if not Path(source).exists():
        raise ValueError(f"there is no checkpoint at {source}; give a file, or one of {', '.join(PRESETS)}")
    return load_checkpoint(source)


def carried_over(checkpoint: Checkpoint, rules: Rules) -> Checkpoint:
    """A checkpoint's networks, for rules that have the same board and pieces."""
    for key in ("size", "tiles", "pieces"):
        if getattr(checkpoint.rules, key) != getattr(rules, key):
            raise ValueError(
                f"the checkpoint is for {checkpoint.rules.name}, which differs from {rules.name} in its "
                f"{'clears' if key == 'tiles' else key}; it can be carried only to other weights, scoring "
                "and re-deals, so train these rules from nothing"
            )
    return replace(checkpoint, rules=rules)
