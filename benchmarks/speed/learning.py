"""The row for training: `AfterstatePolicy` on `BlockVecEnv`, beside `MaskablePPO` as it comes."""

import functools
import time
from collections.abc import Iterator
from typing import Any

import gymnasium

from benchmarks.speed.table import GAMES, Row

_RECIPE: dict[str, Any] = {"n_steps": 64, "batch_size": 512, "n_epochs": 2, "learning_rate": 3e-3}
_BATCH = 128
_STEPS = 8 * 2048  # One round of the stock settings, and two of ours.


def learning_rows() -> Iterator[Row]:
    """Steps a second of `learn`, playing and updating included, on one thread."""
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    from blockenv.envs.sb3 import BlockVecEnv
    from blockenv.training import AfterstatePolicy

    torch.set_num_threads(1)
    ours, stock = [], []
    for game, name in GAMES.items():
        env, settings = BlockVecEnv(game, _BATCH), {"policy_kwargs": {"game": game}, **_RECIPE}
        model = MaskablePPO(AfterstatePolicy, env, seed=0, device="cpu", **settings)
        model.learn(1)  # Loads the compiled code.
        ours.append(_steps_a_second(model))
        singles = DummyVecEnv([functools.partial(gymnasium.make, name)] * 8)
        stock.append(_steps_a_second(MaskablePPO("MultiInputPolicy", singles, seed=0, device="cpu")))
    yield Row("training `AfterstatePolicy`", ours, "stock `MaskablePPO`", stock, least=14)


def _steps_a_second(model: Any) -> float:
    started = time.perf_counter()
    model.learn(_STEPS)
    return float(model.num_timesteps / (time.perf_counter() - started))
