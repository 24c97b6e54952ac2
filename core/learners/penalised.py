"""Least squares with a penalty on the weights, for every penalty and fold at once."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers
from ..threads import in_threads
from .learner import Fold, gathered
from .parameters import Parameter, Setting


def alpha_parameter(default: float) -> Parameter:
    """The penalty, as every learner that has one names it."""
    return Parameter("alpha", "penalty on the weights", default, 1e-10, 1e10)


def alphas_of(settings: Sequence[Setting]) -> Floats:
    """The penalty of each setting."""
    return np.array([each["alpha"] for each in settings], float)


def solve_penalised(gram: Floats, right: Floats, alphas: Floats) -> Floats:
    """The (columns, alphas) solutions of (gram + alpha I) w = right."""
    if len(alphas) <= 4:
        identity = np.eye(len(gram))
        return np.column_stack([np.linalg.solve(gram + each * identity, right) for each in alphas])
    values, vectors = np.linalg.eigh(gram)
    return vectors @ ((right @ vectors)[:, None] / (np.maximum(values, 0)[:, None] + alphas))


def ridge_fit(design: Floats, y: Floats, alpha: float) -> tuple[Floats, float]:
    """The w and b that minimise |design w + b - y|² + alpha |w|²."""
    mean = design.mean(axis=0)
    centred, residual, alphas = design - mean, y - y.mean(), np.array([alpha])
    if design.shape[1] > len(y):
        weights = solve_penalised(centred @ centred.T, residual, alphas)[:, 0] @ centred
    else:
        weights = solve_penalised(centred.T @ centred, residual @ centred, alphas)[:, 0]
    return weights, float(y.mean() - mean @ weights)


def ridge_held_out(design: Floats, y: Floats, folds: Sequence[Fold], alphas: Floats) -> Floats:
    """`ridge_fit`'s (alphas, samples) held-out predictions."""
    samples, columns = design.shape
    centred = design - design.mean(axis=0)
    if columns >= samples - 1:
        # The constant becomes the last eigenvector. The intercept is free, so none of it is left.
        kernel = centred @ centred.T
        values, vectors = np.linalg.eigh(kernel + 2 * (kernel.trace() + 1) / samples)
        values[-1] = np.inf
        return _by_inverse(values, vectors, y, folds, alphas)
    gram = centred.T @ centred
    left_out = [_left_out(train, samples) for train, _ in folds]
    if max(map(len, left_out)) * len(alphas) ** 0.5 < 2 * len(gram):
        return _by_leaving_out(centred, gram, y, folds, left_out, alphas)

    def predict(fold: tuple[Fold, Integers]) -> Floats:
        # A fold's sums are those of all the rows, less those of the few that it leaves out.
        (train, test), out = fold
        others = centred[out]
        mean = -others.sum(axis=0) / len(train)
        own = gram - others.T @ others - len(train) * np.outer(mean, mean)
        residual = y - y[train].mean()
        residual[out] = 0
        weights = solve_penalised(own, residual @ centred, alphas)
        return y[train].mean() + (centred[test] @ weights - mean @ weights).T

    return gathered(folds, in_threads(predict, zip(folds, left_out, strict=True)), samples)


def _by_leaving_out(
    centred: Floats,
    gram: Floats,
    y: Floats,
    folds: Sequence[Fold],
    left_out: list[Integers],
    alphas: Floats,
) -> Floats:
    """For small folds: their errors are (I - H)⁻¹ times the whole fit's, for its hat matrix H."""
    values, vectors = np.linalg.eigh(gram)
    basis = np.column_stack([centred @ vectors, np.ones(len(y))])
    gains = np.column_stack(
        [1 / (np.maximum(values, 0) + alphas[:, None]), 0 * alphas + 1 / len(y)]
    )
    residuals = y - (gains * (y @ basis)) @ basis.T
    parts = []
    for (_, test), out in zip(folds, left_out, strict=True):
        blocks = np.eye(len(out)) - (basis[out] * gains[:, None]) @ basis[out].T
        errors = np.linalg.solve(blocks, residuals[:, out, None])[..., 0]
        parts.append(y[test] - errors[:, np.searchsorted(out, test)])
    return gathered(folds, parts, len(y))


def kernel_held_out(kernel: Floats, y: Floats, folds: Sequence[Fold], alphas: Floats) -> Floats:
    """(alphas, samples) predictions of kernel ridge on y less its training mean."""
    values, vectors = np.linalg.eigh(kernel)
    return _by_inverse(values, vectors, y, folds, alphas)


def _by_inverse(
    values: Floats, vectors: Floats, y: Floats, folds: Sequence[Fold], alphas: Floats
) -> Floats:
    """One eigendecomposition of a kernel serves all alphas and all folds.

    With A = (kernel + alpha I)⁻¹, the errors of the rows that a fit leaves out are A[out, out]⁻¹
    (A y)[out].
    """
    gains = 1 / (np.maximum(values, 0) + alphas[:, None])
    parts = []
    for train, test in folds:
        out = _left_out(train, len(y))
        rows = vectors[out]
        scaled = rows * gains[:, None]
        pulls = scaled @ ((y - y[train].mean()) @ vectors)
        errors = np.linalg.solve(scaled @ rows.T, pulls[..., None])[..., 0]
        parts.append(y[test] - errors[:, np.searchsorted(out, test)])
    return gathered(folds, parts, len(y))


def _left_out(train: Integers, samples: int) -> Integers:
    return np.flatnonzero(np.bincount(train, minlength=samples) == 0)
