"""What other block puzzles have and rules cannot say. A key that asks for it gets a plain answer."""

import re
from collections.abc import Mapping
from typing import Any

from blockenv.validation import shown

_SQUARE = "a board is always square, and size is its side"
_ANSWERS = {
    r"(?<!thres)hold|held|stash|reserve|storage": "there is no hold slot",
    r"rotat|^(allow|can)?_?(turn|flip|mirror)": (
        'a player never turns or flips a piece; ways = "turns" deals a piece in each of its turns'
    ),
    r"tray|slots|^hand|^(num|n)_pieces$|_at_a_time|per_(turn|round|deal)": "a tray always has three pieces",
    r"^(board_|grid_|num_|n_)?(width|height|rows|cols|columns)$": _SQUARE,
}


def refuse_the_inexpressible(data: Mapping[str, Any]) -> None:
    """Raise for the first key of a rules file that asks for such a thing."""
    size = data.get("size")
    if isinstance(size, list | tuple | Mapping) or re.fullmatch(
        r"\d+ ?[x×] ?\d+", size if isinstance(size, str) else ""
    ):
        raise ValueError(f"size must be one number, not {shown(size)}: {_SQUARE}")
    for key in data:
        for pattern, answer in _ANSWERS.items():
            if re.search(pattern, str(key)[:60].lower().replace("-", "_")):
                raise ValueError(f"rules cannot express {shown(key)}: {answer}")
