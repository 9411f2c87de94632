"""A game as a series of scenes, which the terminal shows and a GIF holds."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from blockenv.evaluation.record import retrace
from blockenv.files import write_atomically
from blockenv.game import Game
from blockenv.move import Move, Outcome
from blockenv.pictures import Cell, draw_rgb
from blockenv.position import Position

LONGEST_GIF = 1000
_GIF_COLOURS = 96
_LAST_SCENE_SECONDS = 2.0


class Scene(NamedTuple):
    """A position with the move that follows, or with none at the end."""

    position: Position
    score: int
    moves: int
    move: Move | None = None
    outcome: Outcome | None = None

    @property
    def covered(self) -> tuple[Cell, ...]:
        """The cells that the move fills."""
        return () if self.move is None else self.position.cells(self.move)

    @property
    def cleared(self) -> list[Cell]:
        """The cells that the move clears."""
        if self.move is None:
            return []
        full = self.position.board
        full[tuple(zip(*self.covered, strict=True))] = True
        rows, cols = (full & ~self.position.after(self.move)[0].board).nonzero()
        return list(zip(rows.tolist(), cols.tolist(), strict=True))

    @property
    def ending(self) -> str:
        """A few words for the last scene."""
        state = "stopped" if self.position.legal_moves() else "game over"
        return f"{state} after {self.moves:,} move{'s' * (self.moves != 1)}"


def choose_moves(game: Game, first: int, last: int | None) -> range:
    """The moves from `first` to `last`, counted from 1. A negative `first` counts back from the end."""
    start = first - 1 if first > 0 else max(game.moves + first, 0)
    stop = game.moves if last is None else min(last, game.moves)
    if first == 0 or (game.moves and start >= stop):
        raise ValueError(f"no move is left to show; the game has moves 1 to {game.moves:,}")
    return range(start, stop)


def scenes(game: Game, moves: range) -> Iterator[Scene]:
    """A scene for each of these moves, and one for what they leave."""
    actions = game.actions
    for then in retrace(game, moves.start):
        if then.moves not in moves:
            yield Scene(then.position, then.score, then.moves)
            return
        move = Move.from_action(actions[then.moves], game.rules.size)
        yield Scene(then.position, then.score, then.moves, move, then.position.after(move)[1])


def write_gif(game: Game, moves: range, path: str | os.PathLike[str], seconds: float) -> None:
    """Save these moves as a GIF that loops, showing each for so many seconds."""
    from PIL import Image

    if len(moves) > LONGEST_GIF:
        raise ValueError(f"a GIF holds at most {LONGEST_GIF:,} moves; choose them with --from-move")
    shots = list(_shots(scenes(game, moves), seconds))

    def draw(shot: _Shot) -> Image.Image:
        scene, highlight, caption, _ = shot
        return Image.fromarray(
            draw_rgb(scene.position, score=scene.score, caption=caption, highlight=highlight)
        )

    # With one palette for all frames, a frame stores only what has changed.
    samples = [draw(shot) for shot in (*shots[:: len(shots) // 6 + 1], shots[-1])]
    strip = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for top, sample in zip(itertools.count(0, samples[0].height), samples):
        strip.paste(sample, (0, top))
    palette = strip.quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    frames = (draw(shot).quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    durations = [max(20, round(1000 * shot.seconds)) for shot in shots]  # Browsers slow anything shorter.
    gif = io.BytesIO()
    next(frames).save(gif, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    write_atomically(path, gif.getvalue())


class _Shot(NamedTuple):
    scene: Scene
    highlight: Iterable[Cell]
    caption: str
    seconds: float


def _shots(scenes: Iterable[Scene], seconds: float) -> Iterator[_Shot]:
    """Each move lights up its piece's place, and then any lines that it clears."""
    for scene in scenes:
        if scene.outcome is None:
            yield _Shot(scene, (), scene.ending, _LAST_SCENE_SECONDS)
            return
        number, (points, lines, *_) = f"move {scene.moves + 1:,}", scene.outcome
        yield _Shot(scene, scene.covered, number, seconds)
        if lines:
            caption = f"{number}: {lines} line{'s' * (lines > 1)}, +{points:,}"
            yield _Shot(scene, [*scene.covered, *scene.cleared], caption, 0.6 * seconds)
