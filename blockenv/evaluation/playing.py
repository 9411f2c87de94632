"""Playing an entrant's games: one move by move, or many in a batch."""

from collections.abc import Iterable, Iterator
from typing import Any

from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.entrant import Entrant
from blockenv.evaluation.errors import AgentError
from blockenv.game import Game
from blockenv.move import IllegalMoveError
from blockenv.validation import whole_number

MAX_MOVES = 1000


class Playthrough:
    """A game in an agent's hands.

    Attributes:
        illegal: the place and the fault of the agent's last answer, if that was illegal. It ends the game.
        dealt: the position when the agent last saw a new tray.
    """

    __slots__ = ("dealt", "game", "illegal")

    def __init__(self, game: Game) -> None:
        self.game = game
        self.dealt = game.position
        self.illegal: str | None = None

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
            self.illegal = f"{self.place}: {error}"
            return False
        except ValueError as error:
            raise AgentError(f"the agent failed on {self.place}: {error}") from None
        return not self.game.over


def check_max_moves(max_moves: int) -> int:
    """A user's cap on the moves of a game."""
    return whole_number("the most moves in a game", max_moves, 1, 10**12)


def play_on(entrant: Entrant, game: Game, until: int) -> Playthrough:
    """Play a game until it ends or has had `until` moves. A level may be lost before its first move."""
    playthrough, act = Playthrough(game), getattr(entrant.agent, "act", entrant.agent)
    for number in () if game.over else range(game.moves, until):
        position = game.position
        if not number % 3:
            playthrough.dealt = position
        try:
            move = act(position)
        except (Exception, SystemExit) as error:
            raise AgentError.caused_by(error, playthrough.place) from error
        if not playthrough.answer(move):
            break
    return playthrough


def play_game(entrant: Entrant, game: Game, max_moves: int, seed: int) -> Playthrough:
    """Play one game outside any benchmark."""
    max_moves = check_max_moves(max_moves)
    with entrant.ready(game.rules, seed, task=0):
        return play_on(entrant, game, max_moves)


def play_games(entrant: Entrant, games: Iterable[Game], max_moves: int) -> Iterator[Playthrough]:
    """Play new games, and give each as it ends."""
    if isinstance(entrant.agent, BatchPolicy):
        return _play_together(entrant.agent, [Playthrough(game) for game in games], max_moves)
    return (play_on(entrant, game, max_moves) for game in games)


def _play_together(
    policy: BatchPolicy, playthroughs: list[Playthrough], max_moves: int
) -> Iterator[Playthrough]:
    yield from (playthrough for playthrough in playthroughs if playthrough.game.over)
    playthroughs = [playthrough for playthrough in playthroughs if not playthrough.game.over]
    for number in range(max_moves):
        if not playthroughs:
            return
        positions = [playthrough.game.position for playthrough in playthroughs]
        try:
            actions = policy.act_on_batch(positions)
        except (Exception, SystemExit) as error:
            raise AgentError.caused_by(error, _culprit(policy, playthroughs)) from error
        going_on = []
        for playthrough, position, action in zip(playthroughs, positions, actions, strict=True):
            if not number % 3:
                playthrough.dealt = position
            if playthrough.answer(action):
                going_on.append(playthrough)
            else:
                yield playthrough
        playthroughs = going_on
    yield from playthroughs


def _culprit(policy: BatchPolicy, playthroughs: list[Playthrough]) -> str:
    """Where a batch failed: at the first game that also fails alone, if there is one."""
    for playthrough in playthroughs:
        try:
            policy.act(playthrough.game.position)
        except (Exception, SystemExit):
            return playthrough.place
    return f"{playthroughs[0].place}, in a batch of {len(playthroughs)} games"
