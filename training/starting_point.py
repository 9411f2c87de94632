"""The checkpoint that training goes on from."""

import os
from pathlib import Path

from blockenv.agents.checkpoint import (
    GENERAL,
    Checkpoint,
    general_checkpoint,
    load_checkpoint,
    shipped_checkpoint,
)
from blockenv.rules import PRESETS


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    """The checkpoint at a path, or the one that ships under a name."""
    if source == GENERAL and not Path(source).is_file():  # The name is newer than some users' files.
        return general_checkpoint()
    if source in PRESETS:
        return shipped_checkpoint(source)
    if not Path(source).exists():
        names = ", ".join([*PRESETS, GENERAL])
        raise ValueError(f"there is no checkpoint at {source}; give a file, or one of {names}")
    return load_checkpoint(source)
