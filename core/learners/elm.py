"""The extreme learning machine: one hidden layer left random, and ridge regression on it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .learner import LARGE, Fold, Grid, Learner
from .parameters import Parameter, Range, Setting
from .penalised import alpha_parameter, alphas_of, ridge_fit, ridge_held_out
from .predictors.network import Layer, Network
from .predictors.precision import lightest
from .whitening import WHITENING_PARAMETERS, unprojected, whitened


def _hidden_layer(x: Floats, setting: Setting, seed: int) -> Layer:
    """tanh units, whose normal weights give their inputs an SD of about `gain`."""
    points, centre, projection = whitened(x, setting)
    length = np.linalg.norm(points) / np.sqrt(len(x)) or 1.0
    generator = np.random.default_rng(seed)
    units, gain = int(setting["hidden_units"]), float(setting["gain"])
    weights = unprojected(generator.normal(0, gain / length, (units, points.shape[1])), projection)
    return Layer(weights, generator.uniform(-1, 1, units) - weights @ centre, "tanh")


def _fit(x: Floats, y: Floats, setting: Setting, seed: int) -> Network:
    hidden = _hidden_layer(x, setting, seed)
    weights, intercept = ridge_fit(hidden(x.T).T, y, float(setting["alpha"]))
    output = Layer(weights[None], np.array([intercept]), "identity")
    return lightest(Network((hidden, output)), x, y)


def _all_alphas(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    return ridge_held_out(_hidden_layer(x, settings[0], seed)(x.T).T, y, folds, alphas_of(settings))


def _grid(samples: int, features: int) -> Grid:
    units = (400,) if samples >= LARGE else (25, 50, 150)
    return {"hidden_units": units, "alpha": (1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0)}


ELM = Learner(
    "elm",
    "Extreme learning machine",
    (
        Parameter("hidden_units", "random neurons", 100, 1, 5000, whole=True),
        Parameter("gain", "SD of a neuron's input", 0.5, 1e-3, 100),
        alpha_parameter(0.1),
        *WHITENING_PARAMETERS,
    ),
    _grid,
    {"hidden_units": Range(10, 300, whole=True), "gain": Range(0.1, 2), "alpha": Range(1e-5, 100)},
    _fit,
    _all_alphas,
    nested=("alpha",),
)
