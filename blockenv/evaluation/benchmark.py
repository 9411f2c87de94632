"""`evaluate`: one game on each of a set of boards, judged against par."""

import bisect
import contextlib
import functools
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from blockenv import agents
from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.boards import PAR_BOARDS, choose_boards
from blockenv.evaluation.entrant import Entrant, enter
from blockenv.evaluation.errors import AgentError, Interrupted
from blockenv.evaluation.playing import MAX_MOVES, Playthrough, check_max_moves, play_games
from blockenv.evaluation.result import WORST_KEPT, GameResult, LastPosition, Result
from blockenv.evaluation.workers import check_jobs, run_tasks
from blockenv.game import Game
from blockenv.rules import Rules, RulesSource


def evaluate(
    agent: Any,
    game: RulesSource | None = None,
    boards: str | Iterable[int] = PAR_BOARDS,
    max_moves: int = MAX_MOVES,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    effort: str = "normal",
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> Result:
    """Play one game on each board. The result is the same for any `jobs` and any `executor`.

    Args:
        agent: a name as `--agent` takes it, an object with `act`, or a function from a `Position` to a
            `Move` or an action number.
        game: may be left out if the agent carries its rules.
        boards: numbers, or text such as "1-200" or "validation:500".
        max_moves: a game that gets this far is stopped, and is no death.
        jobs: how many cores to use. By default our agents and named ones get all, and your own object
            stays in the calling thread.
        executor: plays the games instead, and is left running.
        effort: for a hint that is given by name.
        seed: for `random` given by name, and for the global generators while your own agent plays.
        progress: is told how many games have finished, whenever more have.

    Raises:
        AgentError: the agent raised an exception. The error's `result` has the games before it.
        Interrupted: a `KeyboardInterrupt`, likewise with a `result`.
    """
    numbers = choose_boards(boards)
    max_moves = check_max_moves(max_moves)
    check_jobs(jobs)
    entrant = enter(agent, game, effort, seed)
    count = progress or (lambda _: None)
    return play_boards(
        entrant, numbers, max_moves, jobs, executor, seed, lambda tally: count(len(tally.games))
    )


def play_boards(
    entrant: Entrant,
    numbers: Sequence[int],
    max_moves: int,
    jobs: int | None,
    executor: Executor | None,
    seed: int,
    progress: Callable[["Tally"], object],
) -> Result:
    """As `evaluate`, with checked arguments. `progress` is given all that has been played so far."""
    rules = entrant.require_rules()
    size = _task_size(entrant, len(numbers))
    tasks = (
        functools.partial(_play_task, entrant, rules, numbers[start : start + size], max_moves, seed, start)
        for start in range(0, len(numbers), size)
    )
    total = Tally()
    try:
        entrant.warm_up(rules)
        agents.can_place_whole(Game(rules, numbers[0]).position)  # Compiled here, and not in every worker.
        with contextlib.closing(run_tasks(entrant, tasks, jobs, executor)) as tallies:
            for tally in tallies:
                total.merge(tally)
                if tally.stopped_by:
                    raise tally.stopped_by
                progress(total)
    except (AgentError, KeyboardInterrupt) as error:
        stop = error if isinstance(error, AgentError) else Interrupted()
        stop.result = total.result(entrant, max_moves, complete=False)
        raise stop from error.__cause__
    return total.result(entrant, max_moves, complete=True)


@dataclass
class Tally:
    """What is kept of the games that have ended."""

    games: list[GameResult] = field(default_factory=list)
    avoidable_deaths: int = 0
    lost: list[tuple[int, int, Game]] = field(default_factory=list)
    first_illegal: str | None = None
    stopped_by: BaseException | None = None

    def add(self, playthrough: Playthrough) -> None:
        """Count a game."""
        self.first_illegal = self.first_illegal or playthrough.illegal
        game = playthrough.game
        result = GameResult(game.board_number, game.score, game.moves, playthrough.end)
        # A tray that was dead as it was dealt left no choice.
        if result.end == "dead" and result.moves % 3:
            self.avoidable_deaths += agents.can_place_whole(playthrough.dealt)
        if result.end != "cap":
            bisect.insort(self.lost, (result.score, result.board_number, game))
            del self.lost[WORST_KEPT:]
        self.games.append(result)

    def merge(self, other: "Tally") -> None:
        """Count the games of a later task."""
        self.first_illegal = self.first_illegal or other.first_illegal
        self.games += other.games
        self.avoidable_deaths += other.avoidable_deaths
        self.lost = sorted(self.lost + other.lost)[:WORST_KEPT]

    def result(self, entrant: Entrant, max_moves: int, complete: bool) -> Result:
        """The figures for these games."""
        rules = entrant.require_rules()
        return Result(
            game=rules.name,
            agent=entrant.name,
            par=rules.par,
            max_moves=max_moves,
            games=tuple(self.games),
            avoidable_deaths=self.avoidable_deaths,
            first_illegal=self.first_illegal,
            worst=tuple(_last_position(game) for _, _, game in self.lost),
            complete=complete,
            rules_hash=rules.fingerprint,
            weights_hash=entrant.weights_hash,
            effort=entrant.effort,
        )


def _task_size(entrant: Entrant, board_count: int) -> int:
    """Boards in a task. It must not depend on the jobs: batches and random draws follow from it."""
    if isinstance(entrant.agent, BatchPolicy):
        return entrant.agent.batch_size
    return 1 if isinstance(entrant.agent, agents.HintAgent) else min(max(board_count // 50, 1), 100)


def _play_task(
    entrant: Entrant, rules: Rules, numbers: Sequence[int], max_moves: int, seed: int, task: int
) -> Tally:
    tally = Tally()
    try:
        with entrant.ready(rules, seed, task):
            for playthrough in play_games(entrant, (Game(rules, number) for number in numbers), max_moves):
                tally.add(playthrough)
    except (AgentError, KeyboardInterrupt) as error:
        tally.stopped_by = error
    order = {number: index for index, number in enumerate(numbers)}
    tally.games.sort(key=lambda game: order[game.board_number])
    return tally


def _last_position(game: Game) -> LastPosition:
    seen = game.position.to_dict()
    return LastPosition(game.board_number, game.score, tuple(seen["board"]), tuple(seen["tray"]))
