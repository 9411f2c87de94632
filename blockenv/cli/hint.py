"""`blockenv hint`."""

import io
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from blockenv.cli.options import AsJson, Effort, Goal
from blockenv.position import Position
from blockenv.rules import Rules

if TYPE_CHECKING:
    from blockenv.agents import Advice

_PICTURES = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def command(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A position as text or JSON; - reads standard input.")
    ] = None,
    agent: Annotated[
        str, Option(metavar="FILE", help="A checkpoint to ask instead of the shipped one.")
    ] = "hint",
    game: Annotated[
        str | None,
        Option(metavar="GAME", help="A game's name or a rules file, for positions that name none."),
    ] = None,
    goal: Goal = None,
    effort: Effort = "normal",
    as_json: AsJson = False,
    stream: Annotated[
        bool, Option("--stream", help="Answer one JSON position a line of standard input.")
    ] = False,
) -> None:
    """Advise on a position: a plan for its tray, the reason, the risk and other good moves.

    \b
    A position's file has its tray, with - for a used slot, and then its rows:
      tray: ##/#. - #####
      ##....##
      ...

    Example: blockenv hint position.txt --goal points
    """
    from blockenv.cli.messages import compile_notice
    from blockenv.evaluation.advising import Adviser, answer_stream

    if stream and file not in (None, "-"):
        raise ValueError(f"--stream reads standard input; write: blockenv hint --stream < {file}")
    if not stream and file is None:
        raise ValueError("give a position's file, - for standard input, or --stream")
    adviser = Adviser(agent, game, effort, goal)
    position = None if stream else _read(file or "-", adviser.rules)
    with compile_notice():
        if position is None:
            answer_stream(adviser, cast(io.BufferedReader, sys.stdin.buffer), sys.stdout)
            return
        advice = adviser.advise(position)
    if as_json:
        print(json.dumps(advice and advice.to_dict()))
    else:
        _print(position, advice)


def _read(file: str, rules: Rules | None) -> Position:
    try:
        return Position.read(file, rules)
    except ValueError:
        if Path(file).suffix.lower() not in _PICTURES:
            raise
    raise ValueError(
        f"{file} is a picture, and screenshots are read in the browser: "
        "run `blockenv play`, press Set up, and choose it there"
    )


def _print(position: Position, advice: "Advice | None") -> None:
    from blockenv.cli.drawing import (
        describe_move,
        describe_points,
        describe_risk,
        draw_plan,
        draw_position,
        say,
    )

    if advice is None:
        say(draw_position(position), "", "No piece fits anywhere: the game is over.")
        return
    say(draw_plan(position, advice.plan), "")
    points = describe_points(advice.points)
    if advice.whole:
        say(f"Why: {advice.reason}", f"The plan places the whole tray, for {points}.")
        if advice.risk is not None:
            say(f"Risk afterwards: {describe_risk(advice.risk)}")
    else:
        say(f"The tray is lost: no plan places all of it. This one scores the most, {points}.")
    if advice.untrained:
        say("The hint is untrained for these rules, so it gives no risk. `blockenv train` can train it.")
    if advice.approximate:
        say("A piece is not in this game's bag, so the advice is approximate.")
    if advice.alternatives:
        say("", "Other first moves:")
    for other in advice.alternatives:
        risk = "" if other.risk is None else f", risk {describe_risk(other.risk)}"
        say(f"  {describe_move(position, other.move)}: {describe_points(other.points)}{risk}")
