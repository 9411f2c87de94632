"""From seeds to the counters behind the streams of board numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.engine.dealing import GOLDEN, mix
from blockenv.validation import whole_number

Seeds = int | Sequence[int | None] | None


def spread(seeds: Seeds, games: int) -> list[int | None]:
    """A seed for each game of a batch. Counting up from one seed would give seeds 0 and 1 common games."""
    if seeds is None:
        return [None] * games
    if not np.iterable(seeds):
        sequence = np.random.SeedSequence(whole_number("seed", seeds, 0))
        return list(sequence.generate_state(games, np.uint64).tolist())
    listed: list[Any] = list(seeds)
    if len(listed) != games:
        raise ValueError(f"got {len(listed)} seeds for {games} games; give one integer, or one for each game")
    return [None if seed is None else whole_number("seed", seed, 0) for seed in listed]


def streams(seeds: Sequence[int]) -> NDArray[np.uint64]:
    """The first counter of each seed's stream. Mixing sets the streams of neighbouring seeds far apart."""
    words = [seed if seed < 2**64 else _folded(seed) for seed in seeds]
    return np.asarray(mix(np.array(words, np.uint64) + GOLDEN))


def _folded(seed: int) -> int:
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
