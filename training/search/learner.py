"""`RiskLearner`: remembers how dealt trays turned out, and fits the search stage's networks to that."""

import copy
import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.checkpoint import Checkpoint
from blockenv.engine.records import Records
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.search.boards import Boards, Deals, board_features
from blockenv.training.search.model import RiskModel
from blockenv.training.torch_networks import learner_state, restore_learner

_LARGEST_SURPRISE = 100.0  # A target counts as at most this many times the estimate.
_WARM_UP_BOARDS = 40_000  # With fewer to learn from, full steps would fit their noise.


class RiskLearner:
    """Two models: one takes the gradient steps; `steady` follows it slowly, plays, and sets the targets.

    A model that set its own targets would chase them upward, and play badly within a few rounds.

    Args:
        met: some `PLAN` records from `start`'s own games.
    """

    def __init__(
        self, start: Checkpoint, settings: SearchSettings, met: Records, seed: int, device: str
    ) -> None:
        self._rules, self._settings, self._device = start.rules, settings, device
        sample = board_features(start.rules, met["board"])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._model = RiskModel(start, settings, sample)
            if not start.search:
                self._model.imitate(sample, met["rating"])
        self.steady = copy.deepcopy(self._model).requires_grad_(False)
        self._both = nn.ModuleDict({"learning": self._model, "steady": self.steady}).to(device)
        self._optimizer = torch.optim.Adam(self._model.parameters(), fused=True)
        self._memory = np.empty(settings.memory, _deal_dtype(settings.trays))
        self._memory.view(np.uint8).fill(0)  # Claims its pages now, so that a run's memory stays level.
        self._remembered = 0

    def assess(self, boards: Boards) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """For each board, the logarithm of its risk, and each piece's share in that risk."""
        hidden = self.steady.risk.hidden(self._features(boards))
        ratings, harmful = self.steady.risk.output(hidden), self.steady.harmful_pieces(hidden).exp()
        return ratings.numpy(force=True), harmful.numpy(force=True)

    def remember(self, deals: Deals, importance: NDArray[np.float64], best: Records) -> None:
        """Keep the deals, with each tray's weight and its best plan, in place of the oldest ones."""
        rows = np.arange(self._remembered, self._remembered + len(best)) % len(self._memory)
        fields = deals.boards, deals.trays, importance, best["board"], best["length"] == 0
        for name, values in zip(("board", "trays", "importance", "after", "lost"), fields, strict=True):
            self._memory[name][rows] = values
        self._remembered += len(best)

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """A round's gradient steps, on the later deals, whose plans are the ones most like today's."""
        settings, warmth = self._settings, min(self._remembered / _WARM_UP_BOARDS, 1)
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate * warmth * (1 - progress)
        recent = min(max(self._remembered * 2 // 3, settings.boards), len(self._memory))
        steps, totals = math.ceil(settings.reuse * settings.boards / settings.batch_size), torch.zeros(3)
        for _ in range(steps):
            rows = (self._remembered - 1 - rng.integers(recent, size=settings.batch_size)) % len(self._memory)
            losses = self._losses(self._memory.take(rows))
            self._optimizer.zero_grad()
            losses.sum().backward()  # type: ignore[no-untyped-call]
            self._optimizer.step()
            totals += losses.detach().cpu()
        if not (totals.isfinite().all() and all(each.isfinite().all() for each in self._model.parameters())):
            raise FloatingPointError("the risk network's loss is no longer finite")
        for steady, learned in zip(self.steady.parameters(), self._model.parameters(), strict=True):
            steady.lerp_(learned.detach(), settings.following)
        return dict(zip(("risk_loss", "sieve_loss", "dealer_loss"), (totals / steps).tolist(), strict=True))

    def state(self) -> dict[str, NDArray[Any]]:
        """The weights and the optimizer. The remembered deals are left out for their size."""
        return learner_state(self._both, self._optimizer)

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. The steps start small again, until there are enough new deals."""
        restore_learner(self._both, self._optimizer, state)

    def _losses(self, deals: Records) -> Tensor:
        """The losses of the risk network, the sieve and the dealer."""
        model, settings = self._model, self._settings
        lost, importance, trays = (
            torch.tensor(deals[name].copy(), device=self._device) for name in ("lost", "importance", "trays")
        )
        features = self._features(deals["board"])
        hidden = model.risk.hidden(features)
        estimate = model.risk.output(hidden)
        with torch.no_grad():
            later = self.steady.risk(self._features(deals["after"])).clamp(-30, 0)
            outcomes = importance * torch.where(lost, 1.0, settings.discount * later.exp())
            surprises = (outcomes / estimate[:, None].exp()).clamp(max=_LARGEST_SURPRISE * settings.trays)
            emphasis = ((2 - settings.tweedie_power) * estimate.clamp(max=0)).softmax(0)
        # Tweedie's gradient: the estimate rises until the targets are, on average, just what it expects.
        shortfall = surprises.mean(1) * (estimate.detach() - estimate).exp() + estimate
        risk_loss = (emphasis * shortfall).sum()
        sieve_loss = (model.sieve(features) - estimate.detach()).square().mean()
        picked = model.harmful_pieces(hidden).gather(1, trays.long().flatten(1)).view(trays.shape)
        # The dealer imitates the trays that end worse than expected, which hold nearly all the noise.
        harm = emphasis[:, None] * (surprises - importance).clamp(min=1e-6)
        dealer_loss = -(harm * picked.mean(2)).sum() / harm.sum()
        return torch.stack([risk_loss, sieve_loss, dealer_loss])

    def _features(self, boards: Boards) -> Tensor:
        return torch.from_numpy(board_features(self._rules, boards)).to(self._device)


def _deal_dtype(trays: int) -> np.dtype[np.void]:
    """A board, and for each tray dealt to it the board that the best plan left."""
    return np.dtype(
        [
            ("board", np.uint64, 2),
            ("after", np.uint64, (trays, 2)),
            ("importance", np.float32, (trays,)),
            ("trays", np.uint8, (trays, 3)),
            ("lost", np.bool_, (trays,)),
        ],
        align=True,
    )
