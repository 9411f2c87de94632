"""The games as Gymnasium environments. `blockenv.envs.sb3` has the batch for Stable-Baselines3."""

import gymnasium

from blockenv.envs.single import BlockEnv
from blockenv.envs.symmetry import Symmetry, symmetries
from blockenv.envs.vector import BlockVectorEnv
from blockenv.envs.wrappers import MaskInObservation
from blockenv.observations import to_layout

__all__ = ["BlockEnv", "BlockVectorEnv", "MaskInObservation", "Symmetry", "symmetries", "to_layout"]

for _name, _game in {"BlockFit-v0": "fit", "BlockPuzzle-v0": "puzzle"}.items():
    gymnasium.register(
        _name,
        entry_point="blockenv.envs:BlockEnv",
        vector_entry_point="blockenv.envs:BlockVectorEnv",
        kwargs={"game": _game},
        # BlockEnv checks its own calls. Gymnasium's checking wrappers would swallow `env.crowding = 8`.
        order_enforce=False,
        disable_env_checker=True,
    )
