"""The kernels behind `step` and `reset`: one call plays, restarts and observes."""

from typing import Any

from blockenv.compiler.decorators import kernel
from blockenv.engine.records import Records
from blockenv.envs.episode_kernels import play, start_next
from blockenv.envs.observing import write_mask, write_observation
from blockenv.envs.sharing import Tally, claim, clock_in, clock_out, hand_in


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


@kernel
def step_many(
    member: int,
    tally: Tally,
    bell: Tally,
    table: Records,
    episodes: Records,
    actions: Any,
    max_steps: int,
    crowding: int,
    layout: int,
    finals: Records,
    board: Any,
    tray: Any,
    streak: Any,
    mask: Any,
    rewards: Any,
    terminated: Any,
    truncated: Any,
    score: Any,
    lines: Any,
    board_number: Any,
    illegal: Any,
) -> bool:
    """One member's part in stepping a batch.

    If `finals` has room, a game that ends is kept there and the next starts at once; the observation and
    mask are then the new game's, and all else the old one's. If not, it restarts in place of its next step.
    """
    rules, rings = table[0], clock_in(bell, member)
    while True:
        start, stop = claim(tally, member, len(episodes))
        if start == stop:
            return clock_out(tally, bell, member, rings, len(episodes))
        for index in range(start, stop):
            episode = episodes[index]
            game = episode.game
            points, cleared, late, refused = 0, 0, False, False
            if episode.ended:
                start_next(rules, episode, crowding)
            else:
                late = game.moves + 1 >= max_steps
                points, cleared = play(rules, game, actions[index])
                refused = points == 0
            game.over = not write_mask(rules, game, index, mask)
            episode.ended = game.over | late
            rewards[index], lines[index], illegal[index] = points, cleared, refused
            terminated[index], truncated[index] = game.over, late
            score[index], board_number[index] = game.score, game.board_number
            if len(finals) and episode.ended:
                finals[index] = episode
                start_next(rules, episode, crowding)
                write_mask(rules, game, index, mask)
            write_observation(rules, game, layout, index, board, tray, streak)
        hand_in(tally, stop - start)
