"""`blockenv rules`, `play`, `export-web` and `export-c`: checking a game, playing it and publishing it."""

import contextlib
import json
import threading
import webbrowser
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blockenv.cli.messages import compile_notice, tell
from blockenv.cli.options import Effort
from blockenv.evaluation import evaluate
from blockenv.formats.rules_file import preset_file
from blockenv.native.export import build_library, export_library
from blockenv.rules import PRESETS, Rules, load_rules
from blockenv.validation import printable
from blockenv.web import SiteServer, export_site
from blockenv.web.site import CATALOG, build_site

_PIECES_IN_A_ROW = 6
_FAR_FROM_PAR = 1.25
"""A par is far from the median beyond this ratio. The median of 200 games is good to about a fifth."""

Games = Annotated[
    list[str] | None,
    Option(metavar="GAME", help="A preset or a rules file; repeat for more. Default: fit and puzzle."),
]
Agents = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="A checkpoint for the hint button. It brings its own game."),
]


def rules(
    game: Annotated[str | None, Argument(help="A preset's name, or a rules file to check.")] = None,
    measure: Annotated[
        bool, Option("--measure-par", help="Play classic on boards 1-200 and print the par line.")
    ] = False,
    toml: Annotated[bool, Option("--toml", help="Print a preset's file, to copy and edit.")] = False,
) -> None:
    """List the games, or check one and draw its bag.

    \b
    Example: blockenv rules blast --toml > mine.toml
             blockenv rules mine.toml --measure-par
    """
    if measure and (toml or game is None):
        raise ValueError("--measure-par needs a game and no --toml, as in: blockenv rules fit --measure-par")
    if toml:
        if game is None or game not in PRESETS:
            raise ValueError(f"only a preset's file can be printed; choose from {', '.join(PRESETS)}")
        print(preset_file(game).read_text(encoding="utf-8"), end="")
    elif game is None:
        print(_list_games())
    else:
        print(_describe(loaded := load_rules(game)), flush=True)
        is_shipped = loaded.preset and loaded.par == load_rules(loaded.preset).par
        if measure or (loaded.par and not is_shipped):
            _check_par(loaded, print_line=measure)


def _check_par(rules: Rules, print_line: bool) -> None:
    """Say if par is far from `classic`'s median score, and print the par that fits if so or if asked."""
    with compile_notice():
        median = evaluate("classic", rules).median
    fitting = int(median + 50) // 100 * 100 or max(int(median + 0.5), 1)  # The nearest hundred, unless 0.
    par = rules.par or fitting
    if is_far := par != fitting and not median / _FAR_FROM_PAR <= par <= median * _FAR_FROM_PAR:
        side = "above" if par > median else "below"
        print(f"\nPar {par:,} is far {side} classic's median score. If it was copied from other rules, use:")
    if is_far or print_line:
        print(f"\npar = {fitting}  # classic's median score on boards 1 to 200 is {median:,}")


def play(
    game: Games = None,
    agent: Agents = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="0 takes any free port. Default: the first free one from 8642."),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Play in the browser, with the agent behind the hint button.

    Serves the game on this machine alone, until Ctrl-C.

    Example: blockenv play --game boxes
    """
    with SiteServer(_site_files(game, agent), port) as server, contextlib.suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        tell("Serving the game. Press Ctrl-C to stop.")
        if not no_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def export_web(
    folder: Annotated[Path, Argument(metavar="DIR", help="Made if missing. An earlier export is replaced.")],
    game: Games = None,
    agent: Agents = None,
) -> None:
    """Write the browser game as a static site.

    It works from any sub-path of any host, and offline after one visit.

    Example: blockenv export-web site --agent runs/mine/agent.safetensors
    """
    files = _site_files(game, agent)
    export_site(files, folder)
    _report(files, folder)


def export_c(
    folder: Annotated[Path, Argument(metavar="DIR", help="Made if missing. An earlier export is replaced.")],
    game: Games = None,
    agent: Agents = None,
    effort: Effort = "normal",
) -> None:
    """Write the hint as a C library, for Unity, Godot, Flutter and others.

    It comes as source, with a file for each game. Build it with make or CMake.

    Example: blockenv export-c native --game mine.toml
    """
    with compile_notice():
        files, checkpoints = build_library(game or (), agent or (), effort)
    for each, checkpoint in checkpoints.items():
        _note_if_untrained(each.name, checkpoint.borrowed_from)
    export_library(files, folder)
    _report(files, folder)


def _report(files: dict[str, bytes], folder: Path) -> None:
    size = sum(map(len, files.values())) / 1000
    print(printable(f"Wrote {len(files)} files ({size:.0f} KB) to {folder}"))


def _site_files(games: list[str] | None, agents: list[str] | None) -> dict[str, bytes]:
    """Return the site's files, after a note on standard error for each game whose hint is untrained."""
    with compile_notice():
        files = build_site(games or (), agents or ())
    for game in json.loads(files[CATALOG])["games"]:
        _note_if_untrained(game["rules"]["name"], game["borrowed_from"])
    return files


