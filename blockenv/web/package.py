"""The files that make an exported site an npm package of its hint."""

import json
from collections.abc import Mapping
from pathlib import Path

from blockenv import __version__

MANIFEST = "package.json"
NAME = "blockenv-hint"
_GAMES = "hint/games.js"
_BLANK_GAMES = b"new Map([])"


def add_package(files: dict[str, bytes], weights: Mapping[str, str]) -> None:
    """Add them to a site's files. `weights` gives each game's checkpoint as a path in the site."""
    pairs = (
        f"  [{json.dumps(name)}, new URL({json.dumps(f'../{path}')}, import.meta.url)],\n"
        for name, path in sorted(weights.items())
    )
    files[_GAMES] = files[_GAMES].replace(_BLANK_GAMES, f"new Map([\n{''.join(pairs)}])".encode())
    manifest = {
        "name": NAME,
        "version": __version__,
        "description": "A hint for block puzzles, exported by blockenv",
        "license": "MIT",
        "type": "module",
        "engines": {"node": ">=20"},
        "types": "./hint/api.d.ts",
        "exports": {
            ".": {"types": "./hint/api.d.ts", "default": "./hint/index.js"},
            "./worker": "./hint/worker.js",
            "./screenshot": {"types": "./screenshot/api.d.ts", "default": "./screenshot/index.js"},
            "./weights/*": "./weights/*",
        },
        "files": ["engine", "hint", "screenshot", "weights"],
    }
    files[MANIFEST] = f"{json.dumps(manifest, indent=2)}\n".encode()


def is_foreign(manifest: Path) -> bool:
    """Whether there is a file at this path that is not our package's."""
    return manifest.is_file() and f'"name": "{NAME}"'.encode() not in manifest.read_bytes()
