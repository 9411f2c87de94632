"""Build the browser game's files for a choice of games and agents."""

import base64
import html
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import rcssmin
import rjsmin

from blockenv import __version__
from blockenv.agents.baselines import BASELINES
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint
from blockenv.agents.transfer import checkpoint_for
from blockenv.rules import Rules, RulesSource, load_rules

CATALOG = "site.json"
PACKAGE_FILE = "package.json"
PACKAGE_NAME = "blockenv-hint"

_DEFAULT_GAMES = ("fit", "puzzle")
_SETUP_GAMES = ("combo", "wood", "tenten")
"""The games of other apps, for which the default site's Set up screen also gives hints."""
_UNSAFE_TO_MINIFY = re.compile(rb"@vite-ignore|\$\{[^}]*`")
"""A comment that bundlers need, or a template literal inside another, from which rjsmin would drop spaces."""


def build_site(
    games: Sequence[RulesSource] = (), agents: Sequence[str | os.PathLike[str]] = ()
) -> dict[str, bytes]:
    """Return the site's files by relative path: the page, the games' rules and their weights.

    Args:
        games: presets' names or rules files. With no games and no agents, the site plays `fit` and `puzzle`,
            and its Set up screen also offers the rules of other apps.
        agents: checkpoints for the hint button, each for the game whose rules it carries. Other games get
            the shipped checkpoint, or borrow the nearest one.
    """
    playable = choose_checkpoints(games, [os.fspath(agent) for agent in agents])
    setup_only = {} if games or agents else choose_checkpoints(_SETUP_GAMES, [])

    files = dict(_read_static(resources.files("blockenv.web") / "static"))
    core = zlib.compress((resources.files("blockenv.web.core") / "core.wasm").read_bytes(), 9)
    files["engine/core.js"] = files["engine/core.js"].replace(b"$core", base64.b85encode(core))
    files["example.html"] = _fill_example(files["example.html"], next(iter(playable)))
    entries, setup_entries = _add_games(files, playable), _add_games(files, setup_only)
    _add_package(files, entries, playable)
    on_first_use = [entry["weights"] for entry in setup_entries]

    catalog = {
        "format": 1,
        "made_by": "blockenv",
        "games": entries,
        "setup_games": setup_entries,
        "files": sorted(files),
        "not_precached": [
            path for path in sorted(files) if path in on_first_use or not _is_used_by_page(path)
        ],
    }
    return files | {CATALOG: json.dumps(catalog, separators=(",", ":")).encode()}


def choose_checkpoints(games: Sequence[RulesSource], agents: Sequence[str]) -> dict[Rules, Checkpoint]:
    """Pair each game with the agent that was trained for it, or else with a shipped or borrowed one."""
    wanted = [load_rules(game) for game in games]
    given: dict[Rules, Checkpoint] = {}
    for agent in agents:
        if agent == "hint":
            continue
        checkpoint = _load_agent(agent)
        if wanted and checkpoint.rules not in wanted:
            meant = min(wanted, key=lambda rules: rules.name != checkpoint.rules.name)
            _load_agent(agent, meant)  # Raises, and says how the rules differ.
        if given.setdefault(checkpoint.rules, checkpoint) is not checkpoint:
            raise ValueError(f"two agents are for {checkpoint.rules.name}; give each game one")
    chosen = wanted or list(given) or [load_rules(name) for name in _DEFAULT_GAMES]
    return {rules: given.get(rules) or checkpoint_for(rules) for rules in chosen}


def game_ids(games: Iterable[Rules]) -> list[str]:
    """Return a different name for each game, which is safe in a link and in a file name."""
    ids: list[str] = []
    for rules in games:
        name = re.sub(r"[^a-z0-9]+", "-", rules.name.lower())[:40].strip("-") or "game"
        ids.append(f"{name}-{rules.fingerprint[:8]}" if name in ids else name)
    return ids


def _load_agent(agent: str, rules: Rules | None = None) -> Checkpoint:
    if agent in BASELINES or agent.partition(":")[0] in ("ppo", "sb3"):
        raise ValueError(f"an export runs only the hint, not {agent}; give --agent the path of a checkpoint")
    return load_checkpoint(agent.removeprefix("hint:"), rules)


