"""`measure_survival`: moves per death, from games with no cap.

The moves are dealt out in slices of equal length to a fixed number of seats, in turn. A seat goes on with
its game from one slice to the next, and starts another when that one ends. Slices are counted in the order
in which they were dealt, so the count never depends on the jobs. And since games still going count too,
stopping after any slice favours neither short games nor long ones.
"""

import collections
import contextlib
import copy
import dataclasses
import functools
import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

from blockenv import __version__
from blockenv.evaluation import statistics
from blockenv.evaluation.boards import VALIDATION_BOARDS
from blockenv.evaluation.entrant import Entrant, enter
from blockenv.evaluation.errors import AgentError, Interrupted
from blockenv.evaluation.playing import play_on
from blockenv.evaluation.statistics import Estimate
from blockenv.evaluation.workers import check_jobs, run_tasks
from blockenv.game import Game
from blockenv.rules import RulesSource
from blockenv.validation import whole_number

SEATS = 64
SLICE = 1000


@dataclass(frozen=True, kw_only=True)
class Survival:
    """What a measurement has counted.

    Attributes:
        first_board, last_board: no game was played on a board outside these.
        illegal: games that an illegal move ended. They are not deaths.
        first_illegal: where the first of those moves was made, and what was wrong with it.
        cpu_seconds: spent by the threads that played, without compiling or loading.
        stopped_by: "moves", "deaths", "minutes", "interruption" or "error"; None while it goes on.
    """

    game: str
    agent: str
    first_board: int
    last_board: int
    moves: int = 0
    deaths: int = 0
    illegal: int = 0
    first_illegal: str | None = None
    points: int = 0
    cpu_seconds: float = dataclasses.field(default=0.0, compare=False)
    stopped_by: str | None = None
    effort: str | None = None
    version: str = __version__
    rules_hash: str
    weights_hash: str | None = None

    @property
    def moves_per_death(self) -> Estimate:
        """All moves over all deaths. With no death only its `low` is finite."""
        return statistics.moves_per_death(self.moves, self.deaths)

    @property
    def points_per_move(self) -> float:
        """All points over all moves."""
        return self.points / max(self.moves, 1)

    @property
    def seconds_per_tray(self) -> float:
        """The CPU time of three moves."""
        return 3 * self.cpu_seconds / max(self.moves, 1)

    def to_dict(self) -> dict[str, Any]:
        """The measurement as JSON."""
        return dataclasses.asdict(self) | {
            "moves_per_death": self.moves_per_death.to_dict(),
            "points_per_move": self.points_per_move,
            "seconds_per_tray": self.seconds_per_tray,
        }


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

    Games start on the validation boards from `first_board` up. `progress` is given the count after each
    slice. The other arguments, and the errors with their `result`, are those of `evaluate`.
    """
    _check(moves, first_board, deaths, minutes)
    check_jobs(jobs)
    entrant = enter(agent, game, effort, seed)
    rules = entrant.require_rules()
    count = Survival(
        game=rules.name,
        agent=entrant.name,
        first_board=first_board,
        last_board=first_board,
        effort=entrant.effort,
        rules_hash=rules.fingerprint,
        weights_hash=entrant.weights_hash,
    )
    try:
        entrant.warm_up(rules)
        deadline = time.monotonic() + 60 * (minutes or math.inf)
        seats = collections.deque(Game(rules, first_board + seat) for seat in range(SEATS))
        tasks = (
            functools.partial(_play_slice, entrant, seats.popleft(), min(SLICE, moves - start), seed, start)
            for start in range(0, moves, SLICE)
        )
        with contextlib.closing(run_tasks(entrant, tasks, jobs, executor, most_at_once=SEATS)) as slices:
            for played in slices:
                seats.append(played.game)
                count = _add(count, played)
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


class _Slice(NamedTuple):
    game: Game
    first_illegal: str | None
    moves: int
    deaths: int
    illegal: int
    points: int
    cpu_seconds: float


def _play_slice(entrant: Entrant, game: Game, length: int, seed: int, task: int) -> _Slice:
    with entrant.ready(game.rules, seed, task):
        return _play_moves(entrant, copy.copy(game), length)  # A cluster may run a task twice.


def _play_moves(entrant: Entrant, game: Game, length: int) -> _Slice:
    moves = deaths = illegal = points = 0
    first_illegal = None
    started = time.thread_time()
    # An illegal move uses up a turn, or an agent that knew no other would never finish.
    while moves + illegal < length:
        before, score = game.moves, game.score
        playthrough = play_on(entrant, game, before + length - moves - illegal)
        moves += game.moves - before
        points += game.score - score
        deaths += game.over
        illegal += bool(playthrough.illegal)
        first_illegal = first_illegal or playthrough.illegal
        if playthrough.end != "cap":
            game = Game(game.rules, game.board_number + SEATS)
    return _Slice(game, first_illegal, moves, deaths, illegal, points, time.thread_time() - started)


def _add(count: Survival, played: _Slice) -> Survival:
    sums = {key: getattr(count, key) + getattr(played, key) for key in _Slice._fields[2:]}
    sums["first_illegal"] = count.first_illegal or played.first_illegal
    return dataclasses.replace(count, last_board=max(count.last_board, played.game.board_number), **sums)


def _check(moves: int, first_board: int, deaths: int | None, minutes: float | None) -> None:
    whole_number("the number of moves", moves, 1, 10**12)
    whole_number("the first validation board", first_board, VALIDATION_BOARDS[0], VALIDATION_BOARDS[-1])
    if deaths is not None:
        whole_number("the number of deaths", deaths, 1, 10**12)
    if minutes is not None and not minutes > 0:
        raise ValueError(f"the number of minutes must be above 0, not {minutes!r}")
