"""Every file of the browser game, for some choice of games and agents."""

import base64
import hashlib
import html
import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.network import Network
from blockenv.rules import Rules, RulesSource
from blockenv.web.catalog import Listing, list_games
from blockenv.web.package import MANIFEST, add_package

CATALOG = "site.json"
SERVICE_WORKER = "service-worker.js"
CORE = "hint/core.wasm.zlib"
_EXAMPLE = "example.html"
_BLANK_RELEASE = b'{ hash: "", files: {} }'
_INDENT_OR_COMMENT = re.compile(rb"^ *(//[^\n]*|/\*((?!\*/).)*\*/$)?", re.MULTILINE | re.DOTALL)


def build_site(
    games: Sequence[RulesSource] = (), agents: Sequence[str | os.PathLike[str]] = ()
) -> dict[str, bytes]:
    """The site's files by relative path: the static ones, the games' rules and their checkpoints.

    Args:
        games: presets' names or rules files. With no games and no agents, `fit` and `puzzle`.
        agents: checkpoints for the hint button, each for the game whose rules it carries. Other games get
            the shipped checkpoint, or borrow the nearest one.
    """
    files = dict(_read_folder(resources.files("blockenv.web") / "static"))
    files |= {path: _compact(files[path]) for path in files if path.endswith((".js", ".css", "index.html"))}
    worker = files.pop(SERVICE_WORKER)
    files[CORE] = zlib.compress((resources.files("blockenv.web.core") / "core.wasm").read_bytes(), 9)
    entries: list[dict[str, Any]] = []
    listings = list_games(games, agents)
    for listing in listings:
        entries.append(_entry(listing, {entry["id"] for entry in entries}))
        files[entries[-1]["weights"]] = _for_play(listing.checkpoint).to_bytes()
    files[_EXAMPLE] = _example(files[_EXAMPLE].decode(), listings[0].rules).encode()
    add_package(files, {each["rules"]["name"]: each["weights"] for each in entries[::-1]})
    catalog = {"format": 1, "made_by": "blockenv", "games": entries, "files": sorted(files)}
    files[CATALOG] = json.dumps(catalog, separators=(",", ":")).encode()
    files[SERVICE_WORKER] = worker.replace(_BLANK_RELEASE, json.dumps(_release(files)).encode())
    return files


def _entry(listing: Listing, taken: set[str]) -> dict[str, Any]:
    """A game as the page's `catalog.js` reads it. Its id is safe in a link and in a file name."""
    rules = listing.rules
    name = re.sub(r"[^a-z0-9]+", "-", rules.name.lower())[:40].strip("-") or "game"
    if name in taken:
        name += f"-{rules.fingerprint[:8]}"
    return {
        "id": name,
        "preset": rules.preset,
        "fingerprint": rules.fingerprint,
        "weights": f"weights/{name}.safetensors",
        "borrowed_from": listing.checkpoint.borrowed_from,
        "rules": rules.to_dict(),
    }


def _for_play(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint without what only training reads: its record, and the critic, which becomes 0."""
    nothing = np.zeros((1, 1), np.float32)
    return replace(checkpoint, critic=Network(("filled",), ((nothing, nothing[0]),)), training={})


def _read_folder(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read_folder(entry, f"{prefix}{entry.name}/")
        elif not entry.name.startswith("."):
            yield prefix + entry.name, entry.read_bytes()


def _compact(source: bytes) -> bytes:
    """A source file without its indents and whole-line comments. Every line keeps its number."""
    return _INDENT_OR_COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), source)


def _example(page: str, rules: Rules) -> str:
    """The example page, with a position of this game."""
    pictures = [piece["picture"] for piece in rules.to_dict()["pieces"]]
    position = {
        "game": rules.name,
        "board": ["." * rules.size] * (rules.size - 1) + ["#".ljust(rules.size, ".")],
        "tray": [pictures[0], None, pictures[-1]],
    }
    return page.replace("$position", html.escape(json.dumps(position, indent=1), quote=False))


def _release(files: Mapping[str, bytes]) -> dict[str, Any]:
    """What the service worker caches: each file's hash, as `fetch` checks it, and one hash of them all."""
    hashes = {
        path: f"sha256-{base64.b64encode(hashlib.sha256(files[path]).digest()).decode()}"
        for path in sorted(files)
        if path != MANIFEST
        and not path.endswith(".d.ts")  # Only npm reads these; the first may be the user's own.
    }
    return {"hash": hashlib.sha256(json.dumps(hashes).encode()).hexdigest()[:16], "files": hashes}
