"""`blockenv watch`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from blockenv.cli.options import AGENT_NAMES, Delay, Effort, FromMove, Gif, Seed


def command(
    game: Annotated[
        str | None,
        Option(metavar="GAME", help="A game's name or a rules file. Default: a checkpoint's own, else fit."),
    ] = None,
    agent: Annotated[str, Option(metavar="AGENT", help=f"One of {AGENT_NAMES}.")] = "hint",
    board: Annotated[int, Option(metavar="N", help="The board number.")] = 1,
    max_moves: Annotated[int, Option(min=1, metavar="N", help="Stop after so many moves.")] = 1000,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the game's record, for replay and review.")
    ] = None,
    gif: Gif = None,
    delay: Delay = 0.5,
    from_move: FromMove = 1,
    effort: Effort = "normal",
    seed: Seed = 0,
) -> None:
    """Watch an agent play a board in the terminal, or write its game as a GIF.

    Example: blockenv watch --game puzzle --agent classic --board 7 --record game.json
    """
    from blockenv import Game
    from blockenv.cli.agent_prints import prints_to_stderr
    from blockenv.cli.drawing import show_game
    from blockenv.cli.messages import compile_notice
    from blockenv.evaluation import AgentError, save_record
    from blockenv.evaluation.lineup import line_up
    from blockenv.evaluation.playing import play_game
    from blockenv.evaluation.reports import check_destination
    from blockenv.evaluation.scenes import choose_moves
    from blockenv.game import check_board_number

    check_board_number(board)
    gif, record = gif and check_destination(gif, [".gif"]), record and check_destination(record, [".json"])
    with prints_to_stderr(), compile_notice():
        entrant = line_up([agent], [game] if game else [], effort, seed)[0]
        played = Game(entrant.rules or "fit", board)
        try:
            playthrough = play_game(entrant, played, max_moves, seed)
        except AgentError as error:
            raise ValueError(str(error)) from error
        finally:
            if record and (played.moves or played.over):
                save_record(played, record)
    show_game(played, choose_moves(played, from_move, None), gif, delay)
    if playthrough.illegal:
        print(f"An illegal move ended the game on {playthrough.illegal}.")
