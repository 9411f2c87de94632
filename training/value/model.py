"""The networks that the search stage trains for a goal, in torch."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import SearchNetworks
from blockenv.agents.search.value import RISK, VALUE, has_long_streaks
from blockenv.rules import Rules
from blockenv.training.inputs import features_for
from blockenv.training.search_settings import SearchSettings
from blockenv.training.torch_networks import as_network, linear_layers, load_network, new_module

_FIRST_GUESS = -8.0
_IMITATION_STEPS, _IMITATION_BATCH = 200, 256
_LEAST_VARIANCE = 0.05
_LARGEST_WEIGHT = float(np.finfo(np.float16).max)

Samples = Mapping[str, NDArray[np.float32]]
"""For `risk`, `sieve` and `scout`, the features of some positions that the search meets."""


class Whitened(nn.Module):
    """A network that learns on centred, decorrelated features, and is stored as one that reads them raw."""

    centre: Tensor
    mixer: Tensor

    def __init__(self, features: tuple[str, ...], widths: list[int], sample: NDArray[np.float32]) -> None:
        super().__init__()
        self.features, self.layers = features, new_module([len(features), *widths])
        spread = sample.std(axis=0, dtype=np.float64) + 0.1
        variances, axes = np.linalg.eigh(np.cov(sample / spread, rowvar=False))
        mixer = axes / np.sqrt(variances + _LEAST_VARIANCE) @ axes.T / spread
        self.register_buffer("centre", torch.tensor(sample.mean(axis=0)))
        self.register_buffer("mixer", torch.tensor(mixer, dtype=torch.float32))
        last = linear_layers(self.layers)[-1]
        nn.init.zeros_(last.weight[VALUE:])
        nn.init.constant_(last.bias, _FIRST_GUESS)
        nn.init.zeros_(last.bias[VALUE])

    def hidden(self, features: Tensor) -> Tensor:
        """The first hidden layer's values."""
        return nn.functional.linear(features, *self._raw_first_layer()).relu_()

    def output(self, hidden: Tensor) -> Tensor:
        """The outputs that `stakes` explains, given `hidden`."""
        for layer in list(self.layers)[2:]:
            hidden = layer(hidden)
        return hidden

    def forward(self, features: Tensor) -> Tensor:
        """The outputs."""
        return self.output(self.hidden(features))

    def export(self) -> Network:
        """The network as the search runs it. Its weights are rounded to float16, which halves the file."""
        weight, bias = (tensor.numpy(force=True) for tensor in self._raw_first_layer())
        layers = (weight, bias), *as_network(self.layers, self.features).layers[1:]
        return Network(self.features, tuple((_rounded(weight), _rounded(bias)) for weight, bias in layers))

    def take(self, network: Network) -> None:
        """Start from a network with these hidden widths. Inputs that it lacks start with no effect."""
        (_, bias), *middle, last = network.layers
        weight = network.first_weight_for(self.features)
        first = (
            weight @ np.linalg.inv(self.mixer.numpy(force=True)),
            bias + weight @ self.centre.numpy(force=True),
        )
        final = as_network(self.layers, self.features).layers[-1]
        for own, given in zip(final, last, strict=True):
            own[: len(given)] = given[: len(own)]
        load_network(self.layers, replace(network, features=self.features, layers=(first, *middle, final)))

    def _raw_first_layer(self) -> tuple[Tensor, Tensor]:
        first = linear_layers(self.layers)[0]
        weight = first.weight @ self.mixer
        return weight, first.bias - weight @ self.centre


class GoalModel(nn.Module):
    """The risk network, the sieve and the scout, and a dealer that learns which pieces harm a board."""

    log_chances: Tensor

    def __init__(
        self,
        rules: Rules,
        start: SearchNetworks | None,
        settings: SearchSettings,
        shapes: int,
        samples: Samples,
    ) -> None:
        super().__init__()

        def network(name: str, *hidden: int) -> Whitened:
            given, outputs = start and getattr(start, name), 3 if has_long_streaks(rules) else 2
            widths = [*(given.widths[1:-1] if given else hidden), outputs]
            module = Whitened(features_for(name, rules, shapes), widths, samples[name])
            if given:
                module.take(given)
            return module

        self.risk = network("risk", settings.first_width, settings.second_width)
        self.sieve = network("sieve", settings.sieve_width)
        self.scout = network("scout", settings.scout_width)
        self.dealer = nn.Linear(linear_layers(self.risk.layers)[0].out_features, len(rules.pieces))
        nn.init.zeros_(self.dealer.weight)
        nn.init.zeros_(self.dealer.bias)
        self.register_buffer(
            "log_chances", torch.tensor(rules.weights, dtype=torch.float32).log().log_softmax(0)
        )

    def imitate(self, samples: Samples, ratings: NDArray[np.float32]) -> None:
        """Start the risk network and the sieve off ranking as the actor does; random ones play badly."""
        inputs = [
            (self.risk, torch.from_numpy(samples["risk"])),
            (self.sieve, torch.from_numpy(samples["sieve"])),
        ]
        wanted = torch.tensor(_FIRST_GUESS + (ratings - ratings.mean()) / (ratings.std() + 1e-6))
        adam = torch.optim.Adam(
            [*self.risk.parameters(), *self.sieve.parameters()], 0.003, weight_decay=0.001
        )
        for rows in torch.randint(len(wanted), (_IMITATION_STEPS, _IMITATION_BATCH)):
            guesses = torch.stack([network(features[rows])[:, RISK] for network, features in inputs])
            adam.zero_grad()
            (guesses - wanted[rows]).square().mean().backward()  # type: ignore[no-untyped-call]
            adam.step()

    def share(self, other: "GoalModel") -> None:
        """Use the very weights of a model for other rules, whose inputs mean the same. The dealer stays."""
        for own, shared in (self.risk, other.risk), (self.sieve, other.sieve), (self.scout, other.scout):
            own.layers, own.centre, own.mixer = shared.layers, shared.centre, shared.mixer

    def harmful_pieces(self, hidden: Tensor) -> Tensor:
        """For each piece, the logarithm of its share in the risk of a board with this first hidden layer."""
        return torch.log_softmax(self.log_chances + self.dealer(hidden.detach()), -1)


def _rounded(array: NDArray[np.float32]) -> NDArray[np.float32]:
    return array.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.float16).astype(np.float32)
