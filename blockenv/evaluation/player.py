"""`Player`: an agent of any kind, loaded and ready to be evaluated in this process or another."""

import contextlib
import functools
import importlib
import importlib.machinery
import itertools
import os
import pickle
import random
import re
import sys
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from blockenv import agents
from blockenv.agents.registry import TRAINED
from blockenv.game import Game
from blockenv.parallel import describe_exception
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown, whole_number

_CODE_REFERENCE = re.compile(r"(.+\.py|[^\W\d][\w.]*):[^\W\d][\w.]*")
_global_generators = threading.RLock()
_last_unpickled = threading.local()


class Player:
    """Wraps a name as `--agent` takes it, an object with `act`, or a function of a `Position`.

    Attributes:
        name: what results call it.
        label: the method that it is a run of, from the argument or from a name `LABEL=AGENT`.
        rules: those of `game`, or else the agent's own; None if neither says.
        builtin: whether the agent is this package's. Those have no memory and use no global generator.
        portable: whether worker processes may play it when the caller has not asked for any.
    """

    def __init__(
        self,
        agent: Any,
        game: RulesSource | None = None,
        *,
        effort: str = "normal",
        seed: int = 0,
        label: str | None = None,
    ) -> None:
        self.seed = whole_number("the seed", seed, 0, 2**64 - 1)
        rules = None if game is None else load_rules(game)
        if label is None and isinstance(agent, str):
            label, agent = split_label(agent)
        if label is not None and not (isinstance(label, str) and label.strip()):
            raise ValueError(f"a label must be text that is not blank, not {shown(label)}")
        self.label = label
        name = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
        self._reload = None
        if name is not None and _is_user_code(name):
            self._reload = functools.partial(_load_user_agent, name, rules, Path.cwd())
            agent = self._reload()
        elif name is not None:
            agent = agents.load(name, rules, effort=effort, seed=seed)
        self.name = name or str(getattr(agent, "name", getattr(agent, "__name__", type(agent).__name__)))
        if not callable(getattr(agent, "act", agent)):
            raise ValueError(f"agent {self.name} is neither a function nor an object with an `act` method")
        own = own if isinstance(own := getattr(agent, "rules", None), Rules) else None
        if rules and own and rules != own:
            raise ValueError(
                f"agent {self.name} is for {own.name}, which plays differently from {rules.name}"
            )
        self.agent, self.rules = agent, rules or own
        self.builtin = type(agent).__module__.startswith(agents.__name__)
        self.portable = self.builtin or name is not None
        self.effort: str | None = getattr(agent, "effort", None) if self.builtin else None
        digest = getattr(getattr(agent, "checkpoint", None) or agent, "digest", None)
        self.weights_hash = digest if isinstance(digest, str) else None
        self._warm = False
        self._id = uuid.uuid4().hex

    @functools.cached_property
    def agent(self) -> Any:
        """The agent itself. A worker loads it once, however many tasks bring a copy of this player."""
        if getattr(_last_unpickled, "id", None) != self._id:
            agent = self._reload() if self._reload else pickle.loads(self.pickled_agent)
            _last_unpickled.agent, _last_unpickled.id = agent, self._id
        return _last_unpickled.agent

    @functools.cached_property
    def pickled_agent(self) -> bytes:
        """The agent as workers receive it. It is empty for a user's code, which they load by its name."""
        import cloudpickle

        try:
            return b"" if self._reload else bytes(cloudpickle.dumps(self.agent))
        except Exception as error:
            raise ValueError(
                f"agent {self.name} cannot be sent to other processes ({error}); "
                "use jobs=1, or name it as file.py:callable"
            ) from error

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "pickled_agent": self.pickled_agent, "_warm": False}
        state.pop("agent", None)
        return state

    def with_rules(self, rules: Rules) -> "Player":
        """Return a player that shares this one's loaded agent, and plays these rules."""
        other = object.__new__(Player)
        vars(other).update(vars(self), rules=rules)
        return other

    def require_rules(self) -> Rules:
        """Return the rules to play, or raise a ValueError if none were given."""
        if self.rules is None:
            raise ValueError(f"agent {self.name} does not say which game it plays; name one, such as fit")
        return self.rules

    def warm_up(self) -> None:
        """Compile a built-in agent's code, or load it from the cache, so that no timing includes that."""
        if self.builtin and not self._warm:
            game = Game(self.require_rules(), board_number=1)
            if not game.over:
                game.play(self.agent.act(game.position))
            self._warm = True

    @contextlib.contextmanager
    def seeded(self, task: int) -> Iterator[None]:
        """Seed the global generators of Python, numpy and torch for one task, and restore them afterwards.

        The threads of a process share those generators, so their tasks take turns.
        """
        if self.builtin:
            self.warm_up()
            yield
            return
        with _global_generators, _generators_restored():
            _ = self.agent  # Loading it may draw numbers too.
            seed = hash((self.seed, task)) % 2**32
            random.seed(seed)
            np.random.seed(seed)
            if torch := sys.modules.get("torch"):
                torch.manual_seed(seed)  # On every device.
            yield


