"""The deep belief net and the plain multilayer perceptron."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats
from .backpropagation import Schedule, Weights, fine_tune, pretrain
from .learner import LARGE, Grid, Learner, spread
from .parameters import Parameter, Range, Setting
from .predictors.network import MAX_LAYERS, Activation, Layer, Network
from .predictors.precision import lightest
from .whitening import WHITENING_PARAMETERS, unprojected, whitened

# Training takes about this many batches, unless `epochs` is set.
_STEPS = (600, 2000)


def _schedule(setting: Setting, samples: int) -> Schedule:
    large = samples >= LARGE
    size = (128 if large else 32) if setting["batch_size"] == "auto" else int(setting["batch_size"])
    epochs = max(_STEPS[large] // -(-samples // size), 1)
    return Schedule(
        epochs if setting["epochs"] == "auto" else int(setting["epochs"]),
        size,
        float(setting["learning_rate"]),
        float(setting["weight_decay"]),
        float(setting["dropout"]),
    )


def _fit(activation: Activation, x: Floats, y: Floats, setting: Setting, seed: int) -> Network:
    generator = np.random.default_rng(seed)
    points, centre, projection = whitened(x, setting)
    # However many features went in, each input has a mean variance of 1.
    size = float(np.sqrt(np.mean(points**2))) or 1.0
    z = np.ascontiguousarray(points / size, np.float32)
    units, schedule = int(setting["hidden_units"]), _schedule(setting, len(y))

    start: Weights = []
    visible = z
    for depth in range(int(setting["layers"])):
        if setting.get("pretraining_epochs"):
            epochs = int(setting["pretraining_epochs"])
            start.append(
                pretrain(visible, units, depth == 0, replace(schedule, epochs=epochs), generator)
            )
            visible = np.tanh(visible @ start[-1][0] + start[-1][1])
        else:
            inputs = units if depth else z.shape[1]
            start.append((generator.normal(0, inputs**-0.5, (inputs, units)), np.zeros(units)))
    start.append((generator.normal(0, 0.3 * units**-0.5, (units, 1)), np.zeros(1)))

    sd = spread(y)
    tuned = fine_tune(
        start, activation, z, ((y - y.mean()) / sd).astype(np.float32), schedule, generator
    )
    layers = [
        Layer(weights.T.astype(float), biases.astype(float), activation)
        for weights, biases in tuned
    ]
    first = unprojected(layers[0].weights / size, projection)
    layers[0] = Layer(first, layers[0].biases - first @ centre, activation)
    layers[-1] = Layer(layers[-1].weights * sd, layers[-1].biases * sd + y.mean(), "identity")
    return lightest(Network(tuple(layers)), x, y)


def _parameters(units: int) -> tuple[Parameter, ...]:
    return (
        Parameter("layers", "hidden layers", 2, 1, MAX_LAYERS - 1, whole=True),
        Parameter("hidden_units", "neurons in a layer", units, 1, 2000, whole=True),
        Parameter("learning_rate", "Adam's first step size", 0.01, 1e-6, 0.3),
        Parameter("weight_decay", "shrinking of the weights", 0.03, 0, 3),
        Parameter("dropout", "share of neurons dropped in training", 0.0, 0, 0.9),
        Parameter("batch_size", "samples a step", "auto", 1, 1e6, whole=True, words=("auto",)),
        Parameter("epochs", "passes over the samples", "auto", 1, 1e5, whole=True, words=("auto",)),
        *WHITENING_PARAMETERS,
    )


def _grid(samples: int, features: int) -> Grid:
    if samples >= LARGE:
        return {"components": (20,), "whiten": (0.25,)}
    return {"weight_decay": (0.03, 0.5)}


_SPACE = {
    "layers": Range(1, 4, log=False, whole=True),
    "hidden_units": Range(10, 80, whole=True),
    "learning_rate": Range(2e-3, 0.03),
    "weight_decay": Range(1e-3, 2),
}

DBN = Learner(
    "dbn",
    "Deep belief net",
    (
        *_parameters(40),
        Parameter(
            "pretraining_epochs", "passes for each Boltzmann machine", 10, 0, 1e4, whole=True
        ),
    ),
    _grid,
    _SPACE | {"dropout": Range(0, 0.2, log=False)},
    partial(_fit, "tanh"),
)

MLP = Learner("mlp", "Multilayer perceptron", _parameters(64), _grid, _SPACE, partial(_fit, "relu"))
