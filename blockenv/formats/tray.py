"""Moved to `blockenv.position` and `blockenv.observations`."""

from blockenv.formats.observation import tray_pictures as tray_pictures
from blockenv.position import tray_records as tray_records
