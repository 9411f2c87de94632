"""Fitting a goal's networks to a replay buffer of dealt trays."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.search.features.arrays import Features, board_features
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import NETWORKS
from blockenv.agents.search.value import VALUE, Costs
from blockenv.engine.records import Records
from blockenv.rules import Rules
from blockenv.training.networks import learner_state, restore_learner
from blockenv.training.settings import SearchSettings
from blockenv.training.value.model import GoalModel, Inputs, Whitened
from blockenv.training.value.replay_buffer import ReplayBuffer
from blockenv.training.value.rollouts import Examples

_LARGEST_RATIO = 100.0  # A target counts as at most this many times the estimate.
_EASY_SHARE = 0.6
_RAMP_BOARDS = 20_000
"""The learning rate rises until so many boards have been dealt to, so as not to overfit the first few."""
_ROUNDS_OF_EXAMPLES = 24
_TASKS_PER_STEP = 4  # With one, each step undoes much of the last, and long runs end far weaker.
_OWN_BIAS_SPEEDUP = 15  # A task's own biases get few steps, and have far to go.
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


class Task:
    """One game's models and replay buffer, and the losses of the first on the second.

    The online model takes the gradient steps. The target model follows it slowly, plays, and sets targets. A
    model that set its own targets would chase them upward, and play badly within a few rounds.

    Args:
        online, target: the networks, which learn in place. Tasks may share their parameters.
    """

    def __init__(
        self,
        rules: Rules,
        inputs: Inputs,
        online: Mapping[str, Whitened],
        target: Mapping[str, Whitened],
        settings: SearchSettings,
        device: str,
    ) -> None:
        self._rules, self._inputs, self._settings, self._device = rules, inputs, settings, device
        self._online, self._target = GoalModel(rules, online), GoalModel(rules, target).requires_grad_(False)
        self.models = nn.ModuleDict({"online": self._online, "target": self._target}).to(device)
        self._leaf_filter_columns = [inputs["risk"].index(name) for name in inputs["leaf_filter"]]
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

    def losses(self, objective: Objective, batches: int, rng: np.random.Generator) -> Iterator[Tensor]:
        """Yield the `_LOSSES` of so many batches, each for the online model as it is then."""
        size = self._settings.batch_size
        features, outputs = (
            self._tensor(np.concatenate(part)) for part in zip(*self.ordering_examples, strict=True)
        )
        for rows in self.buffer.sample((batches, size), self._rate, rng):
            some = self._tensor(rng.integers(len(features), size=size // 2 if len(features) else 0))
            risk, value, leaf_filter, proposal = self._board_losses(self.buffer.records.take(rows), objective)
            ordering = _imitation_loss(self._online.move_ordering(features[some]), outputs[some], objective)
            yield torch.stack([risk, value, leaf_filter, ordering, proposal])

    def _board_losses(self, deals: Records, objective: Objective) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the losses of the risks, the value, the leaf filter and the proposal."""
        model, settings, features = self._online, self._settings, self._features(deals["state"])
        hidden = model.risk.hidden(features)
        outputs = model.risk.output(hidden)
        estimates, known = outputs[:, ::2], outputs[:, ::2].detach()
        weights, after_outputs = self._tensor(deals["weight"]), self._tensor(deals["after_outputs"])
        targets, excesses = map(
            self._tensor, _risk_targets(deals, known.numpy(force=True), settings.discount)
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
        outputs = self._target.risk(self._features(states.ravel())).numpy(force=True)
        return np.asarray(outputs.reshape(*states.shape, outputs.shape[1]))

    def _features(self, states: Records) -> Tensor:
        return self._tensor(board_features(self._rules, self._inputs["risk"], states, patterns=True))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


class Learner:
    """Takes the gradient steps of some tasks, and moves their target models after.

    Args:
        own_biases: the parameters that let each of several tasks set its own level of risk.
    """

    def __init__(
        self, tasks: Sequence[Task], settings: SearchSettings, own_biases: Sequence[nn.Parameter] = ()
    ) -> None:
        self._tasks, self._settings = tasks, settings
        self._online, self._target = (
            nn.ModuleList(task.models[name] for task in tasks) for name in ("online", "target")
        )
        # A saved state numbers the parameters, and that of an older run has no embeddings. So they come last.
        named, own = (
            sorted(self._online.named_parameters(), key=lambda each: "embedding" in each[0]),
            {*own_biases},
        )
        groups = [[parameter for _, parameter in named if parameter not in own], own_biases]
        self._adam = torch.optim.Adam([{"params": group} for group in groups], fused=True)

    def learn(
        self, objectives: Sequence[Objective], progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Take a round's gradient steps, with an objective for each task, and return the mean losses."""
        settings, tasks = self._settings, self._tasks
        ramp = min(sum(task.buffer.count for task in tasks) / _RAMP_BOARDS, 1)
        rate = settings.learning_rate * ramp * (1 - progress)
        for group, speedup in zip(self._adam.param_groups, (1, _OWN_BIAS_SPEEDUP), strict=True):
            group["lr"] = rate * speedup
        batches = math.ceil(settings.reuse * settings.boards / settings.batch_size)
        streams = [task.losses(each, batches, rng) for task, each in zip(tasks, objectives, strict=True)]
        sweep = math.ceil(len(tasks) / _TASKS_PER_STEP)  # The steps that take a batch from every task.
        steps, totals = batches * sweep, torch.zeros(len(_LOSSES))
        for _ in range(batches):
            for some in np.array_split(rng.permutation(len(tasks)), sweep):
                losses = torch.stack([next(streams[index]) for index in some]).mean(0)
                self._adam.zero_grad()
                losses.sum().backward()  # type: ignore[no-untyped-call]
                self._adam.step()
                totals += losses.detach().cpu()
        if not (totals.isfinite().all() and all(each.isfinite().all() for each in self._online.parameters())):
            raise FloatingPointError("the risk network's loss is no longer finite")
        for target, online in zip(self._target.parameters(), self._online.parameters(), strict=True):
            if online.ndim > 1:  # As in AdamW, but once for the whole round, and not for the biases.
                online.detach().mul_(math.exp(-rate * steps * settings.weight_decay))
            target.lerp_(online.detach(), settings.following)
        return dict(zip(_LOSSES, (totals / steps).tolist(), strict=True))

    def state(self) -> dict[str, NDArray[Any]]:
        """Return a lone task's models, and the optimizer. The replay buffer is left out for its size."""
        (task,) = self._tasks
        return _renamed(learner_state(task.models, self._adam), _STORED_NAMES)

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. The steps start small again, until there are enough new deals."""
        own_names = {stored: name for name, stored in _STORED_NAMES.items()}
        restore_learner(self._tasks[0].models, self._adam, _renamed(self.state() | state, own_names))


def _renamed(state: dict[str, NDArray[Any]], names: Mapping[str, str]) -> dict[str, NDArray[Any]]:
    return {".".join(names.get(part, part) for part in key.split(".")): each for key, each in state.items()}


def _risk_targets(
    deals: Records, log_risks: NDArray[np.float32], discount: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return each board's targets for both risks, and each tray's weighted excess over a baseline.

    An importance weight is noisy, so it multiplies only that excess. The baseline is about what an easy tray
    leads to: less than the board's own risk, and no more than is usual.
    """
    outcomes = np.float32(discount) * np.exp(deals["after_outputs"][..., ::2].clip(-30, 0))
    outcomes[..., 1] += deals["lost_streak"]
    outcomes, deaths = outcomes[..., : log_risks.shape[1]], deals["death_chance"][:, None]
    baselines = np.minimum(_EASY_SHARE * np.exp(log_risks.clip(max=0)), np.median(outcomes[:, 0], axis=0))
    excesses = deals["weight"][..., None] * (outcomes - baselines[:, None])
    targets = excesses.mean(axis=1) + baselines * (1 - deaths)
    targets[:, :1] += deaths
    return targets, excesses


def _imitation_loss(outputs: Tensor, targets: Tensor, objective: Objective) -> Tensor:
    scales = outputs.new_tensor([1, 2 * math.sqrt(objective.value_weight), 1])[: outputs.shape[1]]
    errors = (outputs - targets[:, : outputs.shape[1]]) * scales
    return nn.functional.huber_loss(errors, torch.zeros_like(errors), reduction="sum") / max(len(errors), 1)
