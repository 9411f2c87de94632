"""Training agents: policies for `MaskablePPO`, and runs that take any rules to a hint-ready checkpoint.

Names are imported when they are first used, because torch is slow to load and may not be installed.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blockenv.training.placement.network import PlacementNetwork
    from blockenv.training.placement.policy import PlacementPolicy
    from blockenv.training.policy import AfterstatePolicy, load_model
    from blockenv.training.run import TrainingStopped, resume, train
    from blockenv.training.settings import SearchSettings, TrainingSettings

__all__ = [
    "AfterstatePolicy",
    "PlacementNetwork",
    "PlacementPolicy",
    "SearchSettings",
    "TrainingSettings",
    "TrainingStopped",
    "load_model",
    "resume",
    "train",
]

_HOMES = {
    "AfterstatePolicy": "policy",
    "PlacementNetwork": "placement.network",
    "PlacementPolicy": "placement.policy",
    "SearchSettings": "settings",
    "TrainingSettings": "settings",
    "TrainingStopped": "run",
    "load_model": "policy",
    "resume": "run",
    "train": "run",
}
_EXTRA = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "filelock", "psutil")


class MissingExtraError(ImportError, ValueError):
    """An ImportError to a program, and bad input to the command line."""


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    for module in _EXTRA:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"training needs the train extra, and {module} is not installed; "
                'in blockenv\'s folder, run: pip install ".[train]"'
            )
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
