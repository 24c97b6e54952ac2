"""Kernel ridge regression, which is also the kernel extreme learning machine.

It is `StandardScaler` and `KernelRidge` on the target less its mean. With more samples than
`landmarks`, the fit still uses them all, but only that many carry a weight (Nyström's method).
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .kernel_space import KERNEL_PARAMETERS, Space
from .learner import LARGE, Fold, Grid, Learner, some_rows
from .parameters import PER_FEATURE, Parameter, Range, Setting
from .penalised import (
    alpha_parameter,
    alphas_of,
    kernel_held_out,
    ridge_fit,
    ridge_held_out,
    solve_penalised,
)
from .predictors.precision import lightest
from .predictors.union import Predictor

# Keeps the landmarks' kernel invertible where two of them are the same.
_JITTER = 1e-8
_ROWS_A_STEP = 1000


def _linear_weight(space: Space, setting: Setting) -> float:
    """The factor on z · z' that gives the linear kernel a mean diagonal of `linear`."""
    return float(setting["linear"]) / space.variance


def _kernel(space: Space, setting: Setting, vectors: Floats, points: Floats) -> Floats:
    kernel = space.kernel(vectors, points)
    if setting["linear"]:
        kernel += (_linear_weight(space, setting) * vectors) @ points.T
    return kernel


def _nystrom(space: Space, setting: Setting, seed: int) -> tuple[Floats, Floats, Floats]:
    """Landmarks, the matrix that makes their kernel the identity, and the samples' coordinates."""
    vectors = space.points[some_rows(len(space.points), int(setting["landmarks"]), seed)]
    inner = _kernel(space, setting, vectors, vectors)
    inner[np.diag_indices_from(inner)] += _JITTER * max(inner.max(), 1)
    basis = np.linalg.inv(np.linalg.cholesky(inner))
    design = np.empty((len(space.points), len(vectors)))
    for start in range(0, len(design), _ROWS_A_STEP):
        rows = slice(start, start + _ROWS_A_STEP)
        np.matmul(_kernel(space, setting, space.points[rows], vectors), basis.T, out=design[rows])
    return vectors, basis, design


def _fit(x: Floats, y: Floats, setting: Setting, seed: int) -> Predictor:
    space = Space.of(x, setting)
    if len(y) <= int(setting["landmarks"]):
        vectors, intercept = space.points, float(y.mean())
        kernel = _kernel(space, setting, vectors, vectors)
        weights = solve_penalised(kernel, y - intercept, alphas_of([setting]))[:, 0]
    else:
        vectors, basis, design = _nystrom(space, setting, seed)
        weights, intercept = ridge_fit(design, y, float(setting["alpha"]))
        weights = weights @ basis
    slope = _linear_weight(space, setting) * weights @ vectors if setting["linear"] else None
    return lightest(space.predictor(vectors, weights, intercept, slope), x, y)


def _all_alphas(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    setting, alphas = settings[0], alphas_of(settings)
    space = Space.of(x, setting)
    if len(y) <= int(setting["landmarks"]):
        return kernel_held_out(
            _kernel(space, setting, space.points, space.points), y, folds, alphas
        )
    return ridge_held_out(_nystrom(space, setting, seed)[2], y, folds, alphas)


def _grid(samples: int, features: int) -> Grid:
    widths = (0.05, 0.25) if samples >= LARGE else (0.003, 0.01, 0.03, 0.1, 0.3, 1)
    return {
        "gamma": tuple(f"{each}{PER_FEATURE}" for each in widths),
        "alpha": (1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0),
    }


KERNEL_RIDGE = Learner(
    "kernel-ridge",
    "Kernel ridge regression (kernel extreme learning machine)",
    (
        alpha_parameter(1.0),
        *KERNEL_PARAMETERS,
        Parameter("linear", "weight of an added linear kernel", 0.0, 0, 1e4),
        Parameter("landmarks", "most samples that carry a weight", 600, 1, 5000, whole=True),
    ),
    _grid,
    {"gamma": Range(1e-3, 3, unit=PER_FEATURE), "alpha": Range(1e-6, 10)},
    _fit,
    _all_alphas,
    nested=("alpha",),
)
