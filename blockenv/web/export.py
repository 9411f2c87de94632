"""Writing the browser game into a folder, for any static host."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from blockenv.files import write_atomically
from blockenv.web.package import MANIFEST, is_foreign
from blockenv.web.site import CATALOG, SERVICE_WORKER


def export_site(files: Mapping[str, bytes], folder: str | os.PathLike[str]) -> None:
    """Write `build_site`'s files into `folder`. An earlier export there is replaced, and nothing else is."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; name a folder to export into")
    earlier = _earlier_export(folder)
    if is_foreign(folder / MANIFEST):  # The site works without ours.
        files, earlier = {path: files[path] for path in files if path != MANIFEST}, earlier - {MANIFEST}
    if clashes := [path for path in sorted(files) if path not in earlier and (folder / path).exists()]:
        raise ValueError(
            f"{folder / clashes[0]} exists and is not from an earlier export; move it, or name another folder"
        )
    for path in earlier - set(files):
        (folder / path).unlink(missing_ok=True)
    # The catalog goes first, so that an interrupted export is known as ours and can be run again.
    # The service worker goes last, so that browsers fetch the new release only once it is whole.
    for path in sorted(files, key=lambda path: (path != CATALOG, path == SERVICE_WORKER)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / path, files[path])


def _earlier_export(folder: Path) -> set[str]:
    """The paths inside `folder` that its catalog lists, if it has a catalog of ours."""
    try:
        catalog = json.loads((folder / CATALOG).read_bytes())
        listed = [*catalog["files"], CATALOG, SERVICE_WORKER] if catalog["made_by"] == "blockenv" else []
        return {path for path in listed if (folder / path).resolve().is_relative_to(folder.resolve())}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
