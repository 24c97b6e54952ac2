"""Settings for ridge and kernel ridge by their marginal likelihood as Gaussian processes.

On a few hundred samples this is far steadier than cross-validation, whose error surface is noisy.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np

from ..arrays import Floats, Integers
from ..learners.kernel_ridge import KERNEL_RIDGE
from ..learners.kernel_space import Space
from ..learners.learner import Learner, standardised
from ..learners.parameters import PER_FEATURE, Setting
from ..learners.ridge import RIDGE
from .replicates import leaves_of
from .splits import thinned

_MOST_ROWS = 350
_WIDTHS = tuple(f"{each}{PER_FEATURE}" for each in (0.0005, 0.003, 0.015, 0.06, 0.25))
_ALPHAS: Floats = 10 ** np.arange(-7, 2.1, 0.5)
_RETRIED = (0.3, 1, 3, 10, 30)


def log_likelihoods(kernel: Floats, y: Floats, alphas: Floats) -> Floats:
    """log p(y - mean) under N(0, s² (kernel + alpha I)) for each alpha, at its best s²."""
    values, vectors = np.linalg.eigh(kernel)
    variances = np.maximum(values, 0) + alphas[:, None]
    scale = np.mean(((y - y.mean()) @ vectors) ** 2 / variances, axis=1) + np.finfo(float).tiny
    return -0.5 * (len(y) * (np.log(2 * np.pi * scale) + 1) + np.log(variances).sum(axis=1))


def _kernel(learner: Learner, x: Floats, setting: Setting) -> Floats:
    if learner is RIDGE:
        z = standardised(x)[0]
        return z @ z.T
    space = Space.of(x, learner.complete(setting))
    return space.kernel(space.points, space.points)


def likeliest(
    learner: Learner,
    x: Floats,
    y: Floats,
    groups: Integers,
    given: Mapping[str, tuple],
    seed: int,
) -> list[Setting] | None:
    """The settings worth trying, or None for a learner that is no Gaussian process.

    The likelihood takes its rows for independent, so it gets one spectrum of each leaf. Where
    that is not most of the rows, or they come in groups, penalties around its choice are tried.
    """
    if learner not in (RIDGE, KERNEL_RIDGE) or "linear" in given:
        return None
    leaves = leaves_of(groups, y)
    rows = thinned(leaves, min(len(np.unique(leaves)), _MOST_ROWS), seed)
    independent = min(len(rows), len(np.unique(groups))) > 0.7 * len(y)
    x, y = np.asarray(x[rows], float), y[rows]
    choices: list[tuple[float, Setting, float]] = []
    grid = dict(given) if learner is RIDGE else {"gamma": _WIDTHS, **given}
    for values in product(*grid.values()):
        setting = dict(zip(grid, values, strict=True))
        kernel = _kernel(learner, x, setting)
        alphas = _ALPHAS * (x.shape[1] if learner is RIDGE else 1)
        likelihoods = log_likelihoods(kernel, y, alphas)
        choices.append((likelihoods.max(), setting, alphas[likelihoods.argmax()]))
    _, best, alpha = max(choices, key=lambda choice: choice[0])
    factors = (1,) if independent else _RETRIED
    return [{**best, "alpha": float(f"{alpha * factor:.3g}")} for factor in factors]
