"""Checking the numbers in a dataclass of settings."""

import numbers
from collections.abc import Mapping

from blockenv.validation import shown

Ranges = Mapping[str, tuple[type, float, float]]
"""For each setting: `int` or `float`, and its lowest and highest value."""


def check_ranges(settings: object, ranges: Ranges, prefix: str = "") -> None:
    """Refuse a setting outside its range, and store the others as their kind, so that `steps = 1e6` works.

    A setting whose default is None may be None.
    """
    for name, (kind, lowest, highest) in ranges.items():
        value = getattr(settings, name)
        if value is None and getattr(type(settings), name) is None:
            continue
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and lowest <= value <= highest and (kind is float or value == int(value))):
            noun = "a whole number" if kind is int else "a number"
            raise ValueError(
                f"{prefix}{name} must be {noun} from {lowest:,} to {highest:,}, not {shown(value)}"
            )
        object.__setattr__(settings, name, kind(value))
