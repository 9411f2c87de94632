"""Fitting a goal's networks to a replay buffer of dealt trays."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.search.features.arrays import Features, board_features
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import plan_length
from blockenv.agents.search.value import VALUE, Costs
from blockenv.engine.records import STATE, Records
from blockenv.rules import Rules
from blockenv.training.networks import learner_state, restore_learner
from blockenv.training.settings import SearchSettings
from blockenv.training.value.model import NETWORKS, GoalModel, Inputs, Whitened
from blockenv.training.value.rollouts import Deals, Examples, Played, loses_streak, planned_states

_LARGEST_RATIO = 100.0  # A target counts as at most this many times the estimate.
_RAMP_BOARDS = 20_000
"""The learning rate rises until so many boards have been dealt to, so as not to overfit the first few."""
_ROUNDS_OF_EXAMPLES = 24
_STALE_AFTER = 1 / 16
"""The ratings of the boards that plans left are renewed once they are this share of the run old."""
_LOSSES = ("risk_loss", "promise_loss", "sieve_loss", "scout_loss", "dealer_loss")
"""What progress.csv calls the losses of the risk, value, leaf filter, move ordering and proposal."""
_STORED_NAMES = {"leaf_filter": "sieve", "move_ordering": "scout", "proposal": "dealer", "whitening": "mixer"}
"""What a run's saved state calls the parts of a `GoalModel`."""


class Objective(NamedTuple):
    """What a round's learning needs to know of the goal.

    Attributes:
        mean_points: what a tray scores on average.
        value_weight: how much an error in the value matters, beside one in the logarithm of the risk.
    """

    costs: Costs
    mean_points: float
    value_weight: float