def _note_if_untrained(name: str, source: str | None) -> None:
    if source:
        start = source if source in PRESETS else "general"
        tell(
            f"The hint is untrained for {name}: it borrows the {source} networks, and gives no risks.",
            f"To train it: blockenv train --game RULES.toml --from {start} --minutes 10 --out runs/mine",
        )


def _list_games() -> str:
    """Return a table of the presets."""
    rows = [("game", "title", "board", "pieces", "par", "clears")]
    for rules in map(load_rules, PRESETS):
        board = f"{rules.size}×{rules.size}"
        rows.append((rules.name, rules.title, board, str(len(rules.pieces)), _par(rules), _clears(rules)))
    return "\n".join("{:8}{:14}{:7}{:>6}{:>7}  {}".format(*row) for row in rows)


def _describe(rules: Rules) -> str:
    """Return the settings, and then each piece with its id and its share of the deals."""
    settings = {
        "board": f"{rules.size}×{rules.size}",
        "tray": _tray(rules),
        "clears": _clears(rules),
        "points": _points(rules),
        **({"streak": _streak(rules)} if rules.highest_streak > 1 else {}),
        **({"grace": _grace(rules)} if rules.highest_grace else {}),
        "all clear": f"{rules.all_clear_bonus:,}",
        "dealing": _dealing(rules),
        "par": _par(rules),
        "fingerprint": rules.fingerprint + (f" (plays as {rules.preset})" if rules.preset else ""),
        "bag": f"{len(rules.pieces)} pieces, total weight {sum(rules.weights):,}",
    }
    lines = [rules.title, *(f"  {key:13}{value}" for key, value in settings.items())]
    if rules.start:
        lines += [
            "",
            *(f"  {'' if row else 'start':13}{' '.join(marks)}" for row, marks in enumerate(rules.start)),
        ]
    drawings = [
        [f"{piece.id}: {weight / sum(rules.weights):.1%}", *map(" ".join, piece.picture.split("/"))]
        for piece, weight in zip(rules.pieces, rules.weights, strict=True)
    ]
    for start in range(0, len(drawings), _PIECES_IN_A_ROW):
        side_by_side = zip_longest(*drawings[start : start + _PIECES_IN_A_ROW], fillvalue="")
        lines += ["", *("  " + "".join(f"{part:13}" for part in parts).rstrip() for parts in side_by_side)]
    return "\n".join(lines)


def _tray(rules: Rules) -> str:
    parts = [f"{rules.tray_size} slot{'s' * (rules.tray_size > 1)}"]
    parts += ["refilled after each move"] * (rules.refill == "move")
    parts += [f"a preview of {rules.preview}"] * bool(rules.preview)
    return ", ".join(parts + ["pieces may be turned"] * rules.turning)


def _points(rules: Rules) -> str:
    pays = ", ".join(f"{pay:,}" for pay in rules.line_pays)
    cleared = f"{rules.cleared_cell_points:,} a cell cleared; " * bool(rules.cleared_cell_points)
    return f"{rules.cell_points:,} a cell; {cleared}1 to {len(rules.line_pays)} lines at once pay {pays}"


def _streak(rules: Rules) -> str:
    effects = [f"up to {rules.highest_streak:,}"]
    if rules.streak_multiplies:
        effects.append("multiplies what lines pay")
    if rules.streak_bonus:
        effects.append(f"adds {rules.streak_bonus:,} for each earlier step")
    return "; ".join(effects)


def _grace(rules: Rules) -> str:
    more = f", plus {rules.grace_per_piece} for each piece left in the tray" * bool(rules.grace_per_piece)
    return f"moves with no clear that a streak survives: {rules.streak_grace}{more}"


def _dealing(rules: Rules) -> str:
    if not rules.redeals:
        return "a tray that fits nowhere ends the game"
    wanted = "all pieces fit" if rules.redeal_until == "all-fit" else "a piece fits"
    return f"up to {rules.redeals} re-deals until {wanted}; if none fits at all, a swap"


def _par(rules: Rules) -> str:
    return "none" if rules.par is None else f"{rules.par:,}"


def _clears(rules: Rules) -> str:
    return ", ".join(
        f"{height}×{width} boxes" if kind == "boxes" else kind
        for kind, (height, width) in zip(rules.clears, rules.tiles, strict=True)
    )
