"""Layers of neurons: extreme learning machines, belief nets and perceptrons."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Floats
from ...features.checks import check_numbers, require
from ...features.columns import product
from .tiles import in_tiles

MAX_LAYERS = 16

Activation = Literal["identity", "tanh", "relu"]


def activate(activation: Activation, sums: Floats) -> Floats:
    """Apply the activation in place."""
    if activation == "tanh":
        return np.tanh(sums, out=sums)
    # `clip` is three times as fast as `maximum` with one number.
    return sums.clip(0, np.inf, out=sums) if activation == "relu" else sums


@dataclass(frozen=True, eq=False)
class Layer:
    """activation(weights · inputs + biases), with (outputs, inputs) weights."""

    weights: Floats
    biases: Floats
    activation: Activation

    def __post_init__(self) -> None:
        check_numbers("a layer's weights", self.weights, None, None)
        check_numbers("a layer's biases", self.biases, len(self.weights))

    def __call__(self, columns: Floats) -> Floats:
        sums = product(self.weights, columns)
        sums += self.biases[:, None]
        return activate(self.activation, sums)


@dataclass(frozen=True, eq=False)
class Network:
    """The layers, one after another. The last has one output."""

    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        require(0 < len(self.layers) <= MAX_LAYERS, f"a network has 1 to {MAX_LAYERS} layers")
        given = [len(layer.weights) for layer in self.layers]
        taken = [layer.weights.shape[1] for layer in self.layers[1:]]
        require(given == [*taken, 1], "a network's layers do not fit one another")

    @property
    def inputs(self) -> int:
        return int(self.layers[0].weights.shape[1])

    def __call__(self, x: Floats) -> Floats:
        width = 2 * max(len(layer.weights) for layer in self.layers)
        return in_tiles(self._predict, x, self.inputs, width)

    def _predict(self, columns: Floats) -> Floats:
        for layer in self.layers:
            columns = layer(columns)
        return columns[0]
