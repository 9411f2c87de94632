"""How the threads of a `Crew` share one step of a batch, in compiled code.

Each member claims chunks from its own stretch of the games, which keeps them in its core's cache, and then
from the others' stretches. So a member that is late, or never comes, holds nobody up.
"""

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.atomics import fetch_add, poll
from blockenv.compiler.jit import inline

CHUNK = 64
_PATIENCE = 3000  # Turns of a waiting loop: 0.2 ms at most, a few times what waking a thread takes.

Tally = NDArray[np.int64]
_COUNTER = np.dtype(np.int64)


def new_tally(members: int) -> Tally:
    """A step's counters, one a cache line: the games claimed in each stretch, and last the games done."""
    return np.zeros((members + 1, 16), _COUNTER)


@inline
def clock_in(bell: Tally, member: int) -> int:
    """Member 0 rings for the others, now that it has let go of the GIL. Gives the number of rings so far."""
    return int(fetch_add(bell, int(member == 0)))


@inline
def claim(tally: Tally, member: int, games: int) -> tuple[int, int]:
    """The start and stop of a chunk that nobody else has; the two are equal when none is left."""
    members = len(tally) - 1
    length = (games + members - 1) // members
    for turn in range(member, member + members):
        stretch = turn - members if turn >= members else turn
        start = stretch * length + fetch_add(tally[stretch], CHUNK)
        stop = min((stretch + 1) * length, games)
        if start < stop:
            return start, min(start + CHUNK, stop)
    return 0, 0


@inline
def hand_in(tally: Tally, games: int) -> None:
    """Count a chunk as done."""
    fetch_add(tally[-1], games)


@inline
def clock_out(tally: Tally, bell: Tally, member: int, rings: int, games: int) -> bool:
    """Wait a little: member 0 for every game to be done, the others for the next step. Did it come?

    Waiting here, without the GIL, spares both sides a sleep and a wake-up that cost as much as 500 games.
    """
    for _ in range(_PATIENCE):  # noqa: SIM110 (compiled code has no generators)
        if (poll(tally[-1]) == games) if member == 0 else (poll(bell) != rings):
            return True
    return False
