"""`RatingPolicy`: what SB3 asks of a policy, answered from a rating of every action."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor

ILLEGAL = -1e8
"""The rating of an illegal move. It is finite so that a probability of 0 adds 0 to the entropy."""


class _NoExtractor(BaseFeaturesExtractor):
    """SB3 builds an extractor for every policy. Ours read the observation themselves."""

    def __init__(self, observation_space: spaces.Space[Any]) -> None:
        super().__init__(observation_space, features_dim=1)


class RatingPolicy(MaskableActorCriticPolicy):
    """The softmax of the ratings is the policy. A subclass makes its networks, and rates with them."""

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
        """The chosen actions, the positions' values and the actions' log-probabilities."""
        ratings, values = self._judge(obs, action_masks)
        log_chances = ratings.log_softmax(1)
        chosen = ratings.argmax(1, keepdim=True) if deterministic else ratings.softmax(1).multinomial(1)
        return chosen[:, 0], values, log_chances.gather(1, chosen)[:, 0]

    def evaluate_actions(
        self, obs: PyTorchObs, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The positions' values, the given actions' log-probabilities and the policy's entropies."""
        ratings, values = self._judge(obs, action_masks)
        log_chances = ratings.log_softmax(1)
        entropy = -(ratings.softmax(1) * log_chances).sum(1)
        return values, log_chances.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(self, obs: PyTorchObs, action_masks: Any = None) -> MaskableDistribution:
        """The chance of each action."""
        return self.action_dist.proba_distribution(action_logits=self._judge(obs, action_masks)[0])

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        """The value of each position, shape `(batch, 1)`."""
        return self._judge(obs, None)[1]

    def _judge(self, obs: PyTorchObs, action_masks: Any) -> tuple[Tensor, Tensor]:
        ratings, values = self._rate_and_value(obs)
        if action_masks is not None:
            allowed = torch.as_tensor(action_masks, dtype=torch.bool, device=self.device)
            ratings = ratings.where(allowed.reshape(ratings.shape), ILLEGAL)
        return ratings, values

    def _rate_and_value(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        """The rating of every action, shape `(batch, actions)`, and each position's value, `(batch, 1)`."""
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
