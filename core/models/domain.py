"""How unlike the training spectra a spectrum is."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from ..features.checks import check_numbers, require
from ..features.columns import by_column, product, squared_lengths
from ..features.features import Features
from ..features.kinds import build_features

_BINS = 44
# Added before the logarithm, so that noise in the darkest bands does not rule.
_FLOOR = 0.02
# Differences in log reflectance that any two instruments show: in one bin, and in all at once.
_BIN_SPREAD, _BRIGHTNESS_SPREAD = 0.04, 0.15


@dataclass(frozen=True, eq=False)
class Domain:
    """The Mahalanobis distance of a spectrum's log reflectance, in a few wide `bins`.

    `axes` are the principal ones, (axes, bins), over their standard deviations, largest first.
    A spectrum whose squared distance is past `limit` is unlike the training data.
    """

    bins: Features
    centre: Floats
    axes: Floats
    limit: float

    def __post_init__(self) -> None:
        check_numbers("a domain's centre", self.centre, len(self.bins))
        check_numbers("a domain's axes", self.axes, len(self.bins), len(self.bins))
        require(math.isfinite(self.limit) and self.limit > 0, "a domain's limit must be positive")

    def scores(self, reflectance: Floats) -> Floats:
        """The (axes, samples) place of each spectrum, in standard deviations."""
        return product(self.axes, _logs(self.bins, reflectance) - self.centre[:, None])


def domain_of(bands: Bands, reflectance: Floats) -> Domain:
    """The domain of some (samples, bands) training spectra."""
    bins = build_features(f"at-most({_BINS})", bands)
    logs = _logs(bins, reflectance)
    spread = (
        np.atleast_2d(np.cov(logs)) + _BIN_SPREAD**2 * np.eye(len(bins)) + _BRIGHTNESS_SPREAD**2
    )
    variances, vectors = np.linalg.eigh(spread)
    axes = (vectors / np.sqrt(variances)).T[::-1].astype(np.float32)
    centre = logs.mean(axis=1)
    distances = squared_lengths(axes @ (logs - centre[:, None]))
    return Domain(
        bins, centre, axes, max(2.5 * float(np.quantile(distances, 0.998)), 20 + len(bins))
    )


def _logs(bins: Features, reflectance: Floats) -> Floats:
    return np.log(by_column(bins(reflectance), len(bins)).clip(-0.75 * _FLOOR, np.inf) + _FLOOR)
