"""The networks that the search stage trains for a goal, in torch.

`risk` rates a board that awaits a tray. `leaf_filter` is a cheap copy of it. `move_ordering` rates a
half-played tray.
"""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.search.features.patterns import EMBEDDING_ROWS
from blockenv.agents.search.network import EMBEDDING_WIDTH, Network
from blockenv.agents.search.planner import NETWORKS, SearchNetworks
from blockenv.agents.search.value import RISK, VALUE, has_long_streaks
from blockenv.rules import Rules
from blockenv.training.networks import as_network, linear_layers, load_network, new_module
from blockenv.training.settings import SearchSettings

_INITIAL_LOG_RISK = -8.0
_IMITATION_STEPS, _IMITATION_BATCH = 200, 256
_LEAST_VARIANCE = 0.05
_EMBEDDING_STEP = 2**-7  # Stored embeddings are multiples of this, so that they compress well.
_LARGEST_WEIGHT = float(np.finfo(np.float16).max)

Inputs = Mapping[str, tuple[str, ...]]
"""For each of `NETWORKS`, the names of its features."""
Samples = Mapping[str, NDArray[np.float32]]
"""For each of `NETWORKS`, the features of some positions that the search meets."""


class Whitened(nn.Module):
    """A network that learns on centred, decorrelated features, and is stored as one that reads them raw.

    With embeddings, a row of features may go on with its patterns, as `board_features` gives them.
    """

    centre: Tensor
    whitening: Tensor

    def __init__(self, widths: list[int], sample: NDArray[np.float32], embeddings: int = 0) -> None:
        super().__init__()
        self.layers = new_module([sample.shape[1], *widths])
        spread = sample.std(axis=0, dtype=np.float64) + 0.1
        variances, axes = np.linalg.eigh(np.cov(sample / spread, rowvar=False))
        whitening = axes / np.sqrt(variances + _LEAST_VARIANCE) @ axes.T / spread
        self.register_buffer("centre", torch.tensor(sample.mean(axis=0)))
        self.register_buffer("whitening", torch.tensor(whitening, dtype=torch.float32))
        last = linear_layers(self.layers)[-1]
        nn.init.zeros_(last.weight[VALUE:])
        nn.init.constant_(last.bias, _INITIAL_LOG_RISK)
        nn.init.zeros_(last.bias[VALUE])
        self.embedding = nn.Parameter(torch.zeros(embeddings * EMBEDDING_WIDTH, EMBEDDING_ROWS))
        self.embedding_weight = nn.Parameter(torch.rand(widths[0], len(self.embedding)) - 0.5)

    def hidden(self, features: Tensor) -> Tensor:
        """Return the first hidden layer's values."""
        count = len(self.centre)
        hidden, rows = (
            nn.functional.linear(features[:, :count], *self._raw_first_layer()),
            features[:, count:],
        )
        if rows.numel():  # On a CPU, this learns five times as fast as `embedding_bag`.
            sums = self.embedding.index_select(1, rows.long().flatten()).view(-1, *rows.shape).sum(2)
            hidden = hidden.addmm(sums.T, self.embedding_weight.T)
        return hidden.relu_()

    def output(self, hidden: Tensor) -> Tensor:
        """Return the log risk, the value and any log risk of losing a long streak, given `hidden`."""
        for layer in list(self.layers)[2:]:
            hidden = layer(hidden)
        return hidden

    def forward(self, features: Tensor) -> Tensor:
        """Return the outputs for raw features."""
        return self.output(self.hidden(features))

    def export(self, features: tuple[str, ...]) -> Network:
        """Return the network as the search runs it. Rounding its weights to float16 halves the file."""
        weight, bias = (tensor.numpy(force=True) for tensor in self._raw_first_layer())
        weight = np.hstack([weight, self.embedding_weight.numpy(force=True)])
        layers = (weight, bias), *as_network(self.layers, features).layers[1:]
        tables = self.embedding.numpy(force=True).reshape(-1, EMBEDDING_WIDTH, EMBEDDING_ROWS)
        embeddings = tuple(
            _rounded((table.T / _EMBEDDING_STEP).round() * _EMBEDDING_STEP + 0) for table in tables
        )
        return Network(features, tuple((_rounded(w), _rounded(bias)) for w, bias in layers), embeddings)

    def load(self, network: Network, features: tuple[str, ...]) -> None:
        """Start from a network with these hidden widths. Inputs that it lacks start with no effect."""
        (_, bias), *middle, last = network.layers
        weight = network.first_weight_for(features)
        first = (
            weight @ np.linalg.inv(self.whitening.numpy(force=True)),
            bias + weight @ self.centre.numpy(force=True),
        )
        final = as_network(self.layers, features).layers[-1]
        for own, given in zip(final, last, strict=True):
            own[: len(given)] = given[: len(own)]
        load_network(self.layers, Network(features, (first, *middle, final)))
        if network.embeddings:
            self.embedding.data = torch.tensor(np.hstack(network.embeddings).T).contiguous()
            self.embedding_weight.data = torch.tensor(network.embedding_weight)

    def _raw_first_layer(self) -> tuple[Tensor, Tensor]:
        first = linear_layers(self.layers)[0]
        weight = first.weight @ self.whitening
        return weight, first.bias - weight @ self.centre