class ReplayBuffer:
    """Keeps a record for each of the last `size` boards that were dealt `trays` trays."""

    def __init__(self, rules: Rules, size: int, trays: int) -> None:
        self._rules, self.count = rules, 0
        self.records: Records = np.empty(size, _record(trays, plan_length(rules)))
        self.records.view(np.uint8).fill(0)  # Claims its pages now, so that a run's memory stays level.

    def add(self, deals: Deals, importance: NDArray[np.float64], played: Played) -> None:
        """Keep some deals in place of the oldest. `importance` holds each tray's importance weight."""
        new, best = np.zeros(len(played.best), self.records.dtype), played.best
        new["state"], new["trays"], new["death_chance"] = deals.states, deals.trays, played.death_chance
        # Re-deals make the trays that fit more likely.
        redeals = (1 - played.death_chance) / played.fit_chance.clip(min=0.01)
        new["weight"] = importance * (best["length"] > 0) * redeals[:, None]
        new["after"], new["points"] = planned_states(self._rules, best), best["points"]
        new["lost_streak"] = loses_streak(self._rules, deals.states[:, None], best)
        new["after_outputs"] = np.stack([best["log_risk"], best["value"], best["streak_risk"]], axis=-1)
        new["rated_at"] = self.count + len(new)
        self.records[np.arange(self.count, self.count + len(new)) % len(self.records)] = new
        self.count += len(new)

    def sample(
        self, shape: tuple[int, int], rate: Callable[[Records], NDArray[np.float32]], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        """Return rows of the later deals, whose plans are most like today's. `rate` renews stale targets."""
        recent = min(max(self.count * 2 // 3, shape[1]), self.count, len(self.records))
        rows = (self.count - 1 - rng.integers(recent, size=shape)) % len(self.records)
        stale = np.unique(rows[self.records["rated_at"][rows] < self.count * (1 - _STALE_AFTER)])
        for some in np.array_split(stale, len(stale) // 512 + 1):
            outputs = rate(self.records["after"][some])
            self.records["after_outputs"][some, :, : outputs.shape[-1]] = outputs
        self.records["rated_at"][stale] = self.count
        return rows


def _record(trays: int, pieces: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("state", STATE),
            ("rated_at", np.int64),  # `ReplayBuffer.count` when `after_outputs` was written
            ("death_chance", np.float32),
            # The rest is for each tray that was dealt, and the best plan for it.
            ("after", STATE, (trays,)),
            ("after_outputs", np.float32, (trays, 3)),  # the risk network's outputs for `after`
            ("weight", np.float32, (trays,)),  # 0 if it was lost, since `death_chance` counts those
            ("points", np.float32, (trays,)),
            ("trays", np.uint8, (trays, pieces)),
            ("lost_streak", np.bool_, (trays,)),
        ],
        align=True,
    )


class Learner:
    """The online model takes the gradient steps. The target model follows it slowly, plays, and sets targets.

    A model that set its own targets would chase them upward, and play badly within a few rounds.

    Args:
        online, target: the networks, which it trains in place.
        rules_count: how many sets of rules, each with a learner of its own, train these same networks.
    """

    def __init__(
        self,
        rules: Rules,
        inputs: Inputs,
        online: Mapping[str, Whitened],
        target: Mapping[str, Whitened],
        settings: SearchSettings,
        device: str,
        rules_count: int = 1,
    ) -> None:
        self._rules, self._inputs, self._settings, self._device = rules, inputs, settings, device
        self._online, self._target = GoalModel(rules, online), GoalModel(rules, target).requires_grad_(False)
        self._models = nn.ModuleDict({"online": self._online, "target": self._target}).to(device)
        self._optimizer = torch.optim.Adam(self._online.parameters(), fused=True)
        self._leaf_filter_columns = [inputs["risk"].index(name) for name in inputs["leaf_filter"]]
        self._ramp_boards = _RAMP_BOARDS // rules_count
        self.buffer = ReplayBuffer(rules, settings.memory, settings.trays)
        self.ordering_examples: deque[Examples] = deque(maxlen=_ROUNDS_OF_EXAMPLES)

    def export(self) -> dict[str, Network]:
        """Return the target networks by name, as the search runs them."""
        return {name: getattr(self._target, name).export(self._inputs[name]) for name in NETWORKS}

    def assess(self, states: Records) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return for each board the risk network's outputs, and each piece's share in its risk."""
        hidden = self._target.risk.hidden(self._features(states))
        outputs, piece_danger = self._target.risk.output(hidden), self._target.log_piece_danger(hidden).exp()
        return outputs.numpy(force=True), piece_danger.numpy(force=True)

    def rate_moves(self, features: Features) -> NDArray[np.float32]:
        """Return the move-ordering network's outputs."""
        return np.asarray(self._target.move_ordering(self._tensor(features)).numpy(force=True))

    def learn(self, objective: Objective, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Take a round's gradient steps, and return the mean losses."""
        settings, ramp = self._settings, min(self.buffer.count / self._ramp_boards, 1)
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate * ramp * (1 - progress)
        steps = math.ceil(settings.reuse * settings.boards / settings.batch_size)
        totals = torch.zeros(len(_LOSSES))
        features, outputs = (
            self._tensor(np.concatenate(part)) for part in zip(*self.ordering_examples, strict=True)
        )
        for rows in self.buffer.sample((steps, settings.batch_size), self._rate, rng):
            some = self._tensor(
                rng.integers(len(features), size=settings.batch_size // 2 if len(features) else 0)
            )
            risk, value, leaf_filter, proposal = self._board_losses(self.buffer.records.take(rows), objective)
            ordering = _imitation_loss(self._online.move_ordering(features[some]), outputs[some], objective)
            losses = torch.stack([risk, value, leaf_filter, ordering, proposal])
            self._optimizer.zero_grad()
            losses.sum().backward()  # type: ignore[no-untyped-call]
            self._optimizer.step()
            totals += losses.detach().cpu()
        if not (totals.isfinite().all() and all(each.isfinite().all() for each in self._online.parameters())):
            raise FloatingPointError("the risk network's loss is no longer finite")
        for target, online in zip(self._target.parameters(), self._online.parameters(), strict=True):
            target.lerp_(online.detach(), settings.following)
        return dict(zip(_LOSSES, (totals / steps).tolist(), strict=True))

    def state(self) -> dict[str, NDArray[Any]]:
        """Return both models and the optimizer. The replay buffer is left out for its size."""
        return _renamed(learner_state(self._models, self._optimizer), _STORED_NAMES)

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. The steps start small again, until there are enough new deals."""
        own_names = {stored: name for name, stored in _STORED_NAMES.items()}
        restore_learner(self._models, self._optimizer, _renamed(state, own_names))

    def _board_losses(self, deals: Records, objective: Objective) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the losses of the risks, the value, the leaf filter and the proposal."""
        model, settings, features = self._online, self._settings, self._features(deals["state"])
        hidden = model.risk.hidden(features)
        outputs = model.risk.output(hidden)
        estimates, known = outputs[:, ::2], outputs[:, ::2].detach()
        weights, after_outputs = self._tensor(deals["weight"]), self._tensor(deals["after_outputs"])
        targets, excesses = (
            self._tensor(each)[..., : known.shape[1]] for each in _risk_targets(deals, settings.discount)
        )

        # Tweedie's gradient: an estimate rises until the targets are, on average, just what it expects.
        ratios = (targets / known.exp()).clamp(-_LARGEST_RATIO, _LARGEST_RATIO)
        emphasis = ((2 - settings.tweedie_power) * known.clamp(max=0)).softmax(0)
        risk_loss = (emphasis * (ratios * (known - estimates).exp() + estimates)).sum()

        unit = objective.costs.value_unit / settings.promise_discount
        gains = (self._tensor(deals["points"]) - objective.mean_points) / unit
        gains = gains + settings.promise_discount * after_outputs[..., VALUE]
        value_loss = (
            objective.value_weight * (weights * (outputs[:, VALUE, None] - gains).square()).mean() / 2
        )

        # The proposal imitates the trays that end worse than the others, which hold nearly all the noise.
        harm = (emphasis[:, None] * (excesses / known[:, None].exp()).clamp(1e-6, _LARGEST_RATIO)).sum(2)
        trays = self._tensor(deals["trays"]).long()
        picked = model.log_piece_danger(hidden).gather(1, trays.flatten(1)).view(trays.shape)
        proposal_loss = -(harm * picked.mean(2)).sum() / harm.sum()
        leaf_filter_loss = _imitation_loss(
            model.leaf_filter(features[:, self._leaf_filter_columns]), outputs.detach(), objective
        )
        return risk_loss, value_loss, leaf_filter_loss, proposal_loss

    def _rate(self, states: Records) -> NDArray[np.float32]:
        return np.asarray(self._target.risk(self._features(states)).numpy(force=True))

    def _features(self, states: Records) -> Tensor:
        return self._tensor(board_features(self._rules, self._inputs["risk"], states))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


def _renamed(state: dict[str, NDArray[Any]], names: Mapping[str, str]) -> dict[str, NDArray[Any]]:
    return {".".join(names.get(part, part) for part in key.split(".")): each for key, each in state.items()}


def _risk_targets(deals: Records, discount: float) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return each board's targets for both risks, and each tray's weighted excess over the other trays.

    An importance weight is noisy, so it multiplies only that excess: the other trays are a control variate.
    """
    outcomes = np.float32(discount) * np.exp(deals["after_outputs"][..., ::2].clip(-30, 0))
    outcomes[..., 1] += deals["lost_streak"]
    weights, count = deals["weight"][..., None], outcomes.shape[1]
    placed = np.where(weights > 0, outcomes, np.inf)
    others = [np.delete(placed, tray, axis=1).min(axis=1, initial=np.inf) for tray in range(count)]
    baselines = np.nan_to_num(np.stack(others, axis=1), posinf=0)
    excesses = weights * (outcomes - baselines)
    targets = (excesses + baselines * (1 - deals["death_chance"][:, None, None])).mean(axis=1)
    targets[:, 0] += deals["death_chance"]
    return targets, excesses


def _imitation_loss(outputs: Tensor, targets: Tensor, objective: Objective) -> Tensor:
    scales = outputs.new_tensor([1, 2 * math.sqrt(objective.value_weight), 1])[: outputs.shape[1]]
    errors = (outputs - targets[:, : outputs.shape[1]]) * scales
    return nn.functional.huber_loss(errors, torch.zeros_like(errors), reduction="sum") / max(len(errors), 1)
