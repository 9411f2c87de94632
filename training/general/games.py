"""Made-up rules to train the general networks on."""

import itertools
from collections.abc import Iterator

import numpy as np

from blockenv.agents.search.features.geometry import least_way, shapes
from blockenv.evaluation import measure_survival
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules

_SIZES = range(6, 12)
_CLASSIC_LIFE = 30, 300  # In moves. Easier rules show no danger, and harder ones no skill.
_MOST_PIECES = 48
_STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def made_up_games(rng: np.random.Generator) -> Iterator[Rules]:
    """Rules with random bags, of each board size in turn."""
    for size in itertools.cycle(_SIZES):
        yield next(rules for rules in (_rules(size, rng) for _ in itertools.count()) if _is_fair(rules))


def _rules(size: int, rng: np.random.Generator) -> Rules:
    side, block_share = min(size - 2, LARGEST), rng.uniform(0.2, 0.9)
    drawn = (
        _block(side, size + 5, rng) if rng.random() < block_share else _grown(side, rng)
        for _ in range(rng.integers(5, 17))
    )
    pictures = {least_way(Piece(picture)): picture for picture in drawn}
    pieces = [
        {"picture": each, "ways": "turns", "weight": int(rng.integers(1, 5))} for each in pictures.values()
    ]
    return Rules.from_dict({"size": size, "pieces": pieces})


def _block(side: int, most_cells: int, rng: np.random.Generator) -> str:
    """A bar or a rectangle."""
    width = int(rng.integers(1, side + 1))
    height = 1 if rng.random() < 0.4 else int(rng.integers(1, min(most_cells // width, side) + 1))
    return "/".join(["#" * width] * height)


def _grown(side: int, rng: np.random.Generator) -> str:
    """Three to six cells, each beside an earlier one."""
    cells, count = {(0, 0)}, rng.choice([3, 4, 4, 5, 5, 6])
    while len(cells) < count:
        row, col = rng.choice(sorted(cells)) + rng.choice(_STEPS)
        if np.ptp([*cells, (row, col)], axis=0).max() < side:
            cells.add((row, col))
    rows, cols = (range(min(each), max(each) + 1) for each in zip(*cells, strict=True))
    return "/".join("".join(".#"[(row, col) in cells] for col in cols) for row in rows)


def _is_fair(rules: Rules) -> bool:
    if len(rules.pieces) > _MOST_PIECES or len(shapes(rules)) < 3:
        return False
    life = measure_survival("classic", rules, 3000, jobs=1).moves_per_death.value
    return _CLASSIC_LIFE[0] <= life <= _CLASSIC_LIFE[1]
