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
    settings = {
        "board": f"{rules.size}×{rules.size}",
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


def preset_toml(name: str | None) -> str:
    """A preset's rules file, to copy and edit."""
    if name is None or name not in PRESETS:
        raise ValueError(f"only a preset's file can be printed; choose from {', '.join(PRESETS)}")
    return preset_file(name).read_text(encoding="utf-8")


def _points(rules: Rules) -> str:
    pays = ", ".join(f"{pay:,}" for pay in rules.line_pays)
    return f"1 a cell; 1 to {len(rules.line_pays)} lines at once pay {pays}"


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
    wanted = "all three pieces fit" if rules.redeal_until == "all-fit" else "a piece fits"
    return f"up to {rules.redeals} re-deals until {wanted}; if none fits at all, a swap"


def _par(rules: Rules) -> str:
    return "none" if rules.par is None else f"{rules.par:,}"


def _clears(rules: Rules) -> str:
    return ", ".join(
        f"{height}×{width} boxes" if kind == "boxes" else kind
        for kind, (height, width) in zip(rules.clears, rules.tiles, strict=True)
    )
