"""`AfterstatePolicy`: an SB3 policy that rates the position after each legal move."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.type_aliases import GymEnv, PyTorchObs, Schedule
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from blockenv.agents.afterstates import batch_afterstates, feature_names
from blockenv.agents.checkpoint import Checkpoint
from blockenv.envs.layouts import observation_space as observation_space_of
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules
from blockenv.training.rating_policy import ILLEGAL, RatingPolicy
from blockenv.training.starting_point import find_checkpoint
from blockenv.training.torch_networks import as_network, linear_layers, load_network, new_module


class AfterstatePolicy(RatingPolicy):
    """One small network rates the afterstate of each legal move, and the ratings' softmax is the policy.

    A second network values a position by the afterstate of its best-rated move.

    The policy takes the default observation and finds the legal moves itself. A mask can only rule out more.

    Args:
        game: the rules. SB3 hands a policy only the spaces, and two games can share those.
        actor_widths: the hidden layers of the network that rates moves.
        critic_widths: the hidden layers of the network that values positions.
        features: the names of the networks' inputs; by default those that `afterstates.feature_names` lists.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        game: RulesSource | None = None,
        actor_widths: Sequence[int] = (64,),
        critic_widths: Sequence[int] = (64,),
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        use_sde: bool = False,
        features: Sequence[str] | None = None,
    ) -> None:
        if game is None:
            raise ValueError('AfterstatePolicy must be told its game: policy_kwargs={"game": "fit"}')
        self.rules = _lasting_rules(game, observation_space)
        self.actor_widths, self.critic_widths = tuple(actor_widths), tuple(critic_widths)
        self.features = tuple(feature_names(self.rules) if features is None else features)
        self._check(observation_space)
        super().__init__(
            observation_space, action_space, lr_schedule, optimizer_class, optimizer_kwargs, use_sde
        )

    def checkpoint(self) -> Checkpoint:
        """The weights as a checkpoint, whose `save(path)` writes a file that `--agent` takes."""
        return Checkpoint(
            self.rules, as_network(self.actor, self.features), as_network(self.critic, self.features)
        )

    def _rate_and_value(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        ratings, best_features = self._rate(obs)
        if not ratings.detach().sum().isfinite():
            raise FloatingPointError("the policy's ratings, and so its loss, are no longer finite")
        return ratings, self.critic(best_features)

    def _rate(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        """The actor's ratings, shape `(batch, actions)`, and the features of each best move, or zeros."""
        assert isinstance(obs, dict)
        if torch.jit.is_tracing() or torch.compiler.is_exporting():  # type: ignore[attr-defined, no-untyped-call]
            raise RuntimeError(
                "AfterstatePolicy cannot be traced or exported: its features come from outside torch, "
                "so the result would be one constant action"
            )
        observations = {key: part.numpy(force=True) for key, part in obs.items()}
        moves = batch_afterstates(self.rules, observations, self.features)
        games, actions, features = (
            torch.as_tensor(each, device=self.device) for each in (moves.games, moves.actions, moves.features)
        )
        ratings = features.new_full((len(obs["board"]), self.rules.action_count), ILLEGAL)
        ratings.index_put_((games, actions), self.actor(features)[:, 0])
        is_best = actions == ratings.argmax(1)[games]
        best_features = features.new_zeros((len(ratings), features.shape[1]))
        return ratings, best_features.index_put_((games[is_best],), features[is_best])

    def _check(self, space: spaces.Space[Any]) -> None:
        if space != observation_space_of(self.rules, "dict"):
            raise ValueError(
                f"AfterstatePolicy needs the default observation of {self.rules.name}; check the game in "
                'policy_kwargs, and make the environment with observation="dict" and no observation wrapper'
            )

    def _build_networks(self) -> None:
        inputs = len(self.features)
        self.actor = new_module([inputs, *self.actor_widths, 1])
        self.critic = new_module([inputs, *self.critic_widths, 1])
        for module in (self.actor, self.critic):
            *hidden, last = linear_layers(module)
            for layer in hidden:
                self.init_weights(layer, gain=np.sqrt(2))
            self.init_weights(last, gain=0.01)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in ("actor_widths", "critic_widths", "features")}
        return super()._get_constructor_parameters() | settings | {"game": self.rules}


def _lasting_rules(game: RulesSource, space: spaces.Space[Any]) -> Rules:
    """The game's rules, in a way that lets a saved model load without its rules file.

    SB3 saves `policy_kwargs` as they were given, out of a policy's reach. It also saves the observation
    space, so the rules that a path led to are noted there.
    """
    if not isinstance(game, str | os.PathLike) or game in PRESETS:
        return load_rules(game)
    noted: dict[str, Rules] = vars(space).setdefault("rules_by_path", {})
    path = os.fspath(game)
    if path not in noted:
        noted[path] = load_rules(game)
    return noted[path]


def load_model(source: str | os.PathLike[str], env: GymEnv | None = None, **settings: Any) -> MaskablePPO:
    """A `MaskablePPO` that plays a checkpoint's moves, and can go on learning.

    Args:
        source: a checkpoint's path, or a game's name for the checkpoint that ships for it.
        env: what it learns on; by default one game under the checkpoint's rules.
        settings: further arguments of `MaskablePPO`.
    """
    checkpoint = find_checkpoint(source)
    env = BlockVecEnv(checkpoint.rules) if env is None else env
    checkpoint.require_rules(_rules_of(env) or checkpoint.rules)
    arguments = policy_arguments(checkpoint) | settings.pop("policy_kwargs", {})
    model = MaskablePPO(AfterstatePolicy, env, policy_kwargs=arguments, **settings)
    load_weights(model.policy, checkpoint)
    return model


def policy_arguments(checkpoint: Checkpoint) -> dict[str, Any]:
    """The `policy_kwargs` that give a policy of this checkpoint's shape."""
    critic = checkpoint.critic if _has_critic(checkpoint) else checkpoint.actor
    widths = {"actor_widths": checkpoint.actor.widths[1:-1], "critic_widths": critic.widths[1:-1]}
    return {"game": checkpoint.rules, "features": checkpoint.actor.features, **widths}


def load_weights(policy: Any, checkpoint: Checkpoint) -> None:
    """Copy a checkpoint's actor and critic into a policy of its shape."""
    load_network(policy.actor, checkpoint.actor)
    if _has_critic(checkpoint):
        load_network(policy.critic, checkpoint.critic)


def _has_critic(checkpoint: Checkpoint) -> bool:
    """A site's weights hold only a stand-in, so training on from them starts a new critic."""
    return checkpoint.critic.features == checkpoint.actor.features


def _rules_of(env: GymEnv) -> Rules | None:
    """The rules behind an environment's wrappers, if it is one of ours."""
    if isinstance(env, VecEnv):
        found = env.get_attr("rules", 0)[0] if env.has_attr("rules") else None
    else:
        found = getattr(env.unwrapped, "rules", None)
    return found if isinstance(found, Rules) else None
