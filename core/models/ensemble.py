"""A published PLSR ensemble, reduced to its mean and its covariance."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats, Integers
from ..bands import Bands
from ..features.checks import check_numbers, require
from ..features.columns import by_column, product, squared_lengths
from ..training.metrics import NORMAL_90
from .fit import Estimate

Transform = Literal["vector", "mean", "absorb"]

_DARKEST = 1e-4


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The first row of `terms` gives the members' mean, from the transformed bands and a 1.

    The length of what the other rows give is the members' standard deviation. That is only how
    much the members disagree, so the interval adds the `rmse` that the makers report.
    """

    bands: Bands
    transforms: tuple[Transform, ...]
    terms: Floats
    rmse: float
    believed: tuple[float, float] | None

    def __post_init__(self) -> None:
        check_numbers("an ensemble's terms", self.terms, None, len(self.bands) + 1)
        require(0 <= self.rmse < math.inf, "an ensemble's error must be finite")

    @property
    def value_bands(self) -> Integers:
        return np.arange(len(self.bands))

    @cached_property
    def _mean(self) -> Floats:
        return np.full(len(self.bands), 1 / len(self.bands), np.float32)

    @property
    def single_leaf_widening(self) -> float:
        return 1.0

    def values(self, reflectance: Floats) -> Floats:
        return self._applied(self.terms[:1], reflectance)[0]

    def estimate(self, reflectance: Floats) -> Estimate:
        applied = self._applied(self.terms, reflectance)
        values, variance = applied[0], squared_lengths(applied[1:])
        low, high = self.believed or (-np.inf, np.inf)
        unlike = ~((values >= low) & (values <= high))
        return Estimate(values, NORMAL_90 * np.sqrt(variance + self.rmse**2), unlike)

    def _applied(self, terms: Floats, reflectance: Floats) -> Floats:
        spectra = by_column(reflectance, len(self.bands))
        for transform in self.transforms:
            if transform == "absorb":
                spectra = -np.log(np.maximum(spectra, _DARKEST))
                continue
            mean = transform == "mean"
            size = product(self._mean, spectra) if mean else np.sqrt(squared_lengths(spectra))
            spectra = spectra / np.where(size == 0, _DARKEST, size)
        return product(terms[:, :-1], spectra) + terms[:, -1:]


def reduced(coefficients: Floats, intercepts: Floats) -> Floats:
    """The `terms` for (members, bands) coefficients, however many members there are."""
    members = np.column_stack([coefficients, intercepts])
    mean = members.mean(axis=0)
    spread = np.linalg.qr((members - mean) / np.sqrt(len(members)), mode="r")
    return np.vstack([mean, spread]).astype(np.float32)
