"""Timing `step` and `reset` alone, under uniformly random legal play.

Choosing a move costs more than playing it. So the moves are chosen once, and played again from the same seed
while the clock runs.
"""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from benchmarks.speed.table import Round

SETTLING_STEPS = 24
"""A batch's games all start on empty boards. After this many steps they are at every stage."""


def random_legal(masks: NDArray[Any], random: np.random.Generator) -> NDArray[np.int64]:
    """Return a legal action for each row of masks, all equally likely. A row with none gets any action."""
    legal, width = np.flatnonzero(masks != 0), masks.shape[1]
    bounds = np.searchsorted(legal, np.arange(len(masks) + 1) * width)
    chosen = bounds[:-1] + (random.random(len(masks)) * np.diff(bounds)).astype(np.int64)
    return np.asarray(np.append(legal, 0)[chosen] % width)


def _random_action(env: gymnasium.Env[Any, Any], info: dict[str, Any], random: np.random.Generator) -> int:
    if "action_mask" in info:
        legal = np.flatnonzero(info["action_mask"])
    elif hasattr(env, "action_masks"):
        legal = np.flatnonzero(env.action_masks())
    else:
        return int(env.action_space.sample())
    return int(legal[int(random.random() * len(legal))])


def single(env: gymnasium.Env[Any, Any], steps: int) -> Round:
    """Time one environment that a seed makes repeatable."""
    random, actions, info = np.random.default_rng(0), [], env.reset(seed=0)[1]
    for _ in range(steps):
        actions.append(_random_action(env, info, random))
        *_, terminated, truncated, info = last = env.step(actions[-1])
        if terminated or truncated:
            info = env.reset()[1]

    def play() -> float:
        env.reset(seed=0)
        started = time.perf_counter()
        for action in actions:
            result = env.step(action)
            if result[2] or result[3]:
                env.reset()
        seconds = time.perf_counter() - started
        np.testing.assert_equal(result, last, "the replay left the recorded games")
        return steps / seconds

    return play


def peer(env: gymnasium.Env[Any, Any], steps: int) -> Round:
    """Time an environment that may ignore seeds. The clock stops while each move is chosen."""
    random = np.random.default_rng(0)

    def play() -> float:
        seconds, info = 0.0, env.reset()[1]
        for _ in range(steps):
            action = _random_action(env, info, random)
            seconds -= time.perf_counter()
            *_, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                info = env.reset()[1]
            seconds += time.perf_counter()
        return steps / seconds

    return play


def vector(env: Any, steps: int) -> Round:
    """Time a Gymnasium vector environment. A step that only restarts a game counts, as for CartPole."""
    random = np.random.default_rng(0)

    def choose() -> Any:
        masked = hasattr(env, "action_masks")
        return random_legal(env.action_masks(), random) if masked else env.action_space.sample()

    return _batch(lambda: env.reset(seed=0), choose, env.step, steps)


def filling(env: Any, steps: int) -> Round:
    """Time no game at all: only making new arrays like a step's, and writing every byte."""
    env.reset(seed=0)
    observations, *outcome, infos = env.step(env.action_masks().argmax(axis=1))
    arrays = [*observations.values(), *outcome, *(each for key, each in infos.items() if key[0] != "_")]
    sizes = [each.nbytes for each in arrays]

    def play() -> float:
        started = time.perf_counter()
        for _ in range(steps):
            for size in sizes:
                np.empty(size, np.int8).fill(1)
        return steps * int(env.num_envs) / (time.perf_counter() - started)

    return play


def sb3(env: Any, steps: int) -> Round:
    """Time an SB3 vector environment, with masks fetched at every step as `MaskablePPO` fetches them."""
    from sb3_contrib.common.maskable.utils import get_action_masks

    random = np.random.default_rng(0)

    def restart() -> None:
        env.seed(0)
        env.reset()

    def step(actions: Any) -> Any:
        get_action_masks(env)
        return env.step(actions)

    return _batch(restart, lambda: random_legal(get_action_masks(env), random), step, steps)


def _batch(
    restart: Callable[[], Any], choose: Callable[[], Any], step: Callable[[Any], Any], steps: int
) -> Round:
    restart()
    actions = []
    for _ in range(SETTLING_STEPS + steps):
        actions.append(choose())
        last = step(actions[-1])
    last_rewards = last[1].copy()

    def play() -> float:
        restart()
        for each in actions[:SETTLING_STEPS]:
            result = step(each)
        started = time.perf_counter()
        for each in actions[SETTLING_STEPS:]:
            result = step(each)  # Held until the next step has returned, as in a training loop.
        seconds = time.perf_counter() - started
        np.testing.assert_equal(result[1], last_rewards, "the replay left the recorded games")
        return steps * len(last_rewards) / seconds

    return play
