"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from blockenv.agents.registry import NAMES_IN_WORDS, TRAINED

AGENT_NAMES = (
    f"{NAMES_IN_WORDS}; a checkpoint as PATH, {', '.join(f'{name}:PATH' for name in TRAINED)}; "
    "module:callable or file.py:callable; or sb3:MODEL.zip"
)

Effort = Annotated[Literal["quick", "normal", "deep"], Option(help="How widely the hint searches.")]
Goal = Annotated[
    Literal["safe", "points"] | None, Option(help="Play to last, or for the highest score. Default: safe.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="For agents that draw random numbers.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Details = Annotated[bool, Option("--details", help="Print every figure, with its 95% interval.")]
Reports = Annotated[
    list[Path] | None,
    Option(
        "--out",
        metavar="FILE",
        help="Also save a report (.json, .csv, .html), a table (.md, .tex) or a figure "
        "(.svg, .pdf, .png). Repeat it.",
    ),
]
