"""The checkpoint that training goes on from."""

import os
from pathlib import Path

from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.rules import PRESETS


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    """The checkpoint at a path, or the one that ships for a game's name."""
    if source in PRESETS:
        return shipped_checkpoint(source)
    if not Path(source).exists():
        raise ValueError(f"there is no checkpoint at {source}; give a file, or one of {', '.join(PRESETS)}")
    return load_checkpoint(source)