def split_label(text: str) -> tuple[str | None, str]:
    """Return the two parts of `LABEL=NAME`, or None and the name. Both a label and a path may hold `=`."""
    cuts = [0, *(sign.end() for sign in re.finditer("=", text))]
    cut = next((each for each in cuts if _names_a_file(text[each:])), cuts[-1])
    if not cut:
        return None, text
    label, name = text[: cut - 1].strip(), text[cut:].strip()
    if not label or not name:
        raise ValueError(f"cannot read {shown(text)}; write a label and a name, as in ours=classic")
    return label, name


def _names_a_file(name: str) -> bool:
    prefix, _, rest = name.partition(":")
    paths = [rest, f"{rest}.zip"] if prefix in ("sb3", *TRAINED) else [name, name.rpartition(":")[0]]
    return any(os.path.isfile(os.path.expanduser(path)) for path in paths)  # noqa: PTH111, PTH113 (never raise)


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            for gpus in (torch.cuda, torch.xpu):
                if gpus.is_initialized():  # Asking for their state would start them.
                    stack.callback(gpus.set_rng_state_all, gpus.get_rng_state_all())
            if torch.backends.mps.is_available():
                stack.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
        yield


def _is_user_code(name: str) -> bool:
    """Return whether a name is `module:callable`, `file.py:callable` or `sb3:model.zip`."""
    prefix, colon, rest = name.partition(":")
    if colon and prefix in TRAINED:  # Such as points:PATH, unless the user has a points.py and no such file.
        module = importlib.machinery.PathFinder.find_spec(prefix, [*sys.path, str(Path.cwd())])
        if not (module and module.origin) or Path(rest).expanduser().exists():
            return False
    if colon and prefix == "sb3":
        return True
    if name.endswith(".zip"):
        raise ValueError(f"an SB3 model can run code as it loads; if you trust {name}, write sb3:{name}")
    if name.endswith(".py"):
        raise ValueError(f"say which function of {name} is the agent, as in {name}:policy")
    return bool(_CODE_REFERENCE.fullmatch(name)) and not Path(name).is_file()


def _load_user_agent(name: str, rules: Rules | None, folder: Path) -> Any:
    """Run the user's code and return its agent. Paths and modules are looked for from `folder`."""
    if name.startswith("sb3:"):
        try:
            from blockenv.evaluation.sb3_agent import SB3Agent  # It imports torch.
        except ImportError as error:
            remedy = "install it with: pip install '.[train]'"
            raise ValueError(f"an SB3 model needs {error.name}; {remedy}") from error
        _allow_imports_from(folder)  # A model may name classes in its author's modules.
        return SB3Agent(folder / Path(name.removeprefix("sb3:")).expanduser(), rules)
    source, attribute = name.rsplit(":", 1)
    path = folder / Path(source).expanduser()
    if source.endswith(".py") and not path.is_file():
        raise ValueError(f"cannot load agent {name}: there is no file {source}")
    try:
        _allow_imports_from(path.parent, folder)
        module = _run_file(path) if source.endswith(".py") else importlib.import_module(source)
        agent: Any = functools.reduce(getattr, attribute.split("."), module)
        return agent() if isinstance(agent, type) else agent
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load agent {name}: {describe_exception(error)}") from error


def _allow_imports_from(*folders: Path) -> None:
    sys.path += [folder for folder in dict.fromkeys(map(str, folders)) if folder not in sys.path]


def _run_file(path: Path) -> ModuleType:
    """Run a file afresh, under the name that the user's scripts import it by: numba's cache records that."""
    name = _import_name(path)
    module = ModuleType(name or "builtins")
    module.__file__ = str(path)
    if name:
        sys.modules.setdefault(name, module)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException:
        if name and sys.modules.get(name) is module:
            del sys.modules[name]
        raise
    return module


def _import_name(path: Path) -> str | None:
    """Return the name that imports a file, or None if it would find another module, as `random` does."""
    packages = list(itertools.takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    parts = [*(folder.name for folder in reversed(packages)), path.stem]
    if parts[0] in sys.stdlib_module_names or any("." in part or part == "__main__" for part in parts):
        return None
    found = importlib.machinery.PathFinder.find_spec(parts[0])
    top = packages[-1] / "__init__.py" if packages else path
    return ".".join(parts) if found and found.origin and top.samefile(found.origin) else None
