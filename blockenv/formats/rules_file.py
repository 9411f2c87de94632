"""Reading a rules file, which is TOML."""

import functools
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from blockenv.files import read_text
from blockenv.formats.rule_keys import LONGEST_NAME
from blockenv.validation import shown

LARGEST_FILE = 64 * 1024

T = TypeVar("T")


def preset_file(name: str) -> Path:
    """The rules file of a shipped game."""
    return Path(__file__).parents[1] / "games" / f"{name}.toml"


def read_rules_file(path: Path, build: Callable[[Mapping[str, Any]], T]) -> T:
    """What `build` makes of the file's keys. Any mistake is reported with the file's name."""
    text = read_text(path, limit=LARGEST_FILE, what="rules file")
    try:
        return cast(T, _parse(text, path.stem[:LONGEST_NAME], build))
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
def _parse(text: str, name: str, build: Callable[[Mapping[str, Any]], T]) -> T:
    """Cached by content, so that many games from one file share their tables, and an edit is noticed."""
    return build({"name": name, **tomllib.loads(text)})
