"""The baselines that learn, and one run of one of them."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sb3_contrib import MaskablePPO

from blockenv.evaluation import BatchPolicy, Result, evaluate
from blockenv.training import AfterstatePolicy
from examples import maskable_ppo, masked_dqn

Watch = Callable[[int, BatchPolicy], None]


class Point(NamedTuple):
    """A point of a learning curve. The CPU time leaves out that of the checks."""

    steps: int
    cpu_seconds: float
    mean_score: float


def _ppo(model: MaskablePPO, steps: int, watch: Watch) -> BatchPolicy:
    agent = maskable_ppo.as_agent(model)

    def on_step(*_: Any) -> bool:
        watch(model.num_timesteps, agent)
        return True

    model.learn(steps, on_step)
    return agent


def _placement_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed), steps, watch)


def _afterstate_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed, AfterstatePolicy, game=game), steps, watch)


def _dense_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed, "MultiInputPolicy"), steps, watch)


def _placement_dqn(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    for played, agent in masked_dqn.train(game, steps, seed):
        watch(played, agent)
    return agent


LEARNERS = {
    "placement-ppo": _placement_ppo,
    "placement-dqn": _placement_dqn,
    "dense-ppo": _dense_ppo,
    "afterstate-ppo": _afterstate_ppo,
}


def run(
    learner: str, game: str, seed: int, steps: int, checks: int, boards: str
) -> tuple[list[Point], Result]:
    """Train, with evenly spaced checks on `boards`. Gives the curve, and the last weights' games."""
    curve: list[Point] = []
    began = time.process_time()

    def check(played: int, agent: BatchPolicy) -> Result:
        nonlocal began
        spent = time.process_time() - began
        result = evaluate(agent, game, boards)
        curve.append(Point(played, spent, result.mean))
        began = time.process_time() - spent
        return result

    def watch(played: int, agent: BatchPolicy) -> None:
        if len(curve) + 1 < checks and played >= steps * (len(curve) + 1) / checks:
            check(played, agent)

    result = check(steps, LEARNERS[learner](game, seed, steps, watch))
    return curve, result
