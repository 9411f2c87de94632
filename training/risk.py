"""The search stage: learning the risk of a board by fitted value iteration.

A board's risk is the mean, over the trays that it may be dealt, of 1 if the tray is lost and otherwise
`discount` times the risk of the board that the best plan leaves.
"""

import copy
import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.checkpoint import Checkpoint, SearchNetworks
from blockenv.tables import Records
from blockenv.training.risk_boards import PLANS_KEPT, Deals, board_features, plan_deals
from blockenv.training.risk_model import RiskModel
from blockenv.training.risk_population import Generation, Population, leaning_trays
from blockenv.training.risk_settings import SearchSettings
from blockenv.training.torch_networks import learner_state, restore_learner

_OPENING_TRAYS = 8
_MOST_OPENING_BOARDS = 256
_LARGEST_SURPRISE = 100.0  # A target counts as at most this many times the estimate.
_WARM_UP_BOARDS = 40_000  # With fewer to learn from, full steps would fit their noise.
_RATE_MEMORY = 0.9  # The reported death rate is a running mean over about ten rounds.


class SearchTrainer:
    """Trains a PPO agent for search, a round at a time. The results do not depend on the executor."""

    def __init__(
        self, start: Checkpoint, settings: SearchSettings, seed: int, device: str, executor: Executor
    ) -> None:
        self.rounds = 0
        self._start, self._settings, self._seed, self._device = start, settings, seed, device
        self._rules, self._executor = start.rules, executor
        self._chances = np.array(self._rules.weights) / sum(self._rules.weights)
        self._alarms = start.search.alarms if start.search else (math.inf, math.inf)
        self._death_rate = 0.0
        self._population, met = self._open_games()
        sample = board_features(self._rules, met["board"])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._model = RiskModel(start, settings, sample)
            if not start.search:
                self._model.imitate(sample, met["rating"])
        self._model.to(device)
        self._steady = copy.deepcopy(self._model).requires_grad_(False)
        self._both = nn.ModuleDict({"learning": self._model, "steady": self._steady})
        self._optimizer = torch.optim.Adam(self._model.parameters(), betas=(0.9, 0.99), fused=True)
        self._memory = np.empty(settings.memory, _deal_dtype(settings.trays))
        self._memory.view(np.uint8).fill(0)  # Claims its pages now, so that a run's memory stays level.
        self._remembered = 0

    def step(self, progress: float) -> dict[str, float]:
        """Deal trays to the population, plan them, and learn from these deals and earlier ones."""
        settings, population = self._settings, self._population
        rng = np.random.default_rng([self._seed, 1 + self.rounds])
        with torch.no_grad():
            features = self._features(population.boards)
            expected = self._steady.risk(features).numpy(force=True)
            harmful = self._steady.harmful_pieces(self._steady.risk.hidden(features)).exp().numpy(force=True)
        trays, importance = leaning_trays(self._chances, harmful, settings, rng)
        generation = self._play(self.checkpoint(), population, expected, trays, importance, rng)
        self._remember(population, trays, importance, generation.best)
        self._alarms = generation.alarms()
        self._population = generation.next_population(settings, settings.danger_bias, rng)
        self._death_rate += (1 - _RATE_MEMORY) * (generation.death_rate - self._death_rate)
        warmth = min(self._remembered / _WARM_UP_BOARDS, 1)
        self.raw = generation
        metrics = self._learn(settings.learning_rate * warmth * (1 - progress), rng)
        self.rounds += 1
        death_rate = self._death_rate / (1 - _RATE_MEMORY**self.rounds)
        return metrics | ({"estimated_moves_per_death": 3 / death_rate} if death_rate else {})

    def checkpoint(self) -> Checkpoint:
        """The agent as it is now."""
        return replace(
            self._start,
            search=SearchNetworks(self._steady.sieve.export(), self._steady.risk.export(), self._alarms),
        )

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs. The remembered deals are left out for their size; new rounds replace them."""
        return learner_state(self._both, self._optimizer) | {
            "counters": np.array([self.rounds, self._death_rate, *self._alarms]),
            **self._population._asdict(),
        }

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        rounds, self._death_rate, wide, wider = state["counters"].tolist()
        self.rounds, self._alarms = int(rounds), (wide, wider)
        self._population = Population(state["boards"].copy(), state["weights"].copy())
        restore_learner(self._both, self._optimizer, state)

    def _open_games(self) -> tuple[Population, Records]:
        """Play a few trays from empty boards. Gives a first population, and the plans met on the way."""
        rng = np.random.default_rng([self._seed, 0])
        few = replace(self._settings, boards=min(self._settings.boards, _MOST_OPENING_BOARDS))
        population, met = Population.of_empty_boards(few.boards), []
        for _ in range(_OPENING_TRAYS):
            trays = rng.choice(len(self._chances), (few.boards, 1, 3), p=self._chances)
            generation = self._play(
                self._start, population, np.full(few.boards, 1e9), trays, np.ones((few.boards, 1)), rng
            )
            population = generation.next_population(few, 0, rng)
            met += [plans[plans["length"] > 0] for plans in (generation.best, generation.rivals)]
        return generation.next_population(self._settings, 0, rng), np.concatenate(met)

    def _play(
        self,
        player: Checkpoint,
        population: Population,
        expected: NDArray[Any],
        trays: NDArray[Any],
        importance: NDArray[Any],
        rng: np.random.Generator,
    ) -> Generation:
        rival_ranks = rng.integers(1, PLANS_KEPT, trays.shape[:2])
        plans = plan_deals(player, Deals(population.boards, expected, trays, rival_ranks), self._executor)
        return Generation(plans[..., 0], plans[..., 1], population.weights[:, None] * importance)

    def _remember(self, population: Population, trays: NDArray[Any], importance: Any, best: Records) -> None:
        rows = np.arange(self._remembered, self._remembered + len(trays)) % len(self._memory)
        fields = population.boards, trays, importance, best["board"], best["length"] == 0
        for name, values in zip(("board", "trays", "importance", "after", "lost"), fields, strict=True):
            self._memory[name][rows] = values
        self._remembered += len(trays)

    def _learn(self, learning_rate: float, rng: np.random.Generator) -> dict[str, float]:
        """Gradient steps on the later deals, whose plans are the ones most like today's."""
        settings = self._settings
        self._optimizer.param_groups[0]["lr"] = learning_rate
        recent = min(max(self._remembered * 2 // 3, settings.boards), len(self._memory))
        steps, totals = math.ceil(settings.reuse * settings.boards / settings.batch_size), torch.zeros(3)
        for _ in range(steps):
            rows = (self._remembered - 1 - rng.integers(recent, size=settings.batch_size)) % len(self._memory)
            losses = self._losses(self._memory.take(rows))
            self._optimizer.zero_grad()
            losses.sum().backward()  # type: ignore[no-untyped-call]
            self._optimizer.step()
            totals += losses.detach().cpu()
        for steady, learned in zip(self._steady.parameters(), self._model.parameters(), strict=True):
            steady.lerp_(learned.detach(), settings.following)
        if not (totals.isfinite().all() and all(each.isfinite().all() for each in self._model.parameters())):
            raise FloatingPointError("the risk network's loss is no longer finite")
        return dict(zip(("risk_loss", "sieve_loss", "dealer_loss"), (totals / steps).tolist(), strict=True))

    def _losses(self, deals: Records) -> Tensor:
        """The losses of the risk network, the sieve and the dealer. Targets use the risk network as it is now."""
        model, settings = self._model, self._settings
        lost, importance, trays = (
            torch.tensor(deals[name].copy(), device=self._device) for name in ("lost", "importance", "trays")
        )
        before, after = self._features(deals["board"]), self._features(deals["after"])
        hidden = model.risk.hidden(before)
        estimate = model.risk.output(hidden)
        with torch.no_grad():
            later = self._steady.risk(after).clamp(-30, 0)
            outcomes = importance * torch.where(lost, 1.0, settings.discount * later.exp())
            surprises = (outcomes / estimate[:, None].exp()).clamp(max=_LARGEST_SURPRISE * settings.trays)
            emphasis = ((2 - settings.tweedie_power) * estimate.clamp(max=0)).softmax(0)
        # Tweedie's gradient: the estimate rises until the targets are, on average, just what it expects.
        shortfall = surprises.mean(1) * (estimate.detach() - estimate).exp() + estimate
        risk_loss = (emphasis * shortfall).sum()
        sieve_loss = (model.sieve(before) - estimate.detach()).square().mean()
        picked = model.harmful_pieces(hidden).gather(1, trays.long().flatten(1)).view(trays.shape)
        dealer_loss = -(surprises * picked.mean(2)).sum() / surprises.sum()
        return torch.stack([risk_loss, sieve_loss, dealer_loss])

    def _features(self, boards: NDArray[np.uint64]) -> Tensor:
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
