"""Finding a game's rules by its name or in a TOML file."""

import functools
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from blockenv.rules import PRESETS, Rules

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | Rules
"""A preset's name, the path of a rules file, the result of `Rules.to_dict`, or the rules themselves."""


def load_rules(game: RulesSource) -> Rules:
    """The rules that `game` stands for."""
    if isinstance(game, Rules):
        return game
    if isinstance(game, Mapping):
        return Rules.from_dict(game)
    if game in PRESETS:
        return _preset(game)
    if Path(game).is_file():
        return _read(Path(game))
    raise ValueError(
        f"unknown game {os.fspath(game)!r}; choose from {', '.join(PRESETS)}, or give a rules file"
    )


@functools.cache
def _preset(name: str) -> Rules:
    return _read(Path(__file__).parent / "games" / f"{name}.toml")


def _read(path: Path) -> Rules:
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    pieces = [
        {"picture": picture, "weight": entry.get("weight", 1)}
        for entry in data["pieces"]
        for picture in entry["pictures"]
    ]
    return Rules.from_dict({"name": path.stem, "title": path.stem, **data, "pieces": pieces})
