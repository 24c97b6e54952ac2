"""Training a network's weights: Adam on the squared error, and Boltzmann-machine pre-training."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from .predictors.network import Activation, activate

# A weight matrix is (inputs, outputs) here, as the batches are (samples, inputs).
Weights = list[tuple[Floats, Floats]]


@dataclass(frozen=True)
class Schedule:
    """How a network is trained. The rate falls to 0 along a half cosine."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    dropout: float = 0.0


def _views(flat: Floats, sizes: list[int]) -> Weights:
    """Each layer's weights and biases inside one array, which Adam updates in a few calls."""
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in pairwise(sizes)])
    parts = zip(np.split(flat, ends[:-1]), sizes[1:], strict=True)
    return [(part[:-outputs].reshape(-1, outputs), part[-outputs:]) for part, outputs in parts]


def find_gradients(
    layers: Weights, activation: Activation, x: Floats, y: Floats, kept: list[Floats], into: Weights
) -> None:
    """Write the gradient of half the mean squared error into `into`.

    `kept` holds dropout's factors for each hidden layer, or nothing.
    """
    inputs, slopes = [x], []
    for place, (weights, biases) in enumerate(layers[:-1]):
        sums = inputs[-1] @ weights
        sums += biases
        output = activate(activation, sums)
        slope = 1 - output * output if activation == "tanh" else output > 0
        inputs.append(output * kept[place] if kept else output)
        slopes.append(slope * kept[place] if kept else slope)
    error = (inputs[-1] @ layers[-1][0] + layers[-1][1] - y[:, None]) / len(y)
    for place in reversed(range(len(layers))):
        np.dot(inputs[place].T, error, out=into[place][0])
        error.sum(axis=0, out=into[place][1])
        if place:
            error = np.dot(error, layers[place][0].T)
            error *= slopes[place - 1]


def fine_tune(
    start: Weights,
    activation: Activation,
    x: Floats,
    y: Floats,
    schedule: Schedule,
    generator: np.random.Generator,
) -> Weights:
    """Adam with decoupled weight decay, from `start`, on float32 `x` and `y`."""
    sizes = [x.shape[1], *(len(biases) for _, biases in start)]
    flat = np.concatenate([part.ravel() for layer in start for part in layer], dtype=np.float32)
    gradient, momentum, power, decay = np.zeros((4, len(flat)), np.float32)
    layers, gradients = _views(flat, sizes), _views(gradient, sizes)
    for weights, _ in _views(decay, sizes):
        weights[:] = schedule.weight_decay
    batches = -(-len(y) // schedule.batch_size)
    steps, step, staying = schedule.epochs * batches, 0, 1 - schedule.dropout
    for _ in range(schedule.epochs):
        for rows in np.array_split(generator.permutation(len(y)), batches):
            kept = [
                (generator.random((len(rows), size), np.float32) < staying)
                * np.float32(1 / staying)
                for size in (sizes[1:-1] if schedule.dropout else ())
            ]
            find_gradients(layers, activation, x[rows], y[rows], kept, gradients)
            rate = schedule.learning_rate * float(1 + np.cos(np.pi * step / steps)) / 2
            step += 1
            # The tiny term keeps a dead neuron's averages from fading into slow subnormal numbers.
            gradient += 1e-12
            momentum += 0.1 * (gradient - momentum)
            power += 0.01 * (gradient * gradient - power)
            unbiasing = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            flat -= momentum * (rate * unbiasing) / (np.sqrt(power) + 1e-8) + flat * decay * rate
    return layers


def pretrain(
    visible: Floats, units: int, gaussian: bool, schedule: Schedule, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """A restricted Boltzmann machine's weights and hidden biases, by contrastive divergence.

    Units are -1 or +1, so a unit's mean is the tanh of its input. Visible units are that too, or
    `gaussian` with a variance of 1. One Gibbs step is taken (CD-1).
    """
    weights = generator.normal(0, 0.3 / np.sqrt(visible.shape[1]), (visible.shape[1], units))
    weights = weights.astype(np.float32)
    hidden_bias, visible_bias = np.zeros(units, np.float32), visible.mean(axis=0)
    batches = -(-len(visible) // schedule.batch_size)
    # Larger steps overshoot, as the reconstruction sums over all the hidden units.
    rate = min(schedule.learning_rate, 0.3 / max(units, visible.shape[1]))
    for _ in range(schedule.epochs):
        for rows in np.array_split(generator.permutation(len(visible)), batches):
            seen = visible[rows]
            hidden = np.tanh(seen @ weights + hidden_bias)
            states = np.sign(hidden - (2 * generator.random(hidden.shape, np.float32) - 1))
            dreamt = states @ weights.T + visible_bias
            dreamt = dreamt if gaussian else np.tanh(dreamt)
            echo = np.tanh(dreamt @ weights + hidden_bias)
            weights += (seen.T @ hidden - dreamt.T @ echo) * (rate / len(rows))
            hidden_bias += (hidden - echo).mean(axis=0) * rate
            visible_bias += (seen - dreamt).mean(axis=0) * rate
    return weights, hidden_bias
