"""Gaussian-process Bayesian search (Snoek, Larochelle and Adams 2012) over the unit cube."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats

_LENGTHS = (0.15, 0.3, 0.6, 1.2)
_NOISE = 1e-3
_PROPOSALS = 256


def minimise(
    costs_of: Callable[[Floats], Floats], dimensions: int, trials: int, seed: int
) -> tuple[Floats, Floats]:
    """Try `trials` points and return them, as (trials, dimensions), with their costs.

    A third of them are a Latin hypercube. Each later one has the greatest expected improvement.
    """
    from scipy.special import ndtr

    generator = np.random.default_rng(seed)
    first = max(2, trials // 3)
    cells = generator.permuted(np.tile(np.arange(first), (dimensions, 1)), axis=1).T
    points = (cells + generator.random((first, dimensions))) / first
    costs = costs_of(points)
    while len(points) < trials:
        # Settings that fail are far worse than the rest, and would flatten the differences there.
        tamed = np.minimum(costs, np.median(costs) + 2 * (np.median(costs) - costs.min()))
        scaled = (tamed - tamed.mean()) / (tamed.std() or 1)
        nearby = points[costs.argmin()] + generator.normal(0, 0.1, (_PROPOSALS // 4, dimensions))
        proposals = np.vstack([generator.random((_PROPOSALS, dimensions)), nearby.clip(0, 1)])
        fits = (posterior(points, scaled, proposals, length) for length in _LENGTHS)
        mean, spread, _ = max(fits, key=lambda fit: fit[2])
        gain = (scaled.min() - mean) / spread
        improvement = spread * (gain * ndtr(gain) + np.exp(-0.5 * gain**2) / np.sqrt(2 * np.pi))
        points = np.vstack([points, proposals[improvement.argmax()]])
        costs = np.append(costs, costs_of(points[-1:]))
    return points, costs


def posterior(
    points: Floats, values: Floats, at: Floats, length: float
) -> tuple[Floats, Floats, float]:
    """A unit Matérn 5/2 process's mean and SD at some points, and its log marginal likelihood."""
    covariance = _matern(points, points, length) + _NOISE * np.eye(len(points))
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    white, cross = whitening @ values, whitening @ _matern(points, at, length)
    spread = np.sqrt(np.maximum(1 - (cross**2).sum(axis=0), 1e-12))
    likelihood = np.log(np.diag(whitening)).sum() - 0.5 * white @ white
    return white @ cross, spread, float(likelihood - 0.5 * len(points) * np.log(2 * np.pi))


def _matern(these: Floats, those: Floats, length: float) -> Floats:
    squares = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T
    scaled = np.sqrt(5 * np.maximum(squares, 0)) / length
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)
