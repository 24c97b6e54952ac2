"""Partial least squares regression, as scikit-learn's `PLSRegression`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from .learner import Fold, Grid, Learner, gathered, standardised
from .parameters import Parameter, Range, Setting
from .predictors.linear import Linear
from .predictors.precision import lightest

_SPENT = 1e-12


@dataclass(frozen=True, eq=False)
class Components:
    """PLS fitted to each of several sets of training rows.

    `weights` are (sets, components, features), of unit length, on the scaled features.
    `rotations` have that shape, and take x less the training mean to the (sets, components,
    samples) `scores`. The target is its training mean plus the scores times the (sets,
    components) `loadings`. Components beyond the data's rank are 0.
    """

    weights: Floats
    rotations: Floats
    scores: Floats
    loadings: Floats


def components(
    x: Floats, y: Floats, trains: Sequence[Integers], count: int, scale: bool = True
) -> Components:
    """Dayal and MacGregor's kernel algorithm, for all the training sets in the same products."""
    z, _, overall_sd = standardised(x)
    member = np.array([np.bincount(train, minlength=len(y)) for train in trains], float)
    share = member / member.sum(axis=1, keepdims=True)
    mean = share @ z
    variance = share @ (z * z) - mean**2
    varies = variance > _SPENT
    factor = varies * (1 / np.sqrt(np.maximum(variance, _SPENT)) if scale else overall_sd)
    residual = member * (y - (share @ y)[:, None])
    covariance = (residual @ z) * factor
    smallest = _SPENT * np.linalg.norm(covariance, axis=1)

    count = max(min(count, x.shape[1], max(map(len, trains)) - 1), 1)
    weights, rotations, x_loadings = np.zeros((3, len(trains), count, x.shape[1]))
    scores, loadings = np.zeros((len(trains), count, len(y))), np.zeros((len(trains), count))
    total = (member.sum(axis=1, keepdims=True) * variance * factor**2).sum(axis=1)
    for each in range(count):
        length = np.linalg.norm(covariance, axis=1)
        weight = covariance * _inverse(length, smallest)[:, None]
        overlap = x_loadings[:, :each] @ weight[:, :, None]
        rotation = weight - (overlap.transpose(0, 2, 1) @ rotations[:, :each])[:, 0]
        score = (rotation * factor) @ z.T - (rotation * factor * mean).sum(axis=1, keepdims=True)
        trained = score * member
        per_square = _inverse((trained * score).sum(axis=1), _SPENT**1.5 * total)
        product = (trained @ z) * factor
        loadings[:, each] = (residual * score).sum(axis=1) * per_square
        covariance -= product * loadings[:, each, None]
        weights[:, each], rotations[:, each], scores[:, each] = weight, rotation, score
        x_loadings[:, each] = product * per_square[:, None]
    return Components(weights, rotations * (factor / overall_sd)[:, None], scores, loadings)


def _inverse(values: Floats, smallest: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > smallest)


def _fit(x: Floats, y: Floats, setting: Setting, seed: int) -> Linear:
    count, scale = int(setting["n_components"]), setting["scale"] == "true"
    found = components(x, y, [np.arange(len(y))], count, scale)
    coefficients = found.loadings[0] @ found.rotations[0]
    return lightest(Linear(coefficients, float(y.mean() - x.mean(axis=0) @ coefficients)), x, y)


def _all_counts(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    counts = np.array([each["n_components"] for each in settings])
    trains = [train for train, _ in folds]
    found = components(x, y, trains, counts.max(), settings[0]["scale"] == "true")
    last = np.minimum(counts, found.loadings.shape[1]) - 1
    parts = (
        y[train].mean() + np.cumsum(scores[:, test] * loadings[:, None], axis=0)[last]
        for (train, test), scores, loadings in zip(folds, found.scores, found.loadings, strict=True)
    )
    return gathered(folds, parts, len(y))


def _grid(samples: int, features: int) -> Grid:
    return {"n_components": tuple(range(1, max(min(20, features, samples // 2), 1) + 1))}


PLSR = Learner(
    "plsr",
    "Partial least squares regression",
    (
        Parameter("n_components", "latent variables", 10, 1, 200, whole=True),
        Parameter("scale", "divide each feature by its SD", "true", words=("true", "false")),
    ),
    _grid,
    {"n_components": Range(1, 25, log=False, whole=True)},
    _fit,
    _all_counts,
    nested=("n_components",),
)
