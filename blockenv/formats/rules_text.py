"""Rules in words and pictures, for `blockenv rules`."""

from itertools import zip_longest

from blockenv.formats.rules_file import preset_file
from blockenv.rules import PRESETS, Rules, load_rules

_PIECES_IN_A_ROW = 6


def list_games() -> str:
    """A table of the presets."""
    rows = [("game", "title", "board", "pieces", "par", "clears")]
    for rules in map(load_rules, PRESETS):
        board = f"{rules.size}×{rules.size}"
        rows.append((rules.name, rules.title, board, str(len(rules.pieces)), _par(rules), _clears(rules)))
    return "\n".join("{:8}{:14}{:7}{:>6}{:>7}  {}".format(*row) for row in rows)


def describe(rules: Rules) -> str:
    """The settings, and then each piece with its id and its share of the deals."""
    pays = ", ".join(f"{rules.line_bonus * lines * (lines + 1) // 2:,}" for lines in (1, 2, 3))
    streak = f", times a streak of up to {rules.highest_streak}" if rules.highest_streak > 1 else ""
    redeals = f"up to {rules.redeals} re-deals, then a swap" if rules.redeals else "ends the game"
    settings = {
        "board": f"{rules.size}×{rules.size}",
        "clears": _clears(rules),
        "points": f"1 a cell; 1, 2, 3… lines pay {pays}…{streak}",
        "all clear": f"{rules.all_clear_bonus:,}",
        "dead tray": redeals,
        "par": _par(rules),
        "fingerprint": rules.fingerprint + (f" (plays as {rules.preset})" if rules.preset else ""),
        "bag": f"{len(rules.pieces)} pieces, total weight {sum(rules.weights):,}",
    }
    lines = [rules.title, *(f"  {key:13}{value}" for key, value in settings.items())]
    drawings = [
        [f"{piece.id}: {weight / sum(rules.weights):.1%}"]
        + [" ".join(row.replace(".", " ")) for row in piece.picture.split("/")]
        for piece, weight in zip(rules.pieces, rules.weights, strict=True)
    ]
    for start in range(0, len(drawings), _PIECES_IN_A_ROW):
        side_by_side = zip_longest(*drawings[start : start + _PIECES_IN_A_ROW], fillvalue="")
        lines += ["", *("  " + "".join(f"{part:13}" for part in parts).rstrip() for parts in side_by_side)]
    return "\n".join(lines)


def preset_toml(name: str | None) -> str:
    """A preset's rules file, to copy and edit."""
    if name is None or name not in PRESETS:
        raise ValueError(f"only a preset's file can be printed; choose from {', '.join(PRESETS)}")
    return preset_file(name).read_text(encoding="utf-8")


def _par(rules: Rules) -> str:
    return "none" if rules.par is None else f"{rules.par:,}"


def _clears(rules: Rules) -> str:
    return ", ".join(
        f"{height}×{width} boxes" if kind == "boxes" else kind
        for kind, (height, width) in zip(rules.clears, rules.tiles, strict=True)
    )
