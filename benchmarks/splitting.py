"""Measuring rare deaths by splitting: a weighted population of boards, in which the risky ones multiply.

Each step deals several trays to each board, and a quick search guesses the risk that each leads to. The hint
then plays a sample of those deals, drawn in proportion to weight times a power of that risk. Importance
weights undo this choice, so a wrong guess costs only precision. This is an auxiliary particle filter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.long_games import check_measurable, mean_of
from blockenv.agents.advice import ADVISE, answer_all
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import Budget, Planner
from blockenv.evaluation import Estimate
from blockenv.rules import Rules
from blockenv.training.value.population import Population, systematic_resample

POPULATIONS, BOARDS = 12, 128
"""The populations are independent, which gives the intervals."""
RISK_EDGES = 10.0 ** np.arange(-7, 0, 0.5)
"""The risks that the hint gives are checked in the bins between these."""
_GUESSED_STEPS, _BURN_IN = 16, 21  # Steps that do not count. In the first ones, the quick search plays too.
_DEALS = 6  # For each board and step.
_RISK_POWER, _PLAIN_SHARE = 0.8, 0.3
_GUESS = Budget(2, 4, 8)


class Means(NamedTuple):
    """What an average tray of an endless game brings. Each array has a row for each population.

    Attributes:
        loss: the chance that it cannot be placed whole.
        points: what it scores.
        trays: by bin, the share of trays whose advice had such a risk.
        risks: by bin, that share times those risks.
        outcomes: the same for the discounted chances of a loss that followed.
    """

    loss: NDArray[np.float64]
    points: NDArray[np.float64]
    trays: NDArray[np.float64]
    risks: NDArray[np.float64]
    outcomes: NDArray[np.float64]

    @property
    def moves_per_death(self) -> Estimate:
        """A tray's three moves over its chance of a loss."""
        mean, low, high = mean_of(self.loss)
        return Estimate(*(3 / each if each > 0 else np.inf for each in (mean, high, low)))

    @property
    def outcome_over_risk(self) -> Estimate:
        """Above 1 if the hint's risk is too low."""
        risks, outcomes = self.risks.sum(axis=1), self.outcomes.sum(axis=1)
        ratio = outcomes.sum() / risks.sum()
        return mean_of(ratio + (outcomes - ratio * risks) / risks.mean())  # The delta method.


def split(agent: HintAgent, discount: float, trays: int, seed: int = 1) -> Means:
    """Let the hint play about so many trays. Seed 0 tuned the search, so no result is from it."""
    check_measurable(agent.rules)
    steps = max(trays // (POPULATIONS * BOARDS), 1)
    rngs = np.random.default_rng(seed).spawn(POPULATIONS)
    return Means(*map(np.array, zip(*(_evolve(agent, discount, steps, rng) for rng in rngs), strict=True)))


def _evolve(agent: HintAgent, discount: float, steps: int, rng: np.random.Generator) -> Means:
    """Return one population's means."""
    rules, checkpoint, rows = agent.rules, agent.checkpoint, []
    guesser = Planner(rules, checkpoint.actor, checkpoint.networks_for(agent.goal), [_GUESS])
    states, weights = Population.of_new_games(rules, BOARDS)
    bins = np.eye(len(RISK_EDGES) + 1)
    traces = np.zeros((BOARDS, len(bins)))  # How much of a loss now each bin's earlier risks stand for.
    for step in range(_BURN_IN + steps):
        parents = np.arange(BOARDS).repeat(_DEALS)
        ids, importance = _deal(rules, len(parents), rng)
        guesses = guesser.search(states[parents], rules.bag.take(ids), 1)[:, 0]
        likelihoods = weights[parents] * importance * (guesses["length"] > 0)
        priorities = np.exp(_RISK_POWER * guesses["log_risk"].clip(max=0), dtype=np.float64)
        chosen = systematic_resample(likelihoods * priorities, BOARDS, rng)
        weights = likelihoods @ priorities / likelihoods.sum() / BOARDS / priorities[chosen]

        parents, ids = parents[chosen], ids[chosen]
        planner = guesser if step < _GUESSED_STEPS else agent.planner
        answers = answer_all(planner, states[parents], rules.bag.take(ids), ADVISE)
        states = answers["end"]
        losses, in_bins = (
            loss_chances(rules, states["board"], rng),
            bins[RISK_EDGES.searchsorted(answers["risk"])],
        )
        traces = discount * traces[parents] + in_bins
        if step >= _BURN_IN:
            lost, risks = weights * losses.dealt, weights * answers["risk"]
            rows.append(
                (lost.sum(), weights @ answers["points"], weights @ in_bins, risks @ in_bins, lost @ traces)
            )
        weights *= (1 - losses.dealt) / (1 - losses.drawn).clip(
            min=1e-9
        )  # Re-deals favour the trays that fit.
    return Means(*(np.mean(each, axis=0) for each in zip(*rows, strict=True)))


def _deal(
    rules: Rules, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return trays of ids that favour bulky pieces, and their importance weights."""
    chances = np.divide(rules.weights, sum(rules.weights))
    bulk = np.array([(len(piece.cells) + piece.height + piece.width) ** 2 for piece in rules.pieces])
    tilt = bulk / (bulk @ chances)
    plain, tilted = (rng.choice(len(chances), (count, 3), p=each) for each in (chances, chances * tilt))
    ids = np.where(rng.random((count, 1)) < _PLAIN_SHARE, plain, tilted)
    return ids, 1 / (_PLAIN_SHARE + (1 - _PLAIN_SHARE) * tilt[ids].prod(axis=1))
