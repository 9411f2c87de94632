"""`blockenv review`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from blockenv.cli.options import AsJson, Effort, Goal

if TYPE_CHECKING:
    from blockenv.evaluation import Review
    from blockenv.evaluation.reviews import Mistake


def command(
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
    from blockenv.cli.messages import compile_notice
    from blockenv.evaluation import review
    from blockenv.evaluation.game_log import read_record_or_log
    from blockenv.progress import progress_bar

    played = read_record_or_log(record, game)
    with compile_notice(), progress_bar("reviewing") as update:
        found = review(
            played,
            agent,
            effort=effort,
            goal=goal,
            top=top,
            progress=lambda done: update(done / (played.moves + 1), f"move {done:,}"),
        )
    if as_json:
        print(json.dumps(found.to_dict()))
    else:
        _print(found)


def _print(found: "Review") -> None:
    from blockenv.cli.drawing import describe_move, draw_boards, draw_plan, say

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
        number, position, played, _, better = mistake
        tray = " ".join(str(piece or "-") for piece in position.tray)
        say(
            f"Move {number:,} {_describe_harm(mistake)}.",
            f"tray: {tray}",
            draw_boards([("played", position, position.cells(played)), ("better", position, better.cells)]),
            f"played: {describe_move(position, played)}",
            f"better: {describe_move(position, better.move)}: {better.reason}",
            "",
        )
    say(found.verdict)
    if found.rescue:
        say("", draw_plan(found.last_tray, found.rescue.plan))


def _describe_harm(mistake: "Mistake") -> str:
    from blockenv.cli.drawing import describe_risk

    if mistake.risk is None:
        return "lost the tray" if mistake.lost_tray else "was worse than the hint's"
    if mistake.points_lost is not None and not mistake.lost_tray:
        return f"lost about {mistake.points_lost:,.{int(mistake.points_lost < 10)}f} points, now and later"
    harm = "lost the tray" if mistake.lost_tray else f"raised the risk to {describe_risk(mistake.risk)}"
    return f"{harm}; the hint's move had a risk of {describe_risk(mistake.better.risk or 0)}"
