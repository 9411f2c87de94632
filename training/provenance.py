"""What made a run: the versions and the command. Checkpoints are shared, so no folder is named."""

import platform
import shlex
import sys
from importlib import metadata
from pathlib import PurePath

import blockenv

_LIBRARIES = ("gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")


def versions() -> dict[str, str]:
    """The versions of everything that can change what is trained."""
    ours = {"blockenv": blockenv.__version__, "python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


def command() -> str:
    """This process's command, with each absolute path cut to its last part.

    Of someone's own script it gives the name alone, since we cannot know what its arguments hold.
    """
    program = PurePath(sys.argv[0])
    if program.stem == "blockenv" or program.parts[-2:] == ("cli", "__main__.py"):
        return shlex.join(["blockenv", *map(_without_folders, sys.argv[1:])])
    return shlex.join(["python", program.name])


def _without_folders(argument: str) -> str:
    flag, equals, value = argument.partition("=") if argument.startswith("--") else ("", "", argument)
    return flag + equals + (PurePath(value).name if PurePath(value).is_absolute() else value)
