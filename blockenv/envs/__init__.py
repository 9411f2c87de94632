"""The games as Gymnasium environments. `blockenv.envs.sb3` has the batch for Stable-Baselines3."""

import gymnasium

from blockenv.envs.single import BlockEnv
from blockenv.envs.vector import BlockVectorEnv

__all__ = ["BlockEnv", "BlockVectorEnv"]

for _name, _game in {"BlockFit-v0": "fit", "BlockPuzzle-v0": "puzzle"}.items():
    gymnasium.register(
        _name,
        entry_point="blockenv.envs:BlockEnv",
        vector_entry_point="blockenv.envs:BlockVectorEnv",
        kwargs={"game": _game},
    )
