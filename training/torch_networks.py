"""A checkpoint's networks as torch modules, and back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from blockenv.agents.features.views import View
from blockenv.agents.network import Network
from torch import nn


def new_module(widths: Sequence[int]) -> nn.Sequential:
    """Linear layers with ReLU between them, given the number of inputs and then of each layer's outputs."""
    layers = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU(inplace=True))]
    return nn.Sequential(*layers[:-1])


def linear_layers(module: nn.Sequential) -> list[nn.Linear]:
    """The layers that have weights."""
    return [layer for layer in module if isinstance(layer, nn.Linear)]


def load_network(module: nn.Sequential, network: Network) -> None:
    """Copy a network's weights into a module of the same widths."""
    for layer, (weight, bias) in zip(linear_layers(module), network.layers, strict=True):
        layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})


def as_network(module: nn.Sequential, view: View) -> Network:
    """A copy of a module's weights, which later training leaves alone."""
    layers = linear_layers(module)
    return Network(view, tuple((_copy(layer.weight), _copy(layer.bias)) for layer in layers))


def _copy(tensor: torch.Tensor) -> Any:
    return tensor.numpy(force=True).copy()