def _read_static(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file under a folder, minified where that is safe."""
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read_static(entry, f"{prefix}{entry.name}/")
        elif not entry.name.startswith("."):
            yield prefix + entry.name, _minify(entry.name, entry.read_bytes())


def _minify(name: str, source: bytes) -> bytes:
    if name.endswith(".js") and not _UNSAFE_TO_MINIFY.search(source):
        return bytes(rjsmin.jsmin(source))
    if name == "index.html":
        return re.sub(rb"(?m)^ +", b"", source)
    return bytes(rcssmin.cssmin(source)) if name.endswith(".css") else source


def _fill_example(page: bytes, rules: Rules) -> bytes:
    """Return the example page with a position of this game in it."""
    pictures = [piece["picture"] for piece in rules.to_dict()["pieces"]]
    position = {
        "game": rules.name,
        "board": ["." * rules.size] * (rules.size - 1) + ["#".ljust(rules.size, ".")],
        "tray": [pictures[slot * len(pictures) // rules.tray_size] for slot in range(rules.tray_size)],
    }
    return page.replace(b"$position", html.escape(json.dumps(position, indent=1), quote=False).encode())


def _add_games(files: dict[str, bytes], checkpoints: Mapping[Rules, Checkpoint]) -> list[dict[str, Any]]:
    """Add the page's copy of each game's weights to `files`, and return their entries for the catalog."""
    entries: list[dict[str, Any]] = []
    for game_id, (rules, checkpoint) in zip(game_ids(checkpoints), checkpoints.items(), strict=True):
        # As a script it would be a third larger. It ends in .bin since some hosts refuse unknown endings.
        path = f"page/weights/{game_id}.zlib.bin"
        files[path] = _pack_weights(_exported_weights(rules, checkpoint))
        entries.append(
            {
                "id": game_id,
                "preset": rules.preset,
                "fingerprint": rules.fingerprint,
                "weights": path,
                "borrowed_from": checkpoint.borrowed_from,
                "rules": rules.to_dict(),
            }
        )
    return entries


def _exported_weights(rules: Rules, checkpoint: Checkpoint) -> bytes:
    """Return the checkpoint's file under these rules' name, without what only training reads."""
    return replace(checkpoint, rules=rules, critic=None, training={}).to_bytes()


def _pack_weights(content: bytes) -> bytes:
    """Compress a checkpoint, which few hosts would. A float16's high bytes pack better apart from its low."""
    return zlib.compress(content[::2] + content[1::2], 9)


def _add_package(
    files: dict[str, bytes], entries: Sequence[Mapping[str, Any]], checkpoints: Mapping[Rules, Checkpoint]
) -> None:
    """Add what makes `files` an npm package of the hint for these games."""
    modules: dict[str, str] = {}
    for entry, (rules, checkpoint) in zip(entries, checkpoints.items(), strict=True):
        path = f"weights/{entry['id']}.safetensors"
        files[path] = _exported_weights(rules, checkpoint)  # For Python, and programs that give an address.
        files[f"{path}.js"] = b'export default "%s";' % base64.b85encode(files[entry["weights"]])
        modules.setdefault(rules.name, f"../{path}.js")  # Of two games with one name, the first keeps it.
    games = [(json.dumps(name), json.dumps(module)) for name, module in modules.items()]
    lazy = ",".join(f"[{name},()=>import({module})]" for name, module in games)
    files["hint/games.js"] = files["hint/games.js"].replace(b"new Map([])", f"new Map([{lazy}])".encode())
    # Bundlers get static imports, because Vite 6 and 7 refuse to build a worker that has lazy ones.
    imports = "".join(f"import*as game{at} from{module};" for at, (_, module) in enumerate(games))
    static = ",".join(f"[{name},async()=>game{at}]" for at, (name, _) in enumerate(games))
    files["weights/bundled.js"] = f"{imports}export const WEIGHTS=new Map([{static}]);".encode()
    package = {
        "name": PACKAGE_NAME,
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
        "browser": {"./hint/games.js": "./weights/bundled.js"},
        "files": ["engine", "hint", "screenshot", "weights"],
    }
    files[PACKAGE_FILE] = f"{json.dumps(package, indent=2)}\n".encode()


def _is_used_by_page(path: str) -> bool:
    """Return whether the game's page loads this file, so that offline play needs it."""
    is_for_developers = path in (PACKAGE_FILE, "example.html") or path.endswith(".d.ts")
    return not (is_for_developers or path.startswith("weights/") or path == "service-worker.js")
