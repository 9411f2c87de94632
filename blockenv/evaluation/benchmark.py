"""`evaluate`: one game on each of a set of board numbers."""

import bisect
import collections
import contextlib
import functools
import hashlib
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from blockenv import agents
from blockenv.engine.dealing import FIRST_TRAINING_BOARD, FIRST_VALIDATION_BOARD
from blockenv.envs.settings import start_positions
from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.player import Player
from blockenv.evaluation.results import WORST_KEPT, GameResult, LastPosition, Result
from blockenv.evaluation.rollout import AgentError, Episode, Interrupted, play_games, run_tasks, sees_ahead
from blockenv.game import Game, check_board_number
from blockenv.parallel import check_jobs
from blockenv.position import Position
from blockenv.rules import RulesSource
from blockenv.validation import whole_number

PAR_BOARDS = range(1, 201)
VALIDATION_BOARDS = range(FIRST_VALIDATION_BOARD, FIRST_TRAINING_BOARD)
MAX_BOARDS = 10_000_000
MAX_MOVES = 1000

_NUMBER = r"\s*(\d{1,20})\s*"


def evaluate(
    agent: Any,
    game: RulesSource | None = None,
    boards: str | Iterable[int] = PAR_BOARDS,
    max_moves: int = MAX_MOVES,
    *,
    starts: Sequence[Any] | None = None,
    label: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    effort: str = "normal",
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> Result:
    """Play one game on each board number, and return a result that is the same for any `jobs` or `executor`.

    Args:
        agent: a name as `--agent` takes it, an object with `act`, or a function from a `Position` to a
            `Move` or an action number.
        game: may be left out if the agent carries its rules.
        boards: up to ten million board numbers, or text such as "1-200", "3,8,20-30" or "validation:500".
        max_moves: a game that gets this far is stopped, and is no death.
        starts: boards or positions for the games to start from, with a score of 0. Board number 1 gets the
            first, and so on round the list. The board number deals every tray that a start does not give.
        label: the result's name in reports, which pool the results with one label as runs of one method.
        jobs: how many cores to use. By default built-in agents and named ones get all, and your own object
            stays in the calling thread. With `jobs` above 1 it is pickled to other processes.
        executor: plays the games instead, and is left running. Threads share the global generators, so they
            play your own agent one at a time.
        effort: for a hint that is given by name.
        seed: for `random` given by name, and for the global generators while your own agent plays.
        progress: is called with the number of finished games, whenever that grows.

    Raises:
        AgentError: the agent failed. The error's `result` has the games before the first unfinished one.
            Later ones are left out, because short games finish first.
        Interrupted: a `KeyboardInterrupt`, likewise with a `result`.
    """
    numbers = choose_boards(boards)
    check_jobs(jobs)
    player = Player(agent, game, effort=effort, seed=seed, label=label)
    positions = () if starts is None else start_positions(player.require_rules(), starts)

    def report(tally: Tally) -> object:
        return progress and progress(len(tally.games))

    return play_boards(player, numbers, max_moves, jobs, executor, report, positions)


def play_boards(
    player: Player,
    numbers: Sequence[int],
    max_moves: int,
    jobs: int | None,
    executor: Executor | None,
    progress: Callable[["Tally"], object],
    starts: Sequence[Position] = (),
) -> Result:
    """Do what `evaluate` does, for a loaded player. `progress` is called with all that has been played."""
    max_moves = whole_number("the most moves in a game", max_moves, 1, 10**12)
    rules, size = player.require_rules(), _task_size(player.agent, len(numbers))

    def task(first: int) -> Callable[[], Tally]:
        own = {number: _start_of(number, starts) for number in numbers[first : first + size]}
        return functools.partial(_play_task, player, own, max_moves, first)

    tasks, total = map(task, range(0, len(numbers), size)), Tally(starts_hash=_starts_hash(starts))
    try:
        player.warm_up()
        agents.can_place_whole(Game(rules, numbers[0]).position)  # Compiled here, and not in every worker.
        with contextlib.closing(run_tasks(player, tasks, jobs, executor)) as tallies:
            for tally in tallies:
                total.merge(tally)
                if tally.stopped_by:
                    raise tally.stopped_by
                progress(total)
    except (AgentError, KeyboardInterrupt) as error:
        stop = error if isinstance(error, AgentError) else Interrupted()
        stop.result = total.result(player, max_moves, complete=False)
        raise stop from error.__cause__
    return total.result(player, max_moves, complete=True)


@dataclass
class Tally:
    """What is kept of the games that have ended.

    Attributes:
        worst: the score, board number and game of the lost games that scored least.
        last_pieces: for each piece's picture, in how many deaths it was left in the tray.
        stopped_by: the exception that cut a task short.
    """

    games: list[GameResult] = field(default_factory=list)
    avoidable_deaths: int = 0
    worst: list[tuple[int, int, Game]] = field(default_factory=list)
    last_pieces: collections.Counter[str] = field(default_factory=collections.Counter)
    starts_hash: str | None = None
    first_illegal: str | None = None
    stopped_by: BaseException | None = None

    def add(self, episode: Episode) -> None:
        """Count a game."""
        self.first_illegal = self.first_illegal or episode.illegal
        game = episode.game
        result = GameResult(game.board_number, game.score, game.moves, episode.end)
        if result.end == "dead":
            tray = game.position.tray
            for picture in {piece.picture for piece in tray if piece}:
                self.last_pieces[picture] += 1
            if episode.dealt and (not all(tray) or sees_ahead(game.rules)):  # Else a new tray fit nowhere.
                self.avoidable_deaths += agents.can_place_whole(episode.dealt)
        if result.end != "cap":
            bisect.insort(self.worst, (result.score, result.board_number, game))
            del self.worst[WORST_KEPT:]
        self.games.append(result)

    def merge(self, other: "Tally") -> None:
        """Count the games of a later task."""
        self.first_illegal = self.first_illegal or other.first_illegal
        self.games += other.games
        self.last_pieces.update(other.last_pieces)
        self.avoidable_deaths += other.avoidable_deaths
        self.worst = sorted(self.worst + other.worst)[:WORST_KEPT]

    def result(self, player: Player, max_moves: int, complete: bool) -> Result:
        """Return the result of these games."""
        rules = player.require_rules()
        return Result(
            game=rules.name,
            agent=player.name,
            label=player.label,
            par=rules.par,
            max_moves=max_moves,
            games=tuple(self.games),
            avoidable_deaths=self.avoidable_deaths,
            first_illegal=self.first_illegal,
            worst=tuple(_last_position(game) for _, _, game in self.worst),
            last_pieces={piece.picture: self.last_pieces[piece.picture] for piece in rules.pieces},
            piece_weights=dict(zip((piece.picture for piece in rules.pieces), rules.weights, strict=True)),
            complete=complete,
            rules_hash=rules.fingerprint,
            weights_hash=player.weights_hash,
            starts_hash=self.starts_hash,
            effort=player.effort,
        )


def _task_size(agent: Any, board_count: int) -> int:
    """Return the games in a task. Batches and random draws follow from it, so the jobs must not decide it."""
    if isinstance(agent, BatchPolicy):
        return agent.batch_size
    return 1 if isinstance(agent, agents.HintAgent) else min(max(board_count // 50, 1), 100)


def _play_task(player: Player, starts: dict[int, Position | None], max_moves: int, task: int) -> Tally:
    """Play a game on each board number in `starts`, from its position or else from the rules' own start."""
    tally, rules = Tally(), player.require_rules()
    games = (
        Game.from_position(start, number) if start else Game(rules, number)
        for number, start in starts.items()
    )
    try:
        with player.seeded(task):
            for episode in play_games(player.agent, games, max_moves):
                tally.add(episode)
    except (AgentError, KeyboardInterrupt) as error:
        tally.stopped_by = error
    order = {number: index for index, number in enumerate(starts)}
    tally.games.sort(key=lambda game: order[game.board_number])
    return tally


def _last_position(game: Game) -> LastPosition:
    seen = game.position.to_dict()
    return LastPosition(game.board_number, game.score, tuple(seen["board"]), tuple(seen["tray"]))


def _start_of(board_number: int, starts: Sequence[Position]) -> Position | None:
    return starts[(board_number - 1) % len(starts)] if starts else None


def _starts_hash(starts: Sequence[Position]) -> str | None:
    text = repr(
        [(each.bits, each.streak, each.grace, *map(str, each.tray + each.preview)) for each in starts]
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16] if starts else None


def validation_boards(count: int, skip: int = 0) -> range:
    """Return the first `count` validation board numbers, after leaving out `skip` of them."""
    skip = whole_number("the number of boards to skip", skip, 0, len(VALIDATION_BOARDS) - 1)
    count = whole_number("the number of validation boards", count, 1, len(VALIDATION_BOARDS) - skip)
    return VALIDATION_BOARDS[skip : skip + count]


def choose_boards(boards: str | Iterable[int]) -> Sequence[int]:
    """Return distinct, valid board numbers, from numbers or from text such as `1-200` or `validation:50`."""
    if isinstance(boards, str):
        boards = _parse_boards(boards)
    if not isinstance(boards, range):
        try:
            boards = [operator.index(number) for number in boards]
        except TypeError:
            raise ValueError("boards must be whole numbers, such as range(1, 201) or [7]") from None
        if len(set(boards)) < len(boards):
            raise ValueError("a board is named twice, and would count twice; name each board once")
    if not boards:
        raise ValueError("there are no boards to play; name at least one")
    for number in (boards[0], boards[-1]) if isinstance(boards, range) else boards:
        check_board_number(number)
    _check_count(len(boards))
    return boards


def _parse_boards(text: str) -> Sequence[int]:
    if found := re.fullmatch(rf"\s*validation:{_NUMBER}", text, re.IGNORECASE):
        return validation_boards(int(found[1]))
    spans = []
    for part in text.split(","):
        if not (found := re.fullmatch(rf"{_NUMBER}(?:[-–]{_NUMBER})?", part)):
            raise ValueError(f"cannot read boards {text!r:.60}; write 1-200, 7, 3,8,20-30 or validation:500")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise ValueError(f"boards {first}-{last} run backward; write {last}-{first}")
        spans.append(range(first, last + 1))
    if len(spans) == 1:
        return spans[0]
    _check_count(sum(span.stop - span.start for span in spans))
    return [number for span in spans for number in span]


def _check_count(count: int) -> None:
    if count > MAX_BOARDS:
        raise ValueError(f"{count:,} boards are too many for one run; the limit is {MAX_BOARDS:,}")
