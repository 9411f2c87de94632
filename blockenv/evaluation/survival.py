"""`measure_survival`: moves per death, from games with no cap.

A fixed number of games are open at once, and take turns to play a chunk of moves. A game that ends is
replaced. Chunks are counted in the order in which they were handed out, so the count does not depend on the
jobs. Unfinished games count too, so stopping after any chunk favours neither short games nor long ones.
"""

import collections
import contextlib
import copy
import dataclasses
import functools
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

from blockenv import __version__
from blockenv.evaluation import statistics
from blockenv.evaluation.benchmark import VALIDATION_BOARDS
from blockenv.evaluation.player import Player
from blockenv.evaluation.results import display_name
from blockenv.evaluation.rollout import AgentError, Interrupted, play_game, run_tasks
from blockenv.evaluation.statistics import Estimate
from blockenv.game import Game
from blockenv.parallel import check_jobs
from blockenv.rules import RulesSource
from blockenv.validation import whole_number

OPEN_GAMES = 64
CHUNK_MOVES = 1000


@dataclass(frozen=True, kw_only=True)
class Survival:
    """What `measure_survival` has counted. A survival report has the same names as keys.

    Attributes:
        first_board, last_board: no game was played on a board number outside these.
        illegal: games that an illegal move ended. They are not deaths.
        first_illegal: where the first of those moves was made, and what was wrong with it.
        cpu_seconds: spent by the threads that played, without compiling or loading.
        seconds_per_tray: the CPU time of one tray's moves.
        stopped_by: "moves", "deaths", "minutes", "interruption" or "error"; None while it goes on.
    """

    game: str
    agent: str
    label: str | None = None
    first_board: int
    last_board: int
    moves: int = 0
    deaths: int = 0
    illegal: int = 0
    first_illegal: str | None = None
    points: int = 0
    cpu_seconds: float = dataclasses.field(default=0.0, compare=False)
    seconds_per_tray: float = dataclasses.field(default=0.0, compare=False)
    stopped_by: str | None = None
    effort: str | None = None
    version: str = __version__
    rules_hash: str
    weights_hash: str | None = None

    @property
    def name(self) -> str:
        """The agent's name as tables show it."""
        return display_name(self.agent, self.effort, self.label)

    @property
    def is_empty(self) -> bool:
        """Whether nothing was counted. A game may end without a move."""
        return not (self.moves or self.illegal or self.deaths)

    @property
    def moves_per_death(self) -> Estimate:
        """All moves over all deaths. With no death only its `low` is finite."""
        return statistics.moves_per_death(self.moves, self.deaths)

    @property
    def points_per_move(self) -> float:
        """All points over all moves."""
        return self.points / max(self.moves, 1)

    @property
    def task(self) -> tuple[str, str]:
        """The rules and their name. Counts that share them go in one table."""
        return self.rules_hash, self.game

    def to_dict(self) -> dict[str, Any]:
        """Return the count as a survival report holds it."""
        return dataclasses.asdict(self) | {
            "moves_per_death": self.moves_per_death.to_dict(),
            "points_per_move": self.points_per_move,
        }


def pool_counts(counts: Sequence[Survival]) -> list[list[Survival]]:
    """Return one game's counts in a group for each label. A count with no label is alone."""
    groups: dict[object, list[Survival]] = {}
    for index, count in enumerate(counts):
        groups.setdefault(count.label or index, []).append(count)
    return list(groups.values())


def measure_survival(
    agent: Any,
    game: RulesSource | None = None,
    moves: int = 1_000_000,
    *,
    first_board: int = VALIDATION_BOARDS.start,
    deaths: int | None = None,
    minutes: float | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    effort: str = "normal",
    seed: int = 0,
    progress: Callable[[Survival], object] | None = None,
) -> Survival:
    """Play `moves` moves in long games, or stop sooner after so many `deaths` or `minutes`.

    Games start on the validation boards from `first_board` up. A `BatchPolicy` gets one game at a time.
    `progress` is called with the count after every 1,000 moves. The other arguments, and the errors with
    their `result`, are those of `evaluate`.
    """
    whole_number("the number of moves", moves, 1, 10**12)
    whole_number("the first validation board", first_board, VALIDATION_BOARDS[0], VALIDATION_BOARDS[-1])
    if deaths is not None:
        whole_number("the number of deaths", deaths, 1, 10**12)
    if minutes is not None and not minutes > 0:
        raise ValueError(f"the number of minutes must be above 0, not {minutes!r}")
    check_jobs(jobs)
    player = agent if isinstance(agent, Player) else Player(agent, game, effort=effort, seed=seed)
    rules = player.require_rules()
    count = Survival(
        game=rules.name,
        agent=player.name,
        label=player.label,
        first_board=first_board,
        last_board=first_board,
        effort=player.effort,
        rules_hash=rules.fingerprint,
        weights_hash=player.weights_hash,
    )
    try:
        player.warm_up()
        deadline = time.monotonic() + 60 * (minutes or math.inf)
        games = collections.deque(Game(rules, first_board + index) for index in range(OPEN_GAMES))
        tasks = (
            functools.partial(_play_chunk, player, games.popleft(), min(CHUNK_MOVES, moves - start), start)
            for start in range(0, moves, CHUNK_MOVES)
        )
        with contextlib.closing(run_tasks(player, tasks, jobs, executor, max_pending=OPEN_GAMES)) as chunks:
            for chunk in chunks:
                games.append(chunk.game)
                count = _add(count, chunk)
                if progress:
                    progress(count)
                if count.deaths >= (deaths or math.inf):
                    return dataclasses.replace(count, stopped_by="deaths")
                if time.monotonic() >= deadline:
                    return dataclasses.replace(count, stopped_by="minutes")
    except (AgentError, KeyboardInterrupt) as error:
        stop = error if isinstance(error, AgentError) else Interrupted()
        stop.result = dataclasses.replace(count, stopped_by="error" if stop is error else "interruption")
        raise stop from error.__cause__
    return dataclasses.replace(count, stopped_by="moves")


class _Chunk(NamedTuple):
    """The game to go on with, and what a chunk of moves adds to the count."""

    game: Game
    first_illegal: str | None
    sums: dict[str, float]


def _play_chunk(player: Player, game: Game, length: int, task: int) -> _Chunk:
    game = copy.copy(game)  # A cluster may run a task twice.
    moves = deaths = illegal = points = 0
    first_illegal = None
    with player.seeded(task):
        started = time.thread_time()
        # An illegal move uses up a turn, or an agent that made no other kind would never finish.
        while moves + illegal < length:
            moves_before, score_before = game.moves, game.score
            episode = play_game(player.agent, game, moves_before + length - moves - illegal)
            moves += game.moves - moves_before
            points += game.score - score_before
            deaths += game.over
            illegal += bool(episode.illegal)
            first_illegal = first_illegal or episode.illegal
            if episode.end != "cap":
                game = Game(game.rules, game.board_number + OPEN_GAMES)
        seconds = time.thread_time() - started
    sums = {"moves": moves, "deaths": deaths, "illegal": illegal, "points": points, "cpu_seconds": seconds}
    return _Chunk(game, first_illegal, sums)


def _add(count: Survival, chunk: _Chunk) -> Survival:
    sums = {key: getattr(count, key) + value for key, value in chunk.sums.items()}
    return dataclasses.replace(
        count,
        last_board=max(count.last_board, chunk.game.board_number),
        first_illegal=count.first_illegal or chunk.first_illegal,
        seconds_per_tray=chunk.game.rules.tray_size * sums["cpu_seconds"] / max(sums["moves"], 1),
        **sums,
    )
