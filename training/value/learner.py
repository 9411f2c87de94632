"""`Learner`: fits a goal's networks to how dealt trays turned out."""

import copy
import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.search.features.arrays import Features, board_features
from blockenv.agents.search.value import VALUE, Costs
from blockenv.engine.records import Records
from blockenv.rules import Rules
from blockenv.training.search_settings import SearchSettings
from blockenv.training.torch_networks import learner_state, restore_learner
from blockenv.training.value.memory import Memory
from blockenv.training.value.model import GoalModel
from blockenv.training.value.scouting import Lessons

_LARGEST_SURPRISE = 100.0  # A target counts as at most this many times the estimate.
_WARM_UP_BOARDS = 20_000  # With fewer to learn from, full steps would fit their noise.
_ROUNDS_OF_LESSONS = 24
_LOSSES = ("risk_loss", "promise_loss", "sieve_loss", "scout_loss", "dealer_loss")


class Aims(NamedTuple):
    """What a round's learning needs to know of the goal.

    Attributes:
        usual_points: what a tray scores on average.
        promise_weight: how much an error in the promise matters, beside one in the logarithm of the risk.
    """

    stakes: Costs
    usual_points: float
    promise_weight: float


class Learner:
    """Two models: one takes the gradient steps; `steady` follows it slowly, plays, and sets the targets.

    A model that set its own targets would chase them upward, and play badly within a few rounds.
    """

    def __init__(self, rules: Rules, model: GoalModel, settings: SearchSettings, device: str) -> None:
        self._rules, self._model, self._settings, self._device = rules, model, settings, device
        self.steady = copy.deepcopy(model).requires_grad_(False)
        self._both = nn.ModuleDict({"learning": model, "steady": self.steady}).to(device)
        self._optimizer = torch.optim.Adam(model.parameters(), fused=True)
        self._glance = [model.risk.features.index(name) for name in model.sieve.features]
        self._warm_up = _WARM_UP_BOARDS
        self.memory = Memory(rules, settings.memory, settings.trays)
        self.lessons: deque[Lessons] = deque(maxlen=_ROUNDS_OF_LESSONS)

    def share(self, model: GoalModel, steady: GoalModel, learners: int) -> None:
        """Become one of so many learners, each with rules of its own, that all train these two models."""
        self._model.share(model)
        self.steady.share(steady)
        self._optimizer = torch.optim.Adam(self._model.parameters(), fused=True)
        self._warm_up = _WARM_UP_BOARDS // learners

    def assess(self, states: Records) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """For each board, the risk network's outputs, and each piece's share in its risk."""
        hidden = self.steady.risk.hidden(self._features(states))
        outputs, harmful = self.steady.risk.output(hidden), self.steady.harmful_pieces(hidden).exp()
        return outputs.numpy(force=True), harmful.numpy(force=True)

    def scout(self, features: Features) -> NDArray[np.float32]:
        """The scout's outputs."""
        return np.asarray(self.steady.scout(self._tensor(features)).numpy(force=True))

    def learn(self, aims: Aims, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """A round's gradient steps."""
        settings, warmth = self._settings, min(self.memory.count / self._warm_up, 1)
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate * warmth * (1 - progress)
        steps, totals = (
            math.ceil(settings.reuse * settings.boards / settings.batch_size),
            torch.zeros(len(_LOSSES)),
        )
        features, outputs = (self._tensor(np.concatenate(part)) for part in zip(*self.lessons, strict=True))
        for rows in self.memory.draw((steps, settings.batch_size), self._rate, rng):
            some = self._tensor(
                rng.integers(len(features), size=settings.batch_size // 2 if len(features) else 0)
            )
            risk, promise, sieve, dealer = self._board_losses(self.memory.records.take(rows), aims)
            scout = _imitation_loss(self._model.scout(features[some]), outputs[some], aims)
            losses = torch.stack([risk, promise, sieve, scout, dealer])
            self._optimizer.zero_grad()
            losses.sum().backward()  # type: ignore[no-untyped-call]
            self._optimizer.step()
            totals += losses.detach().cpu()
        if not (totals.isfinite().all() and all(each.isfinite().all() for each in self._model.parameters())):
            raise FloatingPointError("the risk network's loss is no longer finite")
        for steady, learned in zip(self.steady.parameters(), self._model.parameters(), strict=True):
            steady.lerp_(learned.detach(), settings.following)
        return dict(zip(_LOSSES, (totals / steps).tolist(), strict=True))

    def state(self) -> dict[str, NDArray[Any]]:
        """Both models and the optimizer. The remembered deals are left out for their size."""
        return learner_state(self._both, self._optimizer)

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. The steps start small again, until there are enough new deals."""
        restore_learner(self._both, self._optimizer, state)

    def _board_losses(self, deals: Records, aims: Aims) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The losses of the risk with any lapse, the promise, the sieve and the dealer."""
        model, settings, features = self._model, self._settings, self._features(deals["state"])
        hidden = model.risk.hidden(features)
        outputs = model.risk.output(hidden)
        estimates, known = outputs[:, ::2], outputs[:, ::2].detach()
        weights, later = self._tensor(deals["weight"]), self._tensor(deals["later"])
        targets, excesses = (
            self._tensor(each)[..., : known.shape[1]] for each in _hazards(deals, settings.discount)
        )

        # Tweedie's gradient: an estimate rises until the targets are, on average, just what it expects.
        surprises = (targets / known.exp()).clamp(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
        emphasis = ((2 - settings.tweedie_power) * known.clamp(max=0)).softmax(0)
        risk_loss = (emphasis * (surprises * (known - estimates).exp() + estimates)).sum()

        unit = aims.stakes.promise_price / settings.promise_discount
        gains = (self._tensor(deals["points"]) - aims.usual_points) / unit
        gains = gains + settings.promise_discount * later[..., VALUE]
        promise_loss = aims.promise_weight * (weights * (outputs[:, VALUE, None] - gains).square()).mean() / 2

        # The dealer imitates the trays that end worse than the others, which hold nearly all the noise.
        harm = (emphasis[:, None] * (excesses / known[:, None].exp()).clamp(1e-6, _LARGEST_SURPRISE)).sum(2)
        trays = self._tensor(deals["trays"]).long()
        picked = model.harmful_pieces(hidden).gather(1, trays.flatten(1)).view(trays.shape)
        dealer_loss = -(harm * picked.mean(2)).sum() / harm.sum()
        sieve_loss = _imitation_loss(model.sieve(features[:, self._glance]), outputs.detach(), aims)
        return risk_loss, promise_loss, sieve_loss, dealer_loss

    def _rate(self, states: Records) -> NDArray[np.float32]:
        return np.asarray(self.steady.risk(self._features(states)).numpy(force=True))

    def _features(self, states: Records) -> Tensor:
        return self._tensor(board_features(self._rules, self._model.risk.features, states))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


def _hazards(deals: Records, discount: float) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each board's targets for the risk and the lapse, and each tray's weighted excess over the other trays.

    A tray's weight is noisy, so it multiplies only that excess. The mean stays the same.
    """
    outcomes = np.float32(discount) * np.exp(deals["later"][..., ::2].clip(-30, 0))
    outcomes[..., 1] += deals["lapsed"]
    weights, count = deals["weight"][..., None], outcomes.shape[1]
    placed = np.where(weights > 0, outcomes, np.inf)
    others = [np.delete(placed, tray, axis=1).min(axis=1, initial=np.inf) for tray in range(count)]
    floors = np.nan_to_num(np.stack(others, axis=1), posinf=0)
    excesses = weights * (outcomes - floors)
    targets = (excesses + floors * (1 - deals["loss"][:, None, None])).mean(axis=1)
    targets[:, 0] += deals["loss"]
    return targets, excesses


def _imitation_loss(guesses: Tensor, wanted: Tensor, aims: Aims) -> Tensor:
    scales = guesses.new_tensor([1, 2 * math.sqrt(aims.promise_weight), 1])[: guesses.shape[1]]
    errors = (guesses - wanted[:, : guesses.shape[1]]) * scales
    return nn.functional.huber_loss(errors, torch.zeros_like(errors), reduction="sum") / max(len(errors), 1)
