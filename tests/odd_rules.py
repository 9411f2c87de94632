"""Rules that reach the corners which the presets miss: every size, every kind of region, tiny bags."""

from blockenv import Rules

_SMALL = ["#", {"pictures": ["##", "##/#.", "###"], "ways": "all", "weight": 3}]
_LARGE = [
    {"pictures": ["#####", "#...#/...../...../...../#....", "#.#"], "ways": "turns"},
    "#####/#####/#####/#####/#####",
]
_SCORING = {"highest_streak": 3, "line_bonus": 7, "all_clear_bonus": 55}


def _table(changes):
    return {
        name: Rules.from_dict({"name": name, "pieces": _SMALL + _LARGE, **_SCORING, **settings})
        for name, settings in changes.items()
    }


ODD_RULES = _table(
    {
        "five": {"size": 5, "redeals": 1},
        "five-dead-trays": {"size": 5, "redeals": 25, "pieces": ["###/###/###", "##/##"]},
        "six-wide-boxes": {"size": 6, "clears": ["rows", "columns", "boxes"], "box": [2, 3]},
        "seven-rows": {"size": 7, "clears": ["rows"], "highest_streak": 100},
        "eight-boxes-only": {"size": 8, "clears": ["boxes"], "box": [4, 2], "redeals": 25},
        "nine-columns": {"size": 9, "clears": ["columns"], "line_bonus": 0},
        "ten-small-boxes": {"size": 10, "clears": ["columns", "boxes"], "box": [2, 2]},
        "eleven": {"size": 11, "redeals": 3},
        "eleven-heavy": {"size": 11, "pieces": [{"pictures": ["#####", "#/#/#"], "weight": 2**30}]},
        "six-graceful": {
            "size": 6,
            "line_points": [18, 46, 5, 102, 130, 0, 186, 214, 242, 270],
            "streak_multiplies": False,
            "streak_bonus": 10,
            "grace_per_piece": 2,
            "line_bonus": 10,
        },
        "seven-long-streaks": {"size": 7, "highest_streak": 1000, "streak_bonus": 3},
        "six-fair-level": {
            "size": 6,
            "redeals": 2,
            "redeal_until": "all-fit",
            "start": ["#.#...", "..#.#.", "......", "##...#", "......", ".#..##"],
        },
    }
)

_TURNABLE = ["#", "##", "###", "##/#.", ".##/##.", "###/#..", "##/##", "#..#", "###/###/###"]

# Other trays than three pieces, dealt together and placed as drawn. Fewer tests loop over these.
OTHER_TRAYS = _table(
    {
        "one-slot": {"size": 5, "tray_size": 1, "cell_points": 0},
        "two-turning": {
            "size": 6,
            "tray_size": 2,
            "turning": True,
            "pieces": _TURNABLE,
            "redeals": 2,
            "redeal_until": "all-fit",
            "clears": ["rows", "boxes"],
            "box": [2, 3],
            "cleared_cell_points": 3,
        },
        "four-graceful": {"size": 6, "tray_size": 4, "redeals": 1, "grace_per_piece": 2, "cell_points": 4},
        "refill": {"size": 7, "refill": "move", "streak_grace": 1, "cleared_cell_points": 1000},
        "one-and-four-to-come": {"size": 6, "tray_size": 1, "refill": "move", "preview": 4, "pieces": _SMALL},
        "nine-with-everything": {
            "size": 9,
            "tray_size": 4,
            "refill": "move",
            "preview": 2,
            "turning": True,
            "pieces": _TURNABLE,
            "clears": ["rows", "columns", "boxes"],
            "box": [3, 3],
            "cell_points": 1000,
            "cleared_cell_points": 2,
        },
    }
)
