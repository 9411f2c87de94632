"""Torch modules and optimizers as plain arrays, and back: for checkpoints and for resuming."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from blockenv.agents.search.network import Network


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """The networks are too small to gain from more threads, whose number would also change the weights."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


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


def as_network(module: nn.Sequential, features: Sequence[str]) -> Network:
    """A copy of a module's weights, which later training leaves alone."""
    layers = linear_layers(module)
    return Network(tuple(features), tuple((_copy(layer.weight), _copy(layer.bias)) for layer in layers))


def learner_state(module: nn.Module, adam: torch.optim.Optimizer) -> dict[str, NDArray[Any]]:
    """A copy of a module's weights and of its optimizer's moments."""
    arrays = {f"model.{name}": _copy(tensor) for name, tensor in module.state_dict().items()}
    for index, moments in adam.state_dict()["state"].items():
        arrays |= {f"adam.{index}.{name}": _copy(tensor) for name, tensor in moments.items()}
    return arrays


def restore_learner(module: nn.Module, adam: torch.optim.Optimizer, state: dict[str, NDArray[Any]]) -> None:
    """The reverse of `learner_state`. Other arrays in `state` are ignored."""
    module.load_state_dict({name: torch.tensor(state[f"model.{name}"]) for name in module.state_dict()})
    moments: dict[int, dict[str, torch.Tensor]] = {}
    for key, array in state.items():
        if key.startswith("adam."):
            _, index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = torch.tensor(array)
    adam.load_state_dict(adam.state_dict() | {"state": moments})


def _copy(tensor: torch.Tensor) -> NDArray[Any]:
    return tensor.numpy(force=True).copy()
