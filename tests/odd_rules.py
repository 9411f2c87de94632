"""Rules that reach the corners which the presets miss: every size, every kind of region, tiny bags."""

from blockenv import Rules

_SMALL = ["#", {"pictures": ["##", "##/#.", "###"], "ways": "all", "weight": 3}]
_LARGE = [
    {"pictures": ["#####", "#...#/...../...../...../#....", "#.#"], "ways": "turns"},
    "#####/#####/#####/#####/#####",
]
_SCORING = {"highest_streak": 3, "line_bonus": 7, "all_clear_bonus": 55}

ODD_RULES = {
    name: Rules.from_dict({"name": name, "pieces": _SMALL + _LARGE, **_SCORING, **settings})
    for name, settings in {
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
    }.items()
}
