"""The 90% interval around a prediction, learnt from the errors on held-out groups.

The size of the error is modelled from the predicted value and from where the spectrum lies among
the training spectra, and it always grows away from them. Split conformal prediction then scales
it, so that 90% of held-out errors fall inside.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers
from ..features.checks import check_numbers, require
from ..training.splits import fold_numbers
from .domain import squared_distance

COVERAGE = 0.9
_AXES, _KNOTS = 8, 4
# The pull of every weight towards 0, in samples: few samples give a nearly constant width.
_PENALTY = 25.0


@dataclass(frozen=True, eq=False)
class Interval:
    """Half-width = `size` × exp(`weights` · terms) × (1 + distance² / `usual`)^¼.

    The terms are how near the value is to each of some knots, spread evenly from `low` to `high`,
    and the first domain scores and their squares.
    """

    low: float
    high: float
    usual: float
    weights: Floats
    size: float

    def __post_init__(self) -> None:
        check_numbers("an interval's weights", self.weights, _KNOTS + 2 * _AXES)
        numbers = (self.high - self.low, self.usual, self.size)
        require(all(0 < each < math.inf for each in numbers), "an interval must have a width")

    def __call__(self, values: Floats, scores: Floats) -> Floats:
        return self.size * np.exp(self.weights @ self._terms(values, scores)) * self._growth(scores)

    def _terms(self, values: Floats, scores: Floats) -> Floats:
        terms = np.zeros((_KNOTS + 2 * _AXES, len(values)), np.float32)
        place = np.clip((values - self.low) / (self.high - self.low), 0, 1) * (_KNOTS - 1)
        terms[:_KNOTS] = 3 * np.maximum(1 - np.abs(place - np.arange(_KNOTS)[:, None]), 0)
        first = np.clip(scores[:_AXES], -3, 3)
        terms[_KNOTS : _KNOTS + len(first)] = first
        terms[_KNOTS + _AXES : _KNOTS + _AXES + len(first)] = first**2 / 2
        return terms

    def _growth(self, scores: Floats) -> Floats:
        return np.sqrt(np.sqrt(1 + squared_distance(scores) / self.usual))


def interval_of(measured: Floats, predicted: Floats, scores: Floats, groups: Integers) -> Interval:
    """The interval for held-out predictions, whose spectra have these (axes, samples) scores."""
    low, high = np.quantile(predicted, (0.02, 0.98)).tolist()
    usual = max(float(np.median(squared_distance(scores))), 1.0)
    plain = Interval(
        low, max(high, low + np.ptp(measured) / 100), usual, np.zeros(_KNOTS + 2 * _AXES), 1
    )
    errors = np.abs(predicted - measured) / plain._growth(scores) + 1e-6 * np.ptp(measured)
    terms, count = plain._terms(predicted, scores), len(np.unique(groups))
    # Replicates of a leaf say less than as many leaves would.
    penalty = _PENALTY * math.sqrt(len(groups) / count)

    ratios = np.empty(len(errors))
    folds = fold_numbers(groups, 5, seed=0)
    for fold in np.unique(folds):
        test = folds == fold
        weights, size = _laplace_scale(terms[:, ~test], errors[~test], penalty)
        ratios[test] = errors[test] / (size * np.exp(weights @ terms[:, test]))
    weights, size = _laplace_scale(terms, errors, penalty)
    factor = np.quantile(ratios, min(COVERAGE * (count + 1) / count, 1), method="higher")
    return replace(plain, weights=weights.astype(np.float32), size=float(size * factor))


def _laplace_scale(terms: Floats, errors: Floats, penalty: float) -> tuple[Floats, float]:
    """The likeliest weights and size, if errors are Laplace with scale size × exp(weights · terms)."""
    design = np.vstack([terms, np.ones(len(errors))])
    pull = np.diag(np.r_[np.full(len(terms), penalty), 0])
    curvature = np.linalg.inv(design @ design.T + pull)
    weights = np.r_[np.zeros(len(terms)), np.log(errors.mean())]
    for _ in range(25):
        surprise = np.minimum(errors * np.exp(-weights @ design), 8)
        weights += 0.7 * curvature @ (design @ (surprise - 1) - pull @ weights)
    return weights[:-1], float(np.exp(weights[-1]))
