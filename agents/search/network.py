"""Small networks that rate positions, with no torch and the same bits on every machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import MOST_INPUTS, MOST_OUTPUTS
from blockenv.agents.search.features.catalog import INPUTS, inputs_table, write_inputs
from blockenv.agents.search.features.patterns import EMBEDDING_ROWS, write_patterns
from blockenv.compiler.floats import LANES, broadcast, load_floats, store_floats
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import Record, Records
from blockenv.rules import Rules

MOST_LAYERS = 4
MOST_PARAMETERS = 131_072
EMBEDDING_WIDTH, _MOST_EMBEDDINGS = 4, 2
_GROUP = 8  # Units summed side by side, which hides the latency of each addition.

NETWORK = np.dtype(
    [
        ("inputs", INPUTS),
        ("depth", np.int64),  # 0 for no network
        ("widths", np.int64, MOST_LAYERS + 1),
        ("parameters", np.float32, MOST_PARAMETERS),  # for each layer, its biases and then weights by input
        ("embeddings", np.float32, (_MOST_EMBEDDINGS, EMBEDDING_ROWS * EMBEDDING_WIDTH)),
    ]
)

Layer = tuple[NDArray[np.float32], NDArray[np.float32]]
"""A weight of shape `(outputs, inputs)` and a bias of shape `(outputs,)`, as `torch.nn.Linear` holds them."""


@dataclass(frozen=True, eq=False)
class Network:
    """Linear layers with ReLU between them, from the features that it names to one or more numbers.

    Attributes:
        embeddings: tables of shape `(EMBEDDING_ROWS, EMBEDDING_WIDTH)`. For each, the first layer also reads
            the sum of the rows that the board's patterns pick, after the features.
    """

    features: tuple[str, ...]
    layers: tuple[Layer, ...]
    embeddings: tuple[NDArray[np.float32], ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= len(self.layers) <= MOST_LAYERS:
            raise ValueError(f"a network has 1 to {MOST_LAYERS} layers, not {len(self.layers)}")
        if any(weight.ndim != 2 or bias.shape != weight.shape[:1] for weight, bias in self.layers):
            raise ValueError("a network's weights and biases do not match in shape")
        shapes, widths = [table.shape for table in self.embeddings], self.widths
        if shapes != [(EMBEDDING_ROWS, EMBEDDING_WIDTH)] * min(len(shapes), _MOST_EMBEDDINGS):
            raise ValueError(
                f"a network has up to {_MOST_EMBEDDINGS} embeddings of {EMBEDDING_ROWS}×{EMBEDDING_WIDTH}"
            )
        if [weight.shape[1] for weight, _ in self.layers] != widths[:-1]:
            raise ValueError("a network's first layer must read its features, and each other the one before")
        if not 1 <= widths[-1] <= MOST_OUTPUTS:
            raise ValueError(f"a network has 1 to {MOST_OUTPUTS} outputs, not {widths[-1]}")
        if max(widths) > MOST_INPUTS or any(width % _GROUP or not width for width in widths[1:-1]):
            raise ValueError(
                f"hidden layers must be multiples of {_GROUP} up to {MOST_INPUTS}, not {widths[1:-1]}"
            )
        if sum(weight.size + bias.size for weight, bias in self.layers) > MOST_PARAMETERS:
            raise ValueError(f"a network has at most {MOST_PARAMETERS:,} parameters")
        if not all(
            np.isfinite(array).all() for arrays in (*self.layers, self.embeddings) for array in arrays
        ):
            raise ValueError("a network's weights must be finite")

    @property
    def widths(self) -> list[int]:
        """The number of inputs, then of each layer's outputs."""
        inputs = len(self.features) + EMBEDDING_WIDTH * len(self.embeddings)
        return [inputs, *(len(bias) for _, bias in self.layers)]

    def first_weight_for(self, features: Sequence[str]) -> NDArray[np.float32]:
        """Return the first layer's weight for other features. One that the network lacks gets 0."""
        own = self.layers[0][0][:, : len(self.features)]
        return np.asarray(own @ np.equal.outer(self.features, features))

    @property
    def embedding_weight(self) -> NDArray[np.float32]:
        """The rest of the first layer's weight, which reads the embeddings."""
        return self.layers[0][0][:, len(self.features) :]

    def negated(self) -> "Network":
        """Return the network whose outputs are the negatives of this one's."""
        weight, bias = self.layers[-1]
        return replace(self, layers=(*self.layers[:-1], (-weight, -bias)))


