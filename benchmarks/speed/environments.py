"""The rows for stepping: one environment, Gymnasium batches and SB3 batches."""

import functools
import gc
import tracemalloc
from collections.abc import Iterator
from typing import Any

import gymnasium

from benchmarks.speed import timing
from benchmarks.speed.table import GAMES, Round, Row, best_rates, for_each_game

CARTPOLE = "CartPole-v1"
_STEPS_A_ROUND = 2**18


def single_rows(repeats: int, peers: dict[str, gymnasium.Env[Any, Any]]) -> Iterator[Row]:
    """One environment, beside CartPole and any peers."""
    rounds = {name: timing.peer(env, 500) for name, env in peers.items()}
    for prefix, name in {"cartpole": CARTPOLE, **GAMES}.items():
        rounds[f"{prefix} bare"] = timing.single(gymnasium.make(name).unwrapped, 5000)
        rounds[f"{prefix} made"] = timing.single(gymnasium.make(name), 5000)
    rate = functools.partial(for_each_game, best_rates(rounds, repeats))
    what = "one environment, unwrapped"
    yield Row(what, rate("bare"), "CartPole, unwrapped", rate("cartpole bare"), least=3.5)
    for name in peers:
        yield Row(what, rate("bare"), f"`{name.rpartition(':')[2]}`", rate(name), least=20)
    yield Row("one from `gymnasium.make`", rate("made"), "CartPole, likewise", rate("cartpole made"))


def batch_rows(repeats: int) -> Iterator[Row]:
    """The native vector environment, beside CartPole's and beside itself."""
    rounds = {f"cartpole {count}": _batch(CARTPOLE, count) for count in (256, 4096)}
    for game, name in GAMES.items():
        rounds |= {f"{game} {count}": _batch(name, count) for count in (256, 4096, 65536)}
        rounds[f"{game} filling"] = timing.filling(gymnasium.make_vec(name, 256), _STEPS_A_ROUND // 256)
        rounds[f"{game} threads"] = _batch(name, 4096, threads=2)
        rounds[f"{game} same step"] = _batch(name, 4096, autoreset_mode="SameStep", observation="flat")
    rate = functools.partial(for_each_game, best_rates(rounds, repeats))
    yield Row("256 games", rate("256"), "256 CartPoles", rate("cartpole 256"), least=3)
    yield Row("256 games", rate("256"), "the limit: only filling a step's arrays", rate("filling"))
    yield Row("4,096 games", rate("4096"), "4,096 CartPoles", rate("cartpole 4096"), least=1.2)
    yield Row("4,096 games, two threads", rate("threads"), "one thread", rate("4096"), least=1.5)
    yield Row("4,096 games, same-step, `flat`", rate("same step"), "next-step, `dict`", rate("4096"))
    yield Row("65,536 games", rate("65536"), "4,096 games", rate("4096"), least=0.5)
    held = [bytes_held(name, 65536) / 65536 for name in GAMES.values()]
    yield Row("65,536 games, bytes held a game", held, "100 bytes", [100] * len(GAMES), most=1)


def sb3_rows(repeats: int) -> Iterator[Row]:
    """`BlockVecEnv` beside SB3's own batch of our single environments."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    from blockenv.envs.sb3 import BlockVecEnv

    rounds = {}
    for game, name in GAMES.items():
        rounds[f"{game} ours"] = timing.sb3(BlockVecEnv(game, 256), 64)
        rounds[f"{game} dummy"] = timing.sb3(DummyVecEnv([functools.partial(gymnasium.make, name)] * 256), 8)
    rate = functools.partial(for_each_game, best_rates(rounds, repeats))
    yield Row("`BlockVecEnv`, 256 games", rate("ours"), "`DummyVecEnv`", rate("dummy"), least=20)


def _batch(name: str, count: int, **settings: Any) -> Round:
    return timing.vector(gymnasium.make_vec(name, count, **settings), max(_STEPS_A_ROUND // count, 8))


def bytes_held(name: str, count: int) -> int:
    """Return the bytes that a running batch holds once its caller has dropped the results."""
    for is_measured in False, True:  # The first batch loads the kernel, which all batches share.
        if is_measured:
            tracemalloc.start()
        env: Any = gymnasium.make_vec(name, count)
        env.reset(seed=0)
        env.step(env.action_masks().argmax(axis=1))
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held
