"""`Entrant`: an agent of any kind, named, tied to its rules and able to travel to another process."""

import contextlib
import functools
import os
import pickle
import threading
import uuid
from pathlib import Path
from typing import Any

from blockenv import agents
from blockenv.evaluation.seeding import own_draws
from blockenv.evaluation.user_agents import is_users, load_users
from blockenv.game import Game
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import whole_number

_latest_arrival = threading.local()


class Entrant:
    """Wraps a name as `--agent` takes it, an object with `act`, or a function of a `Position`.

    Attributes:
        rules: those of `game`, or else the agent's own; None if neither says.
        ours: whether it is one of the package's agents. They have no memory and draw no numbers.
        portable: whether worker processes may play it without the caller asking for that.
    """

    def __init__(
        self, agent: Any, game: RulesSource | None = None, *, effort: str = "normal", seed: int = 0
    ) -> None:
        whole_number("the seed", seed, 0, 2**64 - 1)
        rules = None if game is None else load_rules(game)
        name = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
        self._load_again = None
        if name is not None and is_users(name):
            self._load_again = functools.partial(load_users, name, rules, Path.cwd())
            agent = self._load_again()
        elif name is not None:
            agent = agents.load(name, rules, effort=effort, seed=seed)
        self.name = name or str(getattr(agent, "name", getattr(agent, "__name__", type(agent).__name__)))
        if not callable(getattr(agent, "act", agent)):
            raise ValueError(f"agent {self.name} is neither a function nor an object with an `act` method")
        self.agent = agent
        self.rules = _agree(rules, getattr(agent, "rules", None), self.name)
        self.ours = type(agent).__module__.startswith(agents.__name__)
        self.portable = self.ours or name is not None
        self.effort: str | None = getattr(agent, "effort", None) if self.ours else None
        digest = getattr(getattr(agent, "checkpoint", None) or agent, "digest", None)
        self.weights_hash = digest if isinstance(digest, str) else None
        self._warm = False
        self._token = uuid.uuid4().hex

    @functools.cached_property
    def agent(self) -> Any:
        """The agent itself. In a worker it is unpacked once, however many tasks bring it."""
        if getattr(_latest_arrival, "token", None) != self._token:
            agent = self._load_again() if self._load_again else pickle.loads(self._packed)
            _latest_arrival.agent, _latest_arrival.token = agent, self._token
        return _latest_arrival.agent

    def at(self, rules: Rules) -> "Entrant":
        """The same loaded agent, for these rules."""
        other = object.__new__(Entrant)
        vars(other).update(vars(self), rules=_agree(rules, self.rules, self.name))
        return other

    def require_rules(self) -> Rules:
        """The rules that it is to play."""
        if self.rules is None:
            raise ValueError(f"agent {self.name} does not say which game it plays; name one, such as fit")
        return self.rules

    def warm_up(self, rules: Rules) -> None:
        """Compile our agent's code, or read it from the cache, so that neither is timed or done twice."""
        if self.ours and not self._warm:
            game = Game(rules, board_number=1)
            game.play(self.agent.act(game.position))
            self._warm = True

    def ready(self, rules: Rules, seed: int, task: int) -> contextlib.AbstractContextManager[None]:
        """The context in which to play a task, wherever it runs."""
        self.warm_up(rules)
        return contextlib.nullcontext() if self.ours else own_draws(seed, task, prepare=lambda: self.agent)

    def pack(self) -> None:
        """Get ready to travel, or say why that cannot be."""
        _ = self._packed

    @functools.cached_property
    def _packed(self) -> bytes:
        import cloudpickle

        try:
            return b"" if self._load_again else bytes(cloudpickle.dumps(self.agent))
        except Exception as error:
            raise ValueError(
                f"agent {self.name} cannot be sent to other processes ({error}); "
                "use jobs=1, or name it as file.py:callable"
            ) from error

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_packed": self._packed, "_warm": False}
        state.pop("agent", None)
        return state


def enter(agent: Any, game: RulesSource | None, effort: str, seed: int) -> Entrant:
    """The entrant for any agent. One that is already an entrant keeps its game."""
    return agent if isinstance(agent, Entrant) else Entrant(agent, game, effort=effort, seed=seed)


def _agree(asked: Rules | None, own: object, name: str) -> Rules | None:
    if not isinstance(own, Rules):
        return asked
    if asked is not None and asked != own:
        raise ValueError(f"agent {name} is for {own.name}, which plays differently from {asked.name}")
    return asked or own