def network_table(rules: Rules, networks: Sequence[Network | None]) -> Records:
    """Return an array with a `NETWORK` record for each."""
    table = np.zeros(len(networks), NETWORK)
    for record, network in zip(table, networks, strict=True):
        if network:
            parts = [part for weight, bias in network.layers for part in (bias, weight.T.ravel())]
            parameters = np.concatenate(parts)
            record["inputs"], record["depth"] = inputs_table(rules, network.features)[0], len(network.layers)
            record["widths"][: len(network.widths)] = network.widths
            record["parameters"][: len(parameters)] = parameters
            for row, embedding in zip(record["embeddings"], network.embeddings, strict=False):
                row[:] = embedding.ravel()
    return table


@routine
def run_network(rules: Record, geometry: Record, block: Record, network: Record) -> None:
    """Set `block.outputs`, each output for every lane. A unit adds its inputs to its bias in order."""
    write_inputs(rules, geometry, block, network.inputs)
    if network.widths[0] > network.inputs.count:
        _write_embeddings(rules, geometry, block, network)
    parameters, start, values = network.parameters, 0, block.inputs[:]
    for layer in range(network.depth - 1):
        inputs, outputs, hidden = network.widths[layer], network.widths[layer + 1], block.hidden[layer & 1]
        for unit in range(0, outputs, _GROUP):
            _hidden_group(parameters, start + unit, outputs, values, inputs, hidden, unit)
        start, values = start + (inputs + 1) * outputs, hidden
    inputs, outputs = network.widths[network.depth - 1], network.widths[network.depth]
    for unit in range(outputs):
        total = broadcast(parameters, start + unit)
        for index in range(inputs):
            weight = broadcast(parameters, start + (index + 1) * outputs + unit)
            total += load_floats(values, index * LANES) * weight
        store_floats(block.outputs, unit * LANES, total)


@routine
def _write_embeddings(rules: Record, geometry: Record, block: Record, network: Record) -> None:
    write_patterns(rules, geometry, block)
    for first in range(network.inputs.count, network.widths[0], EMBEDDING_WIDTH):
        table = network.embeddings[(first - network.inputs.count) // EMBEDDING_WIDTH]
        for lane in range(LANES):
            a = b = c = d = np.float32(0)
            for at in range(lane, geometry.pattern_count * LANES, LANES):
                row = table[np.uint32(np.int32(block.rows[np.uint32(at)]) * EMBEDDING_WIDTH) :]
                a, b, c, d = a + row[0], b + row[1], c + row[2], d + row[3]
            for index, total in enumerate((a, b, c, d), first):
                block.inputs[index * LANES + lane] = total


@inline
def _hidden_group(
    parameters: Any, at: int, stride: int, values: Any, inputs: int, out: Any, unit: int
) -> None:
    a, b, c, d = _four(parameters, at)
    e, f, g, h = _four(parameters, at + 4)
    for index in range(inputs):
        at += stride
        x = load_floats(values, index * LANES)
        p, q, r, s = _four(parameters, at)
        a, b, c, d = a + x * p, b + x * q, c + x * r, d + x * s
        p, q, r, s = _four(parameters, at + 4)
        e, f, g, h = e + x * p, f + x * q, g + x * r, h + x * s
    for total in (a, b, c, d, e, f, g, h):
        store_floats(out, unit * LANES, max(total, 0))
        unit += 1


@inline
def _four(array: Any, at: int) -> tuple[Any, Any, Any, Any]:
    return broadcast(array, at), broadcast(array, at + 1), broadcast(array, at + 2), broadcast(array, at + 3)
