"""Whether a trait is chlorophyll in other terms, as SPAD is, and how the two convert."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

# The trait's correlation with chlorophyll must be above this by two standard errors.
_LEAST_CORRELATION = 0.55
# Crowded chloroplasts shade each other, so what a leaf holds rises faster than what it absorbs.
_POWER = 1.2
# Chlorophyll, water and dry matter, among the constituents.
_RIVALS = [0, 4, 5]


@dataclass(frozen=True)
class Link:
    """The trait is `middle` at `middle_ug_cm2`. From there it goes as chlorophyll to the power
    `rate` or, if it is `straight`, by `rate` for each µg/cm²."""

    middle: float
    middle_ug_cm2: float
    rate: float
    straight: bool

    def trait(self, chlorophyll_ug_cm2: Floats) -> Floats:
        if self.straight:
            return self.middle + self.rate * (chlorophyll_ug_cm2 - self.middle_ug_cm2)
        return self.middle * (chlorophyll_ug_cm2 / self.middle_ug_cm2) ** self.rate

    def chlorophyll(self, trait: Floats) -> Floats:
        if self.straight:
            return np.maximum(self.middle_ug_cm2 + (trait - self.middle) / self.rate, 0)
        return self.middle_ug_cm2 * (np.maximum(trait, 0) / self.middle) ** (1 / self.rate)


def link_of(target: Floats, contents: Floats) -> Link | None:
    """None where the fitted (leaves, constituents) water or dry matter might explain it as well.

    Errors in both put the rate between the slopes of the two regressions. Within those, a power is
    as near as may be to that of chlorophyll itself, which holds in any units.
    """
    middles = np.median(target), np.median(contents[:, 0])
    straight = bool(target.min() <= 0 or np.cov(target, contents[:, 0])[0, 1] < 0)
    contents = contents[:, _RIVALS]
    if not straight:
        target, contents = np.log(target), np.log(contents)
    correlations = _correlations(target, contents)
    own, *others = np.abs(correlations).clip(0, 0.9999)
    error = 2 / np.sqrt(max(len(target) - 3, 1))
    if own < max(others) or np.arctanh(own) - error < np.arctanh(_LEAST_CORRELATION):
        return None
    slope, slack = target.std() / contents[:, 0].std(), error * np.sqrt(1 - own**2) / own
    if straight:
        rate = np.copysign(slope / np.sqrt(own), correlations[0])
    else:
        rate = np.clip(_POWER, slope * own * (1 - slack), slope / own * (1 + slack))
    return Link(float(middles[0]), float(middles[1]), float(rate), straight)


def is_bulk(target: Floats, contents: Floats) -> bool:
    """Whether the fitted water or dry matter explains the trait better than chlorophyll does."""
    return bool(np.argmax(np.abs(_correlations(target, contents[:, _RIVALS]))))


def _correlations(target: Floats, contents: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(np.corrcoef(target, contents.T)[0, 1:])