def new_networks(
    rules: Rules, start: SearchNetworks | None, settings: SearchSettings, inputs: Inputs, samples: Samples
) -> dict[str, Whitened]:
    """Return each of `NETWORKS`, with the widths and weights of `start` where that has it."""
    hidden = {
        "risk": [settings.first_width, settings.second_width],
        "leaf_filter": [settings.sieve_width],
        "move_ordering": [settings.scout_width],
    }
    networks, outputs = {}, 3 if has_long_streaks(rules) else 2
    for name in NETWORKS:
        given = start and getattr(start, name)
        widths = [*(given.widths[1:-1] if given else hidden[name]), outputs]
        networks[name] = Whitened(
            widths, samples[name], len(given.embeddings if given else ()) or name == "risk"
        )
        if given:
            networks[name].load(given, inputs[name])
    return networks


def imitate_actor(networks: Mapping[str, Whitened], samples: Samples, ratings: NDArray[np.float32]) -> None:
    """Pretrain `risk` and `leaf_filter` to rank boards as the actor does, since random ones play badly."""
    students = [(networks[name], torch.from_numpy(samples[name])) for name in ("risk", "leaf_filter")]
    wanted = torch.tensor(_INITIAL_LOG_RISK + (ratings - ratings.mean()) / (ratings.std() + 1e-6))
    parameters = [each for network, _ in students for each in network.parameters()]
    adam = torch.optim.Adam(parameters, 0.003, weight_decay=0.001)
    for rows in torch.randint(len(wanted), (_IMITATION_STEPS, _IMITATION_BATCH)):
        guesses = torch.stack([network(features[rows])[:, RISK] for network, features in students])
        adam.zero_grad()
        (guesses - wanted[rows]).square().mean().backward()  # type: ignore[no-untyped-call]
        adam.step()


class GoalModel(nn.Module):
    """A goal's networks, which several games may share, and a `proposal` for one game's bag.

    That is the proposal distribution for importance sampling: it learns which pieces endanger a board.
    """

    log_chances: Tensor

    def __init__(self, rules: Rules, networks: Mapping[str, Whitened]) -> None:
        super().__init__()
        self.risk, self.leaf_filter, self.move_ordering = (networks[name] for name in NETWORKS)
        self.proposal = nn.Linear(linear_layers(self.risk.layers)[0].out_features, len(rules.pieces))
        nn.init.zeros_(self.proposal.weight)
        nn.init.zeros_(self.proposal.bias)
        weights = torch.tensor(rules.weights, dtype=torch.float32)
        self.register_buffer("log_chances", weights.log().log_softmax(0))

    def log_piece_danger(self, hidden: Tensor) -> Tensor:
        """Return the logarithm of each piece's share in the risk of a board with this first hidden layer."""
        return torch.log_softmax(self.log_chances + self.proposal(hidden.detach()), -1)


def _rounded(array: NDArray[np.float32]) -> NDArray[np.float32]:
    return array.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.float16).astype(np.float32)
