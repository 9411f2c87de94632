"""The names, arguments, commands and flags that programs rely on, as JSON, and what would break them."""

import functools
import importlib
import inspect

import gymnasium
import typer

from blockenv import Game, __version__
from blockenv.agents import load
from blockenv.cli import app
from blockenv.envs import BlockEnv, BlockVectorEnv, MaskInObservation

PACKAGES = ("blockenv", *(f"blockenv.{name}" for name in ("agents", "envs", "evaluation", "training", "web")))
DOCUMENTED = {
    "blockenv.agents.afterstates": (
        "afterstates",
        "batch_afterstates",
        "feature_names",
        "observation_features",
    ),
    "blockenv.envs.sb3": ("BlockVecEnv",),
    "blockenv.pictures": ("draw_rgb", "draw_text"),
}
RECIPES = ("TrainingSettings", "SearchSettings")
"""Their defaults are the best recipe known, so they may change. A run stores its own in full."""
MAY_CHANGE = ("any", repr(__version__))
"""A result's `version` defaults to that of the release which makes it."""
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
CATCH_ALL = ("VAR_POSITIONAL", "VAR_KEYWORD")


@functools.cache
def examples():
    """An object of each class that users are handed, or whose attributes are set as it is made."""
    from blockenv.agents.afterstates import afterstates
    from blockenv.envs.sb3 import BlockVecEnv

    game = Game("fit", 1001)
    return {
        "Afterstates": afterstates(game.position),
        "BlockEnv": BlockEnv("fit"),
        "BlockVecEnv": BlockVecEnv("fit"),
        "BlockVectorEnv": BlockVectorEnv(game="fit", num_envs=1),
        "Checkpoint": load("hint", "fit").checkpoint,
        "Game": game,
        "HintAgent": load("hint", "fit"),
        "MaskInObservation": MaskInObservation(gymnasium.make("BlockFit-v0")),
        "Piece": game.tray[0],
        "PolicyAgent": load("ppo", "fit"),
        "Position": game.position,
        "Rules": game.rules,
    }


def names():
    """Each public name's arguments, or None for what is not called."""
    modules = {name: importlib.import_module(name).__all__ for name in PACKAGES} | DOCUMENTED
    found = {}
    for module, public in modules.items():
        for name in public:
            value = getattr(importlib.import_module(module), name)
            found[f"{module}.{name}"] = _arguments(value)
            if name in RECIPES:
                found[f"{module}.{name}"] = [[*each[:2], "any"] for each in _arguments(value)]
            if inspect.isclass(value):
                found |= _members(f"{module}.{name}", value)
    for name, example in examples().items():
        found |= _members(f"any {name}", type(example))
        found |= {f"any {name}.{each}": None for each in getattr(example, "__dict__", ()) if each[0] != "_"}
    return found


def _members(prefix, kind):
    ours = [each for each in kind.__mro__ if each.__module__.startswith("blockenv")]
    members = {name for each in ours for name in (*vars(each), *inspect.get_annotations(each))}
    methods = {name for name in members if inspect.isroutine(getattr(kind, name, None))}
    return {
        f"{prefix}.{name}": _arguments(getattr(kind, name)) if name in methods else None
        for name in members
        if name[0] != "_"
    }


def _arguments(value):
    """`[name, kind, default]` for each; a default of None stands for a required argument."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in parameters
    ]


def broken_calls(old, new):
    """Why a call that the old arguments allowed would fail, or mean something else, with the new ones."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            yield f"{name} is gone"
            continue
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD") or (kind in BY_POSITION and new_place != place):
            yield f"{name} has moved"
        if default not in (None, new_default) and new_default not in MAY_CHANGE:
            yield f"{name} defaults to {new_default}, not {default}"
    for name, (_, kind, default) in now.items():
        if default is None and kind not in CATCH_ALL:
            yield f"{name} is new and required"


def flags():
    """How each command reads each of its flags, and each of its arguments by place."""
    group, found = typer.main.get_command(app._application()), {}
    for command, details in {"": group, **group.commands}.items():
        places = iter(range(len(details.params)))
        for each in details.params:
            is_option = each.param_type_name == "option"
            for flag in (*each.opts, *each.secondary_opts) if is_option else [f"argument {next(places)}"]:
                found[f"{command} {flag}".strip()] = {
                    "required": each.required,
                    "default": repr(each.default),
                    "takes a value": not (is_option and each.is_flag),
                    "repeats": each.multiple or each.nargs == -1,
                }
    return found
