"""Write the browser game into a folder, for any static host."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from blockenv.files import write_atomically
from blockenv.web.site import CATALOG, PACKAGE_FILE, PACKAGE_NAME


def export_site(files: Mapping[str, bytes], folder: str | os.PathLike[str]) -> None:
    """Write `build_site`'s files into `folder`. An earlier export there is replaced, and nothing else is."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; name a folder to export into")
    earlier = _earlier_export(folder)
    if _has_other_package(folder):  # The site works without our package.json.
        files = {path: files[path] for path in files if path != PACKAGE_FILE}
        earlier.discard(PACKAGE_FILE)
    if clashes := [path for path in sorted(files) if path not in earlier and (folder / path).exists()]:
        raise ValueError(
            f"{folder / clashes[0]} exists and is not from an earlier export; move it, or name another folder"
        )
    for path in earlier - set(files):
        (folder / path).unlink(missing_ok=True)
    # The catalog goes first, so that an interrupted export is recognised and can be run again.
    for path in sorted(files, key=lambda path: path != CATALOG):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / path, files[path])


def _earlier_export(folder: Path) -> set[str]:
    """Return the paths inside `folder` that an earlier export wrote, going by its catalog."""
    try:
        catalog = json.loads((folder / CATALOG).read_bytes())
        # Not every release's catalog lists the service worker.
        listed = [*catalog["files"], CATALOG, "service-worker.js"] if catalog["made_by"] == "blockenv" else []
        return {path for path in listed if (folder / path).resolve().is_relative_to(folder.resolve())}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _has_other_package(folder: Path) -> bool:
    """Return whether the folder has the package.json of another project."""
    path = folder / PACKAGE_FILE
    return path.is_file() and f'"name": "{PACKAGE_NAME}"'.encode() not in path.read_bytes()
