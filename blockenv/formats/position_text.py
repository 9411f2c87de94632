"""Moved to `blockenv.position`."""

from blockenv.position import LARGEST_POSITION as LARGEST_POSITION
