"""`blockenv replay`."""

from typing import Annotated

from typer import Option

from blockenv.cli.options import Delay, FromMove, Gif, Record


def command(
    record: Record,
    gif: Gif = None,
    delay: Delay = 0.5,
    from_move: FromMove = 1,
    to_move: Annotated[int | None, Option(min=1, metavar="N", help="The last move to show.")] = None,
) -> None:
    """Show a recorded game in the terminal, or write it as a GIF.

    Example: blockenv replay game.json --from-move -12 --gif ending.gif
    """
    from blockenv.cli.drawing import show_game
    from blockenv.evaluation import read_record
    from blockenv.evaluation.reports import check_destination
    from blockenv.evaluation.scenes import choose_moves

    if gif:
        check_destination(gif, [".gif"])
    game = read_record(record)
    show_game(game, choose_moves(game, from_move, to_move), gif, delay)
