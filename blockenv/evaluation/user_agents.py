"""Finding a user's own agent by name: `module:callable`, `file.py:callable` or `sb3:model.zip`."""

import importlib
import importlib.machinery
import itertools
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from blockenv.evaluation.errors import describe_exception
from blockenv.rules import Rules

_REFERENCE = re.compile(r"(?P<source>.+\.py|[^\W\d][\w.]*):(?P<attribute>[^\W\d][\w.]*)")


def is_users(name: str) -> bool:
    """Whether a name stands for a user's own code, and not for one of our agents or a checkpoint."""
    if name.startswith(("ppo:", "hint:")):
        return False
    if name.startswith("points:"):  # A user's module of that name comes first, unless a file follows it.
        module = importlib.machinery.PathFinder.find_spec("points", [*sys.path, str(Path.cwd())])
        if not (module and module.origin) or Path(name.removeprefix("points:")).exists():
            return False
    if name.startswith("sb3:"):
        return True
    if name.endswith(".zip"):
        raise ValueError(f"an SB3 model can run code as it loads; if you trust {name}, write sb3:{name}")
    if name.endswith(".py"):
        raise ValueError(f"say which function of {name} is the agent, as in {name}:policy")
    return bool(_REFERENCE.fullmatch(name)) and not Path(name).is_file()


def load_users(name: str, rules: Rules | None, folder: Path) -> Any:
    """Run the user's code and give its agent. Paths and modules are looked for from `folder`."""
    if name.startswith("sb3:"):
        _allow_imports_from(folder)  # A model may name classes in its author's modules.
        return _load_sb3(folder / Path(name.removeprefix("sb3:")).expanduser(), rules)
    source, attribute = name.rsplit(":", 1)
    path = folder / Path(source).expanduser()
    if source.endswith(".py") and not path.is_file():
        raise ValueError(f"cannot load agent {name}: there is no file {source}")
    try:
        _allow_imports_from(path.parent)
        _allow_imports_from(folder)
        agent: Any = _run_file(path) if source.endswith(".py") else importlib.import_module(source)
        for part in attribute.split("."):
            agent = getattr(agent, part)
        return agent() if isinstance(agent, type) else agent
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load agent {name}: {describe_exception(error)}") from error


def _allow_imports_from(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _run_file(path: Path) -> ModuleType:
    """Run a file afresh, under a name that the user's scripts can import: numba's cache records it."""
    name = _import_name(path)
    module = ModuleType(name or "builtins")
    module.__file__ = str(path)
    sys.modules[f"<{path.stem}>"] = module  # What release 0.1.0 stored for an agent has this name in it.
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
    """What `import` calls a file; None if that name finds something else, as with a file called random.py."""
    packages = list(itertools.takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    parts = [*(folder.name for folder in reversed(packages)), path.stem]
    if any("." in part or part == "__main__" for part in parts):
        return None
    found = importlib.machinery.PathFinder.find_spec(parts[0])
    top = packages[-1] / "__init__.py" if packages else path
    is_ours = (
        parts[0] not in sys.stdlib_module_names and found and found.origin and top.samefile(found.origin)
    )
    return ".".join(parts) if is_ours else None


def _load_sb3(path: Path, rules: Rules | None) -> Any:
    try:
        from blockenv.evaluation.sb3_agent import load_model  # It brings in torch.
    except ImportError as error:
        raise ValueError(
            f"an SB3 model needs {error.name}; install it with: pip install '.[train]'"
        ) from error
    return load_model(path, rules)
