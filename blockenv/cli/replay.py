"""`blockenv watch` and `blockenv replay`: showing a game move by move, in the terminal or as a GIF."""

import io
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.live import Live
from rich.text import Text
from typer import Argument, Option

from blockenv.agents.registry import NAMES
from blockenv.cli.drawing import describe_move, describe_outcome, draw_position
from blockenv.cli.messages import compile_notice, prints_to_stderr
from blockenv.cli.options import AGENT_NAMES, Effort, Seed
from blockenv.evaluation import AgentError, read_record, save_record
from blockenv.evaluation.player import Player
from blockenv.evaluation.records import Step, replay_steps
from blockenv.evaluation.reports import check_destination
from blockenv.evaluation.rollout import play_game
from blockenv.files import write_atomically
from blockenv.game import Game, check_board_number
from blockenv.pictures import Highlight, draw_rgb

MAX_GIF_MOVES = 1000
_GIF_COLOURS = 96
_LAST_FRAME_SECONDS = 2.0

Gif = Annotated[Path | None, Option(metavar="FILE", help="Write a GIF instead of using the terminal.")]
Delay = Annotated[float, Option(min=0, max=60, metavar="SECONDS", help="How long each move is shown.")]
FromMove = Annotated[int, Option(metavar="N", help="The first move to show; -10 shows the last ten.")]


def watch(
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
    check_board_number(board)
    gif, record = gif and check_destination(gif, [".gif"]), record and check_destination(record, [".json"])
    with prints_to_stderr(), compile_notice():
        player = Player(agent, game or ("fit" if agent in NAMES else None), effort=effort, seed=seed)
        played = Game(player.rules or "fit", board)
        try:
            with player.seeded(task=0):
                episode = play_game(player.agent, played, max_moves)
        except AgentError as error:
            raise ValueError(str(error)) from error
        finally:
            if record and (played.moves or played.over):
                save_record(played, record)
    _show(played, from_move, None, gif, delay)
    if episode.illegal:
        print(f"An illegal move ended the game on {episode.illegal}.")


def replay(
    record: Annotated[str, Argument(metavar="RECORD", help="A game record in JSON; - reads standard input.")],
    gif: Gif = None,
    delay: Delay = 0.5,
    from_move: FromMove = 1,
    to_move: Annotated[int | None, Option(min=1, metavar="N", help="The last move to show.")] = None,
) -> None:
    """Show a recorded game in the terminal, or write it as a GIF.

    Example: blockenv replay game.json --from-move -12 --gif ending.gif
    """
    gif = gif and check_destination(gif, [".gif"])
    _show(read_record(record), from_move, to_move, gif, delay)


def _show(game: Game, first: int, last: int | None, gif: Path | None, delay: float) -> None:
    """Show the moves from `first` to `last`, counted from 1. A negative `first` counts back from the end."""
    start = first - 1 if first > 0 else max(game.moves + first, 0)
    stop = game.moves if last is None else min(last, game.moves)
    if first == 0 or (game.moves and start >= stop):
        raise ValueError(f"no move is left to show; the game has moves 1 to {game.moves:,}")
    steps, console = _steps_until(game, start, stop), Console(highlight=False, soft_wrap=True)
    if gif and stop - start > MAX_GIF_MOVES:
        raise ValueError(f"a GIF holds at most {MAX_GIF_MOVES:,} moves; choose them with --from-move")
    if gif:
        _write_gif(list(_frames(steps, delay)), gif)
    elif console.is_terminal:
        with Live(console=console, auto_refresh=False, vertical_overflow="visible") as live:
            for step in steps:
                live.update(_draw_step(step), refresh=True)
                time.sleep(delay if step.move else 0)
    else:
        for step in steps:
            print(_draw_step(step).plain, end="\n\n")


def _steps_until(game: Game, start: int, stop: int) -> Iterator[Step]:
    for step in replay_steps(game, start):
        if step.moves == stop:
            yield step._replace(move=None, outcome=None)
            return
        yield step


def _draw_step(step: Step) -> Text:
    position, score, done, move, outcome = step
    if move is None or outcome is None:
        return Text("\n").join([Text(_ending(step)), draw_position(position, score)])
    caption = f"move {done + 1:,}: {describe_move(position, move)}: {describe_outcome(outcome)}"
    return Text("\n").join([Text(caption), draw_position(position, score, position.cells(move))])


def _ending(step: Step) -> str:
    state = "stopped" if step.position.legal_moves() else "game over"
    return f"{state} after {step.moves:,} move{'s' * (step.moves != 1)}"


class _Frame(NamedTuple):
    step: Step
    highlight: Highlight
    caption: str
    seconds: float


def _frames(steps: Iterable[Step], seconds: float) -> Iterator[_Frame]:
    """Yield a frame that lights up each move's cells, and another for any lines that it clears."""
    for step in steps:
        position, _, done, move, outcome = step
        if move is None or outcome is None:
            yield _Frame(step, (), _ending(step), _LAST_FRAME_SECONDS)
            return
        yield _Frame(step, position.cells(move), f"move {done + 1:,}", seconds)
        if outcome.lines:
            emptied = position.board & ~position.after(move)[0].board
            cleared = [(row, col) for row, col in np.argwhere(emptied).tolist()]
            caption = (
                f"move {done + 1:,}: {outcome.lines} line{'s' * (outcome.lines > 1)}, +{outcome.points:,}"
            )
            yield _Frame(step, [*position.cells(move), *cleared], caption, 0.6 * seconds)


def _write_gif(frames: list[_Frame], path: Path) -> None:
    from PIL import Image

    def draw(frame: _Frame) -> NDArray[np.uint8]:
        step, highlight, caption, _ = frame
        return draw_rgb(step.position, score=step.score, caption=caption, highlight=highlight)

    # With one palette for all frames, a frame stores only what has changed.
    samples = np.concatenate([draw(frame) for frame in (*frames[:: len(frames) // 6 + 1], frames[-1])])
    palette = Image.fromarray(samples).quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    images = (
        Image.fromarray(draw(frame)).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
    )
    durations = [max(20, round(1000 * frame.seconds)) for frame in frames]  # Browsers slow anything shorter.
    gif = io.BytesIO()
    next(images).save(gif, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    write_atomically(path, gif.getvalue())
