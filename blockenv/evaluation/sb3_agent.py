"""A user's own Stable-Baselines3 model as an agent, for `--agent sb3:MODEL.zip`."""

import hashlib
import itertools
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.errors import describe_exception
from blockenv.observations import LAYOUTS, observation_space
from blockenv.rules import PRESETS, Rules, load_rules

_MASK_KEYS = ("action_mask", "mask")
_WAYS = ("get_distribution", "quantile_net", "q_net")


class SB3Agent(BatchPolicy):
    """Plays the legal action that a policy likes best, whether or not it was trained with masks.

    Attributes:
        digest: a hash of the model's file.
    """

    def __init__(self, network: Any, rules: Rules, layout: str, digest: str) -> None:
        super().__init__(self._choose, layout)
        self.network, self.rules, self.digest = network, rules, digest

    def _choose(self, observations: Any, masks: NDArray[np.bool_]) -> NDArray[np.intp]:
        space = self.network.observation_space
        if keys := _keys_with_mask(space):
            observations = {keys[0]: observations, keys[1]: masks.astype(space[keys[1]].dtype)}
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # How a sum is split among threads changes its last bits.
        try:
            with torch.no_grad():
                ratings = self._rate(self.network.obs_to_tensor(observations)[0], masks).numpy()
        finally:
            torch.set_num_threads(threads)
        if np.isnan(ratings[masks]).any():
            raise ValueError("the model rates a legal move as NaN")
        return np.where(masks, np.nan_to_num(ratings), -np.inf).argmax(axis=1)  # type: ignore[no-any-return]

    def _rate(self, observations: Any, masks: NDArray[np.bool_]) -> Any:
        network = self.network
        if isinstance(network, MaskableActorCriticPolicy):
            masked: Any = network.get_distribution(observations, masks)
            return masked.distribution.logits
        if hasattr(network, "get_distribution"):
            return network.get_distribution(observations).distribution.logits
        if hasattr(network, "quantile_net"):
            return network.quantile_net(observations).mean(dim=1)
        return network.q_net(observations)


def load_model(path: Path, rules: Rules | None) -> SB3Agent:
    """The model that `save` wrote. This unpickles, so it runs whatever code the file holds.

    Without `rules`, the game is the one that the policy names, else the first preset with its spaces.
    """
    if not path.is_file():
        path = path.with_name(f"{path.name}.zip") if path.suffix != ".zip" else path
    if not zipfile.is_zipfile(path):
        problem = "is cut short or is no zip file" if path.is_file() else "does not exist"
        raise ValueError(f"the SB3 model {path} {problem}; give the file that model.save() wrote")
    try:
        network, named_game = _read_network(path)
    except Exception as error:
        raise ValueError(f"cannot load the SB3 model {path}: {describe_exception(error)}") from error
    if isinstance(network, RecurrentActorCriticPolicy) or not any(hasattr(network, way) for way in _WAYS):
        raise ValueError(f"a {type(network).__name__} is not supported; wrap it in a function of your own")
    named = named_game or rules
    games = [load_rules(game) for game in ([named] if named else PRESETS)]
    # Games of one size differ only in the bound on the streak, so equal spaces come before equal shapes.
    for describe, game, layout in itertools.product((_itself, _shape), games, LAYOUTS):
        same_actions = getattr(network.action_space, "n", None) == game.action_count
        if same_actions and describe(observation_space(game, layout)) == describe(_space_seen(network)):
            return SB3Agent(network, game, layout, hashlib.sha256(path.read_bytes()).hexdigest()[:16])
    raise ValueError(
        f"the spaces of {path} fit no observation layout of {games[0].name if named else 'any preset'}; "
        "name its game with --game, or give its own transform to a BatchPolicy"
    )


def _read_network(path: Path) -> tuple[Any, Any]:
    """The policy alone, which spares us knowing the algorithm, and any game that it names."""
    unused = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"))
    data, weights, _ = load_from_zip_file(path, custom_objects=unused, device="cpu")
    if not data or "policy_class" not in data:
        raise ValueError("it holds no policy, or names classes that cannot be imported from this folder")
    settings = data["policy_kwargs"]
    with torch.random.fork_rng(devices=[]):
        network = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0, **settings
        )
    network.load_state_dict(weights["policy"])
    network.set_training_mode(False)
    rules = getattr(network, "rules", None)
    return network, rules if isinstance(rules, Rules) else settings.get("game")


def _space_seen(network: Any) -> Any:
    """The space of the network's observations, without any mask that they hold."""
    keys = _keys_with_mask(network.observation_space)
    return network.observation_space[keys[0]] if keys else network.observation_space


def _keys_with_mask(space: spaces.Space[Any]) -> list[str]:
    """The keys of the observation and of the mask, in a space that holds both; else none."""
    keys = sorted(space.spaces, key=_MASK_KEYS.__contains__) if isinstance(space, spaces.Dict) else []
    return keys if len(keys) == 2 and keys[1] in _MASK_KEYS else []


def _itself(space: spaces.Space[Any]) -> object:
    return space


def _shape(space: spaces.Space[Any]) -> object:
    return {key: part.shape for key, part in space.items()} if isinstance(space, Mapping) else space.shape
