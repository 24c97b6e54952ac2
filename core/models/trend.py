"""How far past the training samples' range of the trait a spectrum lies.

Trees, kernels and networks level off at the ends of what they were taught, so their own value
cannot show that. A straight line through the domain's scores keeps going.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..features.checks import require
from ..features.columns import product

# How far past the trait's measured range, as a share of it, a value is still believed.
OVERSHOOT = 0.3


@dataclass(frozen=True, eq=False)
class Trend:
    """The line is `weights` · scores + `middle`, in the trait's units, and no less than `floor`.

    The training samples lie within `usual` on it. An interval grows by `widening` times the excess
    over that, and past an excess of `limit` a spectrum is unlike the training data.
    """

    weights: Floats
    middle: float
    floor: float | None
    usual: tuple[float, float]
    widening: float
    limit: float

    def __post_init__(self) -> None:
        numbers = (self.middle, self.floor or 0, *self.usual, self.widening, self.limit)
        require(all(map(math.isfinite, numbers)), "a trend must be finite")

    def excess(self, scores: Floats) -> Floats:
        """For (axes, samples) domain scores."""
        line = product(self.weights, scores) + np.float32(self.middle)
        if self.floor is not None:
            line = np.maximum(line, self.floor)
        return np.abs(line - np.clip(line, *self.usual))


def trend_of(scores: Floats, target: Floats) -> Trend | None:
    """The scores are regressed on the trait, and that is inverted, so nothing pulls to the mean."""
    rates = scores @ (target - target.mean()) / (len(target) * target.var())
    if not rates @ rates * target.var() > 1e-3:
        return None
    weights = rates / (rates @ rates)
    line = weights @ scores + target.mean()
    low, high = np.quantile(line, (0.02, 0.98))
    floor = 0.0 if target.min() >= 0 else None
    low = min(low if floor is None else max(low, floor), target.min())
    return Trend(
        weights.astype(np.float32),
        float(target.mean()),
        floor,
        (float(low), float(max(high, target.max()))),
        float(2.5 * target.var() / line.var()),
        float(OVERSHOOT * np.ptp(target) + np.std(line - target)),
    )
