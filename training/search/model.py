"""The networks that the search stage trains, in torch."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.views import View, feature_descriptions
from blockenv.agents.search.network import Network
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.torch_networks import as_network, linear_layers, load_network, new_module

_FIRST_GUESS = -8.0
_IMITATION_STEPS, _IMITATION_BATCH = 200, 256
_LEAST_VARIANCE = 0.05


class Whitened(nn.Module):
    """A network that learns on centred, decorrelated features, and is stored as one that reads them raw."""

    centre: Tensor
    mixer: Tensor

    def __init__(self, view: View, widths: list[int], sample: NDArray[np.float32]) -> None:
        super().__init__()
        self.view, self.layers = view, new_module(widths)
        sample = sample[:, : widths[0]]
        spread = sample.std(axis=0, dtype=np.float64) + 0.1
        variances, axes = np.linalg.eigh(np.cov(sample / spread, rowvar=False))
        mixer = axes / np.sqrt(variances + _LEAST_VARIANCE) @ axes.T / spread
        self.register_buffer("centre", torch.tensor(sample.mean(axis=0)))
        self.register_buffer("mixer", torch.tensor(mixer, dtype=torch.float32))
        nn.init.constant_(linear_layers(self.layers)[-1].bias, _FIRST_GUESS)

    def hidden(self, features: Tensor) -> Tensor:
        """The first hidden layer's values."""
        weight, bias = self._raw_first_layer()
        return nn.functional.linear(features[..., : len(self.centre)], weight, bias).relu_()

    def output(self, hidden: Tensor) -> Tensor:
        """The logarithm of the risk, given `hidden`."""
        for layer in list(self.layers)[2:]:
            hidden = layer(hidden)
        return hidden.squeeze(-1)

    def forward(self, features: Tensor) -> Tensor:
        """The logarithm of the risk."""
        return self.output(self.hidden(features))

    def export(self) -> Network:
        """The network as the search runs it."""
        weight, bias = (tensor.numpy(force=True) for tensor in self._raw_first_layer())
        return Network(self.view, ((weight, bias), *as_network(self.layers, self.view).layers[1:]))

    def take(self, network: Network) -> None:
        """The reverse of `export`."""
        (weight, bias), *rest = network.layers
        first = (
            weight @ np.linalg.inv(self.mixer.numpy(force=True)),
            bias + weight @ self.centre.numpy(force=True),
        )
        load_network(self.layers, replace(network, layers=(first, *rest)))

    def _raw_first_layer(self) -> tuple[Tensor, Tensor]:
        first = linear_layers(self.layers)[0]
        weight = first.weight @ self.mixer
        return weight, first.bias - weight @ self.centre


class RiskModel(nn.Module):
    """The risk network, the sieve that imitates it, and a dealer that learns which pieces harm a board.

    Args:
        sample: features of some boards that the search meets.
    """

    log_chances: Tensor

    def __init__(self, start: Checkpoint, settings: SearchSettings, sample: NDArray[np.float32]) -> None:
        super().__init__()
        rules, trained = start.rules, start.search
        risk_widths = [sample.shape[1], settings.first_width, settings.second_width, 1]
        sieve_widths = [len(feature_descriptions(rules, View.GLANCE)), settings.sieve_width, 1]
        self.risk = Whitened(View.BOARD, trained.risk.widths if trained else risk_widths, sample)
        self.sieve = Whitened(View.GLANCE, trained.sieve.widths if trained else sieve_widths, sample)
        if trained:
            self.risk.take(trained.risk)
            self.sieve.take(trained.sieve)
        self.dealer = nn.Linear(self.risk.export().widths[1], len(rules.pieces))
        nn.init.zeros_(self.dealer.weight)
        nn.init.zeros_(self.dealer.bias)
        self.register_buffer(
            "log_chances", torch.tensor(rules.weights, dtype=torch.float32).log().log_softmax(0)
        )

    def imitate(self, sample: NDArray[np.float32], ratings: NDArray[np.float32]) -> None:
        """Start both networks off ranking boards as the actor does; random ones would play badly."""
        features = torch.from_numpy(sample)
        wanted = torch.tensor(_FIRST_GUESS + (ratings - ratings.mean()) / (ratings.std() + 1e-6))
        adam = torch.optim.Adam(
            [*self.risk.parameters(), *self.sieve.parameters()], 0.003, weight_decay=0.001
        )
        for rows in torch.randint(len(sample), (_IMITATION_STEPS, _IMITATION_BATCH)):
            guesses = torch.stack([self.risk(features[rows]), self.sieve(features[rows])])
            adam.zero_grad()
            (guesses - wanted[rows]).square().mean().backward()  # type: ignore[no-untyped-call]
            adam.step()

    def harmful_pieces(self, hidden: Tensor) -> Tensor:
        """For each piece, the logarithm of its share in the risk of a board with this first hidden layer."""
        return torch.log_softmax(self.log_chances + self.dealer(hidden.detach()), -1)
