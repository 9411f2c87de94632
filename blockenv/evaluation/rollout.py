"""Rollouts: playing a player's games, one by one or in a batch, in this thread or on workers."""

import collections
import contextlib
import functools
import itertools
import math
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from blockenv import parallel
from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.player import Player
from blockenv.game import Game
from blockenv.move import IllegalMoveError
from blockenv.position import Position
from blockenv.rules import Rules

T = TypeVar("T")

_POOL_START_SECONDS = 1.5  # Work that takes less than this is done without starting processes.
_TASKS_PER_WORKER = 6


class AgentError(RuntimeError):
    """The agent raised an exception or returned something that is no move, or its process died.

    Attributes:
        result: what was finished before: a `Result`, or from `measure_survival` a `Survival`.
    """

    result: Any = None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a measurement.

    Attributes:
        result: as on `AgentError`.
    """

    result: Any = None


class Episode:
    """A game that an agent is playing.

    Attributes:
        dealt: the latest position with a full tray, or else the first; None before any move.
        illegal: where the agent made an illegal move, and why it was illegal. Such a move ends the game.
    """

    __slots__ = ("dealt", "game", "illegal")

    def __init__(self, game: Game) -> None:
        self.game = game
        self.dealt: Position | None = None
        self.illegal: str | None = None

    @property
    def end(self) -> str:
        """Why it stopped: "dead", "illegal" or "cap"."""
        return "illegal" if self.illegal else "dead" if self.game.over else "cap"

    @property
    def place(self) -> str:
        """The board number and the next move's number, for a message."""
        return f"board {self.game.board_number}, move {self.game.moves + 1}"

    def reject(self, error: ValueError) -> None:
        """Record that `Game.play` refused an illegal move. Raise if what it refused was no move at all."""
        if not isinstance(error, IllegalMoveError):
            raise AgentError(f"the agent failed on {self.place}: {error}") from None
        self.illegal = f"{self.place}: {error}"


def sees_ahead(rules: Rules) -> bool:
    """Return whether the tray is refilled after each move, and a piece besides the one played is in view.

    A death is then avoidable if all the pieces in view before the last move could have been placed.
    """
    return rules.refill == "move" and rules.tray_size + rules.preview > 1


def play_game(agent: Any, game: Game, max_moves: int) -> Episode:
    """Play a game until it ends or has had `max_moves` moves. A level may be lost before its first move."""
    episode, act = Episode(game), getattr(agent, "act", agent)
    for _ in range(game.moves, max_moves):
        if game.over:
            break
        position = game.position
        if all(position.tray) or not episode.dealt:
            episode.dealt = position
        try:
            move = act(position)
        except (Exception, SystemExit) as error:
            raise _agent_error(episode.place, error) from error
        try:
            game.play(move)
        except ValueError as error:
            episode.reject(error)
            break
    return episode


def play_games(agent: Any, games: Iterable[Game], max_moves: int) -> Iterator[Episode]:
    """Play new games, and yield each as it ends."""
    if isinstance(agent, BatchPolicy):
        return _play_batch(agent, [Episode(game) for game in games], max_moves)
    return (play_game(agent, game, max_moves) for game in games)


def _play_batch(policy: BatchPolicy, episodes: list[Episode], max_moves: int) -> Iterator[Episode]:
    yield from (episode for episode in episodes if episode.game.over)
    episodes = [episode for episode in episodes if not episode.game.over]
    for _ in range(max_moves):
        if not episodes:
            return
        positions = [episode.game.position for episode in episodes]
        try:
            actions = policy.act_on_batch(positions)
        except (Exception, SystemExit) as error:
            raise _agent_error(_failing_place(policy, episodes), error) from error
        running = []
        for episode, position, action in zip(episodes, positions, actions, strict=True):
            if all(position.tray) or not episode.dealt:
                episode.dealt = position
            try:
                episode.game.play(action)
            except ValueError as error:
                episode.reject(error)
            if episode.illegal or episode.game.over:
                yield episode
            else:
                running.append(episode)
        episodes = running
    yield from episodes


def _failing_place(policy: BatchPolicy, episodes: list[Episode]) -> str:
    """Return where a batch failed: at the first game that also fails alone, if there is one."""
    for episode in episodes:
        try:
            policy.act(episode.game.position)
        except (Exception, SystemExit):
            return episode.place
    return f"{episodes[0].place}, in a batch of {len(episodes)} games"


def _agent_error(place: str, error: BaseException) -> AgentError:
    return AgentError(f"the agent failed on {place}: {parallel.describe_exception(error)}")


def run_tasks(
    player: Player,
    tasks: Iterator[Callable[[], T]],
    jobs: int | None,
    executor: Executor | None,
    max_pending: int = sys.maxsize,
) -> Generator[T, None, None]:
    """Yield each task's result, in the tasks' order. Close the generator to stop the workers.

    Task `n` is not taken from `tasks` before the caller has dealt with result `n - max_pending`.
    """
    pending: collections.deque[Future[T]] = collections.deque()
    with contextlib.ExitStack() as stack:
        stack.callback(lambda: [future.cancel() for future in pending])
        if executor is None:
            deadline = time.monotonic() + _seconds_before_pool(player, jobs)
            while (task := next(tasks, None)) and time.monotonic() < deadline:
                yield task()
            if not task:
                return
            tasks = itertools.chain([task], tasks)
            executor = stack.enter_context(parallel.process_pool(jobs or parallel.core_count()))
        if not isinstance(executor, ThreadPoolExecutor):
            _ = player.pickled_agent  # If this fails, it is the caller's mistake and not a worker's.
        executor = parallel.replace_dask_executor(executor)
        if isinstance(executor, parallel.DaskExecutor) and not player.builtin:
            # Dask's own thread draws from `random` at any moment, which would undo `Player.seeded`.
            tasks = (functools.partial(parallel.run_in_child, task) for task in tasks)
        try:
            window = min(max_pending, _TASKS_PER_WORKER * parallel.worker_count(executor))
            pending.extend(map(executor.submit, itertools.islice(tasks, window)))
            while pending:
                yield pending.popleft().result()
                pending.extend(map(executor.submit, itertools.islice(tasks, 1)))
        except AgentError:
            raise
        except CancelledError as error:
            raise AgentError(
                "the work was cancelled: the cluster was lost, or the executor shut down"
            ) from error
        except BrokenExecutor as error:
            raise AgentError("a worker process died: the agent crashed it, or memory ran out") from error
        except Exception as error:
            raise AgentError(f"a worker failed: {parallel.describe_exception(error)}") from error


def _seconds_before_pool(player: Player, jobs: int | None) -> float:
    """Return how long to work in the calling thread before starting processes."""
    if jobs is not None:
        return math.inf if jobs == 1 else 0
    return _POOL_START_SECONDS if player.portable and parallel.core_count() > 1 else math.inf
