"""Making a player play: one game move by move, or many games in a batch."""

from collections.abc import Iterable, Iterator
from typing import Any

from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.errors import AgentError
from blockenv.evaluation.player import Player
from blockenv.evaluation.seeding import generators_restored
from blockenv.formats.checking import whole_number
from blockenv.game import Game
from blockenv.move import IllegalMoveError
from blockenv.position import Position

MAX_MOVES = 1000


class Run:
    """A game in an agent's hands.

    Attributes:
        illegal: what was wrong with the agent's last answer, if it was an illegal move. That ends the game.
        dealt: the position when the agent last saw a new tray.
    """

    __slots__ = ("dealt", "game", "illegal")
    dealt: Position

    def __init__(self, game: Game) -> None:
        self.game = game
        self.illegal = ""

    @property
    def end(self) -> str:
        """Why it stopped: "dead", "illegal" or "cap"."""
        return "illegal" if self.illegal else "dead" if self.game.over else "cap"

    @property
    def place(self) -> str:
        """The board and the move that is due, for an error message."""
        return f"board {self.game.board_number}, move {self.game.moves + 1}"

    def answer(self, move: Any) -> bool:
        """Play an agent's answer, and say whether the game goes on."""
        try:
            self.game.play(move)
        except IllegalMoveError as error:
            self.illegal = str(error)
            return False
        except ValueError as error:
            raise AgentError(f"the agent failed on {self.place}: {error}") from None
        return not self.game.over


def check_max_moves(max_moves: int) -> int:
    """A user's cap on the moves of a game."""
    return whole_number("the most moves in a game", max_moves, 1, 10**12)


def play_on(player: Player, game: Game, until: int) -> Run:
    """Play a game that is not over, until it ends or has had `until` moves."""
    run, act = Run(game), getattr(player.agent, "act", player.agent)
    for number in range(game.moves, until):
        position = game.position
        if not number % 3:
            run.dealt = position
        try:
            move = act(position)
        except (Exception, SystemExit) as error:
            raise AgentError.caused_by(error, run.place) from error
        if not run.answer(move):
            break
    return run


def play_game(player: Player, game: Game, max_moves: int, seed: int) -> Run:
    """Play one game outside any benchmark."""
    max_moves = check_max_moves(max_moves)
    with generators_restored():
        player.get_ready(game.rules, seed, task=0)
        return play_on(player, game, max_moves)


def play_games(player: Player, games: Iterable[Game], max_moves: int) -> Iterator[Run]:
    """Play new games, and give each as it ends."""
    if isinstance(player.agent, BatchPolicy):
        return _play_together(player.agent, [Run(game) for game in games], max_moves)
    return (play_on(player, game, max_moves) for game in games)


def _play_together(policy: BatchPolicy, runs: list[Run], max_moves: int) -> Iterator[Run]:
    for number in range(max_moves):
        if not runs:
            return
        positions = [run.game.position for run in runs]
        try:
            actions = policy.act_on_batch(positions)
        except (Exception, SystemExit) as error:
            raise AgentError.caused_by(error, _culprit(policy, runs)) from error
        going_on = []
        for run, position, action in zip(runs, positions, actions, strict=True):
            if not number % 3:
                run.dealt = position
            if run.answer(action):
                going_on.append(run)
            else:
                yield run
        runs = going_on
    yield from runs


def _culprit(policy: BatchPolicy, runs: list[Run]) -> str:
    """Where a batch failed: at the first game that also fails alone, if there is one."""
    for run in runs:
        try:
            policy.act(run.game.position)
        except (Exception, SystemExit):
            return run.place
    return f"{runs[0].place}, in a batch of {len(runs)} games"
