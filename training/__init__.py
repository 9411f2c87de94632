"""Training agents: policies for `MaskablePPO`, and runs that take any rules to a hint-ready checkpoint.

Names are imported when they are first used, because torch is slow to load and may not be installed.
"""

import importlib
from typing import TYPE_CHECKING, Any

from blockenv.training.requirements import check_installed
from blockenv.training.stopping import TrainingStopped

if TYPE_CHECKING:
    from blockenv.training.placement.network import PlacementNetwork
    from blockenv.training.placement.policy import PlacementPolicy
    from blockenv.training.policy import AfterstatePolicy, load_model
    from blockenv.training.run import resume, train
    from blockenv.training.search_settings import SearchSettings
    from blockenv.training.settings import TrainingSettings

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
    "SearchSettings": "search_settings",
    "TrainingSettings": "settings",
    "load_model": "policy",
    "resume": "run",
    "train": "run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    check_installed()
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
