"""SB3 policies that rate every move: their base class, `AfterstatePolicy`, and its checkpoints.

Saved models name `AfterstatePolicy` by this module's path, so it must stay here.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import GymEnv, PyTorchObs, Schedule
from torch import Tensor

from blockenv.agents.afterstates import batch_afterstates, feature_names
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.transfer import find_checkpoint
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.observations import observation_space as observation_space_of
from blockenv.observations import recorded_rules
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules
from blockenv.training.networks import as_network, linear_layers, load_network, new_module

ILLEGAL = -1e8
"""The logit of an illegal move. It is finite so that a probability of 0 adds 0 to the entropy."""


class _NoExtractor(BaseFeaturesExtractor):
    """SB3 builds an extractor for every policy. Ours read the observation themselves."""

    def __init__(self, observation_space: spaces.Space[Any]) -> None:
        super().__init__(observation_space, features_dim=1)


class RatingPolicy(MaskableActorCriticPolicy):
    """An actor-critic policy whose subclass gives a rating (a logit) for each action, and a value."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        optimizer_class: type[torch.optim.Optimizer],
        optimizer_kwargs: dict[str, Any] | None,
        use_sde: bool,
    ) -> None:
        if use_sde:  # SB3's plain PPO and A2C always pass this argument.
            raise ValueError("use_sde is for continuous actions, and a move is a discrete one")
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            features_extractor_class=_NoExtractor,
            optimizer_class=optimizer_class,
            optimizer_kwargs=optimizer_kwargs,
        )

    def forward(
        self, obs: PyTorchObs, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the chosen actions, the positions' values and the actions' log-probabilities."""
        ratings, values = self._masked_ratings(obs, action_masks)
        log_probs = ratings.log_softmax(1)
        chosen = ratings.argmax(1, keepdim=True) if deterministic else ratings.softmax(1).multinomial(1)
        return chosen[:, 0], values, log_probs.gather(1, chosen)[:, 0]

    def evaluate_actions(
        self, obs: PyTorchObs, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the positions' values, the given actions' log-probabilities and the policy's entropies."""
        ratings, values = self._masked_ratings(obs, action_masks)
        log_probs = ratings.log_softmax(1)
        entropy = -(ratings.softmax(1) * log_probs).sum(1)
        return values, log_probs.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(self, obs: PyTorchObs, action_masks: Any = None) -> MaskableDistribution:
        """Return the distribution over the actions."""
        return self.action_dist.proba_distribution(action_logits=self._masked_ratings(obs, action_masks)[0])

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        """Return the value of each position, shape `(batch, 1)`."""
        return self._masked_ratings(obs, None)[1]

    def _masked_ratings(self, obs: PyTorchObs, action_masks: Any) -> tuple[Tensor, Tensor]:
        ratings, values = self._rate_and_value(obs)
        if action_masks is not None:
            allowed = torch.as_tensor(action_masks, dtype=torch.bool, device=self.device)
            ratings = ratings.where(allowed.reshape(ratings.shape), ILLEGAL)
        return ratings, values

    def _rate_and_value(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        """Return every action's rating, `(batch, actions)`, and each position's value, `(batch, 1)`."""
        raise NotImplementedError

    def _build_networks(self) -> None:
        raise NotImplementedError

    def _build(self, lr_schedule: Schedule) -> None:
        self._build_networks()
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        names = ("observation_space", "action_space", "optimizer_class", "optimizer_kwargs")
        return {name: getattr(self, name) for name in names} | {"lr_schedule": self._dummy_schedule}


class AfterstatePolicy(RatingPolicy):
    """A policy for `MaskablePPO` or `PPO` in which one small network rates each legal move's afterstate.

    A second network values a position by the afterstate of its best-rated move.

    The policy takes the default observation and finds the legal moves itself. A mask can only rule out more.

    Args:
        game: the rules; by default the environment's.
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
        played = recorded_rules(action_space)
        rules = played if game is None else _load_rules_once(game, observation_space)
        if rules is None:
            raise ValueError('AfterstatePolicy must be told its game: policy_kwargs={"game": "fit"}')
        self.rules = rules
        self.actor_widths, self.critic_widths = tuple(actor_widths), tuple(critic_widths)
        self.features = tuple(feature_names(self.rules) if features is None else features)
        self._check(observation_space)
        if played not in (None, rules):
            raise ValueError(f"the game in policy_kwargs, {rules.name}, has other rules than the environment")
        super().__init__(
            observation_space, action_space, lr_schedule, optimizer_class, optimizer_kwargs, use_sde
        )

    def checkpoint(self) -> Checkpoint:
        """Return the weights as a checkpoint, whose `save(path)` writes a file that `--agent` takes."""
        return Checkpoint(
            self.rules, as_network(self.actor, self.features), as_network(self.critic, self.features)
        )

    def _rate_and_value(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        ratings, best_features = self._rate(obs)
        if not ratings.detach().sum().isfinite():
            raise FloatingPointError("the policy's ratings, and so its loss, are no longer finite")
        return ratings, self.critic(best_features)

    def _rate(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        """Return the actor's ratings, `(batch, actions)`, and each best move's features (zeros if none)."""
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


def _load_rules_once(game: RulesSource, space: spaces.Space[Any]) -> Rules:
    """Return the game's rules, such that a saved model still loads once its rules file is changed or gone.

    SB3 saves `policy_kwargs` as they were given, so they may hold a path. It also saves the observation
    space, so the rules read from that path are cached on the space.
    """
    if not isinstance(game, str | os.PathLike) or game in PRESETS:
        return load_rules(game)
    noted: dict[str, Rules] = vars(space).setdefault("rules_by_path", {})
    path = os.fspath(game)
    if path not in noted:
        noted[path] = load_rules(game)
    return noted[path]


def load_model(source: str | os.PathLike[str], env: GymEnv | None = None, **settings: Any) -> MaskablePPO:
    """Return a `MaskablePPO` that plays a checkpoint's moves, and can go on learning.

    Args:
        source: a checkpoint's path, or a game's name for the checkpoint that ships for it.
        env: what it learns on; by default one game under the checkpoint's rules.
        settings: further arguments of `MaskablePPO`.
    """
    checkpoint = find_checkpoint(source)
    env = BlockVecEnv(checkpoint.rules) if env is None else env
    checkpoint.require_rules(recorded_rules(env.action_space) or checkpoint.rules)
    arguments = policy_arguments(checkpoint) | settings.pop("policy_kwargs", {})
    model = MaskablePPO(AfterstatePolicy, env, policy_kwargs=arguments, **settings)
    load_weights(model.policy, checkpoint)
    return model


def policy_arguments(checkpoint: Checkpoint) -> dict[str, Any]:
    """Return the `policy_kwargs` that give a policy of this checkpoint's shape."""
    critic = checkpoint.critic or checkpoint.actor
    widths = {"actor_widths": checkpoint.actor.widths[1:-1], "critic_widths": critic.widths[1:-1]}
    return {"game": checkpoint.rules, "features": checkpoint.actor.features, **widths}


def load_weights(policy: Any, checkpoint: Checkpoint) -> None:
    """Copy a checkpoint's actor, and its critic if it has one, into a policy of its shape."""
    load_network(policy.actor, checkpoint.actor)
    if checkpoint.critic:
        load_network(policy.critic, checkpoint.critic)
