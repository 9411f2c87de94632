"""A user's own Stable-Baselines3 model as an agent, for `--agent sb3:MODEL.zip`."""

import hashlib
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
from blockenv.observations import LAYOUTS, observation_space, read_observations, recorded_rules
from blockenv.parallel import describe_exception
from blockenv.rules import PRESETS, Rules, load_rules

_MASK_KEYS = ("action_mask", "mask")
_HEADS = ("get_distribution", "quantile_net", "q_net")
_REMEDY = "to play it anyway, call it from a BatchPolicy"


class SB3Agent(BatchPolicy):
    """Plays the legal action that a saved policy rates highest, whether or not it was trained with masks.

    Loading unpickles the file, so it runs whatever code that holds. It raises a ValueError unless the model
    would get the game and the observations that it was trained on.

    Args:
        path: the file that `model.save` wrote.
        rules: needed if the file does not record its game. Spaces cannot tell: games share them.

    Attributes:
        digest: a hash of the file.
    """

    def __init__(self, path: Path, rules: Rules | None) -> None:
        if not path.is_file() and path.suffix != ".zip":
            path = path.with_name(f"{path.name}.zip")
        self.network, saved = _load(path)
        space = self.network.observation_space
        self._keys = _observation_and_mask_keys(space)
        space = space[self._keys[0]] if self._keys else space
        named = getattr(self.network, "rules", None) or saved["policy_kwargs"].get("game")
        own = load_rules(named) if named else recorded_rules(saved["action_space"]) or rules
        if own is None:
            fitting = [name for name in PRESETS if _layout(load_rules(name), space, saved["action_space"])]
            found = " and ".join(fitting) or "no preset"
            raise ValueError(f"{path} does not record its game; name it with --game. Its spaces fit {found}")
        if not (layout := _layout(own, space, saved["action_space"])):
            raise ValueError(f"the spaces of {path} fit no observation layout of {own.name}; {_REMEDY}")
        if fault := self._why_untrained_on(own, space, saved):
            raise ValueError(f"{path} {fault}; {_REMEDY}")
        super().__init__(self._choose, layout)
        self.rules, self.digest = own, hashlib.sha256(path.read_bytes()).hexdigest()[:16]

    def _why_untrained_on(self, rules: Rules, space: Any, saved: Mapping[str, Any]) -> str | None:
        """Return what shows that the model did not learn from these rules' raw observations, if anything.

        SB3 saves no wrapper, but it does save the last observations that the model saw.
        """
        last = saved.get("_last_obs")
        if last is None:  # It never learned, or it was saved again after getting a new environment.
            unknown = saved.get("_last_original_obs") is not None or _flat(space).low.min() < 0
            return "does not show whether its observations were normalised" if unknown else None
        try:
            read_observations(rules, last[self._keys[0]] if self._keys else last)
        except ValueError as error:
            return f"was not trained on raw observations of {rules.name}: {error}"
        return None

    def _choose(self, observations: Any, masks: NDArray[np.bool_]) -> NDArray[np.intp]:
        if self._keys:
            mask_type = self.network.observation_space[self._keys[1]].dtype
            observations = dict(zip(self._keys, (observations, masks.astype(mask_type)), strict=True))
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
        network: Any = self.network
        if hasattr(network, "get_distribution"):
            mask = [masks] if isinstance(self.network, MaskableActorCriticPolicy) else []
            return network.get_distribution(observations, *mask).distribution.logits
        if hasattr(network, "quantile_net"):
            return network.quantile_net(observations).mean(dim=1)
        return network.q_net(observations)


def _load(path: Path) -> tuple[Any, dict[str, Any]]:
    """Return a model's policy, which can be built without knowing the algorithm, and its saved attributes."""
    if not zipfile.is_zipfile(path):
        problem = "is cut short or is no zip file" if path.is_file() else "does not exist"
        raise ValueError(f"the SB3 model {path} {problem}; give the file that model.save() wrote")
    unused = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"))
    try:
        saved, weights, _ = load_from_zip_file(path, custom_objects=unused, device="cpu")
        if not saved or "policy_class" not in saved:
            raise ValueError("it holds no policy, or names classes that cannot be imported from this folder")
        with torch.random.fork_rng(devices=[]):
            network = saved["policy_class"](
                saved["observation_space"], saved["action_space"], lambda _: 0, **saved["policy_kwargs"]
            )
        network.load_state_dict(weights["policy"])
    except Exception as error:
        raise ValueError(f"cannot load the SB3 model {path}: {describe_exception(error)}") from error
    if isinstance(network, RecurrentActorCriticPolicy) or not any(hasattr(network, head) for head in _HEADS):
        raise ValueError(f"a {type(network).__name__} is not supported; wrap it in a function of your own")
    network.set_training_mode(False)
    return network, saved


def _observation_and_mask_keys(space: spaces.Space[Any]) -> list[str]:
    """Return the two keys of a space that holds both an observation and a mask, and otherwise none."""
    keys = sorted(space.spaces, key=_MASK_KEYS.__contains__) if isinstance(space, spaces.Dict) else []
    return keys if len(keys) == 2 and keys[1] in _MASK_KEYS else []


def _layout(rules: Rules, space: Any, actions: Any) -> str | None:
    """Return the layout in which these rules' observations fit a model's spaces, if there is one."""
    for layout in LAYOUTS if getattr(actions, "n", None) == rules.action_count else ():
        ours: Any = observation_space(rules, layout)
        if _shape(ours) == _shape(space) and (_flat(ours).high <= _flat(space).high).all():
            return layout
    return None


def _shape(space: Any) -> object:
    return {key: part.shape for key, part in space.items()} if isinstance(space, Mapping) else space.shape


def _flat(space: Any) -> Any:
    return spaces.flatten_space(space)
