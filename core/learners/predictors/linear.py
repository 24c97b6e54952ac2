"""A weighted sum of the features."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...features.checks import check_numbers, require
from ...features.columns import product
from .tiles import in_tiles


@dataclass(frozen=True, eq=False)
class Linear:
    """x · coefficients + intercept."""

    coefficients: Floats
    intercept: float

    def __post_init__(self) -> None:
        check_numbers("the coefficients", self.coefficients, None)
        require(math.isfinite(self.intercept), "the intercept must be finite")

    @property
    def inputs(self) -> int:
        return len(self.coefficients)

    def __call__(self, x: Floats) -> Floats:
        width = 1 if self.coefficients.dtype == np.float32 else 2 * self.inputs
        return in_tiles(self._predict, x, self.inputs, width)

    def _predict(self, columns: Floats) -> Floats:
        return product(self.coefficients, columns) + self.intercept
