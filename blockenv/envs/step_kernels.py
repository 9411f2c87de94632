"""The kernels behind a single environment's `step` and `reset`: one call plays and observes."""

from typing import Any

from blockenv.compiler.jit import kernel
from blockenv.engine.records import Records
from blockenv.envs.episode_kernels import play, start_next
from blockenv.envs.observing import write_mask, write_observation


@kernel
def reset_one(
    table: Records,
    episodes: Records,
    crowding: int,
    layout: int,
    board: Any,
    tray: Any,
    streak: Any,
    mask: Any,
) -> Any:
    """Start a single environment's next game, and give its board number."""
    rules, game = table[0], episodes[0].game
    start_next(rules, episodes[0], crowding)
    write_observation(rules, game, layout, 0, board, tray, streak)
    write_mask(rules, game, 0, mask)
    return game.board_number


@kernel
def step_one(
    table: Records, episodes: Records, action: int, layout: int, board: Any, tray: Any, streak: Any, mask: Any
) -> tuple[int, int, bool]:
    """Step a single environment. Gives the points, the lines and whether the game is over."""
    rules, game = table[0], episodes[0].game
    points, lines = play(rules, game, action)
    write_observation(rules, game, layout, 0, board, tray, streak)
    game.over = not write_mask(rules, game, 0, mask)
    return points, lines, game.over
