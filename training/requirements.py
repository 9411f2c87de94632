"""What training needs from the machine: the `train` extra, and the device that was asked for."""

import importlib.util
import re

_MODULES = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "filelock", "psutil")


class MissingExtraError(ImportError, ValueError):
    """An ImportError to a program, and bad input to the command line."""


def check_installed() -> None:
    """Raise unless the `train` extra is installed. Nothing is imported."""
    for module in _MODULES:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"training needs the train extra, and {module} is not installed; "
                'in blockenv\'s folder, run: pip install ".[train]"'
            )


def check_device(device: str) -> None:
    """Raise unless torch can use this device. SB3 would fall back to the CPU without a word."""
    if device == "cpu":
        return
    if not (named := re.fullmatch(r"cuda(?::(\d+))?", device)):
        raise ValueError(f"unknown device {device!r}; choose cpu, cuda or cuda:N")
    import torch

    count = torch.cuda.device_count()
    if int(named[1] or 0) >= count:
        if torch.version.cuda is None:
            cause = f"this torch ({torch.__version__}) was built without CUDA"
        else:
            cause = f"torch finds {count or 'no'} CUDA device{'s' * (count > 1)}"
        raise ValueError(f"there is no GPU for device {device}: {cause}; use --device cpu")
