"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

AGENT_NAMES = (
    "hint, points, ppo, classic, tips, greedy, random; a checkpoint as PATH, points:PATH or ppo:PATH; "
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
    Option("--out", metavar="FILE", help="Also save a report: .json, .csv or .html. Repeat it for more."),
]
Record = Annotated[str, Argument(metavar="RECORD", help="A game record in JSON; - reads standard input.")]
Gif = Annotated[Path | None, Option(metavar="FILE", help="Write a GIF instead of using the terminal.")]
Delay = Annotated[float, Option(min=0, max=60, metavar="SECONDS", help="How long each move is shown.")]
FromMove = Annotated[int, Option(metavar="N", help="The first move to show; -10 shows the last ten.")]
