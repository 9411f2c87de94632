"""Finding a game's rules by its name or in a TOML file."""

import functools
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from blockenv.checking import shown
from blockenv.files import read_text
from blockenv.rules import LONGEST_NAME, PRESETS, Rules

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | Rules
"""A preset's name, the path of a rules file, the result of `Rules.to_dict`, or the rules themselves."""

LARGEST_FILE = 64 * 1024


def load_rules(game: RulesSource) -> Rules:
    """The rules that `game` stands for."""
    if isinstance(game, Rules):
        return game
    if isinstance(game, str) and game in PRESETS:
        return _preset(game)
    if isinstance(game, Mapping):
        return Rules.from_dict(game)
    if isinstance(game, str | os.PathLike):
        game = os.fspath(game)
        if os.path.isfile(path := os.path.expanduser(game)):  # noqa: PTH111, PTH113 (these never raise)
            return _read(Path(path))
    problem = "there is no rules file" if str(game).lower().endswith(".toml") else "unknown game"
    raise ValueError(f"{problem} {shown(game)}; choose from {', '.join(PRESETS)}, or give a rules file")


def preset_file(name: str) -> Path:
    """The rules file of a shipped game."""
    return Path(__file__).parent / "games" / f"{name}.toml"


@functools.cache
def _preset(name: str) -> Rules:
    return _read(preset_file(name))


def _read(path: Path) -> Rules:
    text = read_text(path, limit=LARGEST_FILE, what="rules file")
    try:
        return _parse(text, path.stem[:LONGEST_NAME])
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}{_quoted_line(text, error)}") from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a rules file") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _quoted_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line that the error is in. TOML's own message names no key."""
    place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
    lines = text.split("\n")
    return f": {shown(lines[int(place[1]) - 1].strip())}" if place else ""


@functools.lru_cache(maxsize=32)
def _parse(text: str, name: str) -> Rules:
    """Cached by content, so that many games from one file share their tables, and an edit is noticed."""
    return Rules.from_dict({"name": name, **tomllib.loads(text)})
