"""`blockenv hint` and `blockenv review`: the hint's advice on a position, a stream of them, or a game."""

import codecs
import functools
import io
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from blockenv import evaluation
from blockenv.agents import Advice
from blockenv.agents.hint_agent import check_goal
from blockenv.agents.registry import HINT_GOALS, load_hint
from blockenv.cli.drawing import (
    describe_move,
    describe_points,
    describe_risk,
    draw_boards,
    draw_plan,
    draw_position,
    say,
)
from blockenv.cli.messages import compile_notice, tell
from blockenv.cli.options import AsJson, Effort, Goal
from blockenv.evaluation.records import GameLog, read_record_or_log
from blockenv.files import decode_text, parse_json, read_text
from blockenv.position import Position, Reading, read_position
from blockenv.position_reader import LARGEST_POSITION
from blockenv.progress import progress_bar
from blockenv.rules import Rules, load_rules

_PICTURES = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_MAX_SKIPPED_SHOWN = 10


def hint(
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
    if stream and file not in (None, "-"):
        raise ValueError(f"--stream reads standard input; write: blockenv hint --stream < {file}")
    if not stream and file is None:
        raise ValueError("give a position's file, - for standard input, or --stream")
    adviser = _Adviser(agent, game, effort, goal)
    if stream:
        with compile_notice():
            for line in _lines(cast(io.BufferedReader, sys.stdin.buffer)):
                print(json.dumps(adviser.answer(line)), flush=True)
        return
    reading = _read_file(file or "-", adviser.rules)
    if goal and (asked := _goal_in(reading)) not in (None, goal):
        raise ValueError(f"the position's goal is {asked}, but --goal is {goal}; give only one of them")
    with compile_notice():
        advice = adviser.advise(reading)
    _tell_skipped(reading.skipped)
    if as_json:
        print(json.dumps(advice and advice.to_dict()))
    else:
        _print_advice(reading.position, advice)


def review(
    record: Annotated[
        str,
        Argument(
            metavar="FILE", help="A record, or JSON lines of positions and moves; - reads standard input."
        ),
    ],
    game: Annotated[
        str | None, Option(metavar="GAME", help="A game's name or a rules file, for lines that name none.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many moves to list.")] = 5,
    agent: Annotated[
        str | None, Option(metavar="FILE", help="The checkpoint that judges. Default: the shipped hint.")
    ] = None,
    goal: Goal = None,
    effort: Effort = "normal",
    as_json: AsJson = False,
) -> None:
    """List the worst moves of a game, each beside a better one.

    They are those that raised the risk most, or with --goal points those that lost the most points. It also
    says whether the last tray could have been placed whole.

    Example: blockenv review game.json --top 3
    """
    played = read_record_or_log(record, game)
    _tell_skipped(played.skipped if isinstance(played, GameLog) else ())
    with compile_notice(), progress_bar("reviewing") as update:

        def progress(done: int) -> None:
            update(done / (played.moves + 1), f"move {done:,}")

        found = evaluation.review(played, agent, effort=effort, goal=goal, top=top, progress=progress)
    if as_json:
        print(json.dumps(found.to_dict()))
    else:
        _print_review(found)


class _Adviser:
    """Advises on positions of any game and goal, and loads each hint once.

    Attributes:
        rules: for positions that name no game; None leaves that to their size.
    """

    def __init__(self, agent: str, game: str | None, effort: str, goal: str | None) -> None:
        self.rules, self._goal = None if game is None else load_rules(game), goal
        self._load = functools.lru_cache(maxsize=16)(functools.partial(load_hint, agent, effort=effort))
        if self.rules or agent not in HINT_GOALS:  # A mistake shows now, and not with each position.
            own = self._load(self.rules, goal=goal).rules
            self.rules = self.rules or own

    def advise(self, reading: Reading) -> Advice | None:
        """Return the advice, or None if no move is legal."""
        position = reading.position
        return self._load(position.rules, goal=_goal_in(reading) or self._goal).advise(position)

    def answer(self, line: str) -> dict[str, Any]:
        """Return the answer to one line of a stream."""
        answer: dict[str, Any] = {"id": None}
        try:
            request = parse_json(decode_text(line, limit=LARGEST_POSITION, what="line"), what="line")
            if not isinstance(request, dict):
                raise ValueError("a position is an object with a board and a tray")
            answer["id"] = _checked_id(request.get("id"))
            reading = read_position(request, self.rules, extra_keys=("id", "goal"))
            advice = self.advise(reading)
        except (ValueError, OSError) as error:
            return answer | {"error": str(error)}
        answer["advice"] = advice and advice.to_dict()
        return answer | {"skipped": reading.skipped} if reading.skipped else answer


def _goal_in(reading: Reading) -> str | None:
    goal = reading.extras.get("goal")
    if goal is not None:
        check_goal(goal := goal.strip().lower() if isinstance(goal, str) else goal)
    return goal


def _lines(requests: io.BufferedReader) -> Iterator[str]:
    """Yield each line that is not blank, cut just past the limit, so that an endless one costs nothing."""
    utf_16 = requests.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    text = io.TextIOWrapper(requests, "utf-16" if utf_16 else "utf-8-sig", errors="replace")
    while line := text.readline(LARGEST_POSITION + 1):
        if line.strip():
            yield line.removesuffix("\n")
        while line and not line.endswith("\n"):
            line = text.readline(LARGEST_POSITION)


def _checked_id(value: object) -> object:
    """Return a request's id. Python also reads NaN and the like, which no client could read back."""
    try:
        json.dumps([[value]], allow_nan=False)
    except (ValueError, RecursionError):
        raise ValueError("the id cannot be echoed as JSON; use a string or a finite number") from None
    return value


def _read_file(file: str, rules: Rules | None) -> Reading:
    try:
        return read_position(
            read_text(file, limit=LARGEST_POSITION, what="position"), rules, extra_keys=("goal",)
        )
    except ValueError:
        if Path(file).suffix.lower() not in _PICTURES:
            raise
    raise ValueError(
        f"{file} is a picture, and screenshots are read in the browser: "
        "run `blockenv play`, press Set up, and choose it there"
    )


def _tell_skipped(skipped: Sequence[str]) -> None:
    if skipped:
        more = len(skipped) - _MAX_SKIPPED_SHOWN
        tell(f"Skipped {', '.join(skipped[:_MAX_SKIPPED_SHOWN])}{f' and {more:,} more' * (more > 0)}.")


def _print_advice(position: Position, advice: Advice | None) -> None:
    if advice is None:
        say(draw_position(position), "", "No piece fits anywhere: the game is over.")
        return
    say(draw_plan(position, advice.plan), "")
    points, refills = describe_points(advice.points), position.rules.refill == "move"
    if advice.whole:
        pieces = "every piece in view" if refills else "the whole tray"
        say(f"Why: {advice.reason}", f"The plan places {pieces}, for {points}.")
        if advice.risk is not None:
            say(f"Risk afterwards: {describe_risk(advice.risk)}")
    elif refills:
        say(f"No plan places every piece in view, though new ones may help. This one scores {points}.")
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


def _print_review(found: evaluation.Review) -> None:
    game = found.game
    board = "" if game.board_number is None else f", board {game.board_number}"
    say(f"{game.rules.title}{board}: {game.moves:,} moves, score {game.score:,}.", "")
    if not found.rated:
        say("No move is rated: that takes a checkpoint for these rules that has had its search stage.", "")
    elif not found.mistakes:
        say("No move was worse than the hint's own.", "")
    elif found.mistakes[0].risk is None:
        say("The hint is untrained for these rules, so it ranks the moves and gives no figures.", "")
    for mistake in found.mistakes:
        position, played, better = mistake.position, mistake.played, mistake.better
        tray = " ".join(str(piece or "-") for piece in position.tray)
        preview = f"   preview: {' '.join(map(str, position.preview))}" if position.preview else ""
        say(
            f"Move {mistake.number:,} {_describe_harm(mistake)}.",
            f"tray: {tray}{preview}",
            draw_boards([("played", position, position.cells(played)), ("better", position, better.cells)]),
            f"played: {describe_move(position, played)}",
            f"better: {describe_move(position, better.move)}: {better.reason}",
            "",
        )
    say(found.verdict)
    if found.rescue:
        say("", draw_plan(found.last_tray, found.rescue.plan))


def _describe_harm(mistake: evaluation.Mistake) -> str:
    lost = "lost the game" if mistake.position.rules.refill == "move" else "lost the tray"
    if mistake.risk is None:
        return lost if mistake.lost_tray else "was worse than the hint's"
    if mistake.points_lost is not None and not mistake.lost_tray:
        return f"lost about {mistake.points_lost:,.{int(mistake.points_lost < 10)}f} points, now and later"
    harm = lost if mistake.lost_tray else f"raised the risk to {describe_risk(mistake.risk)}"
    return f"{harm}; the hint's move had a risk of {describe_risk(mistake.better.risk or 0)}"
