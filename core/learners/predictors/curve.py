"""A curve through one feature."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Floats
from ...features.checks import check_inputs, check_numbers, require
from ...features.columns import by_column

Transform = Literal["identity", "log", "inverse"]


def transformed(transform: Transform, values: Floats) -> Floats:
    """The values, their logarithms or their inverses."""
    if transform == "log":
        return np.log(values)
    return 1 / values if transform == "inverse" else values


@dataclass(frozen=True, eq=False)
class SingleCurve:
    """A polynomial in u = (transform(x[column]) - centre) / scale, or the exponential of one.

    `coefficients` start with the constant. x is held between `low` and `high`, where the curve is
    defined and near to what it was fitted on.
    """

    inputs: int
    column: int
    low: float
    high: float
    transform: Transform
    centre: float
    scale: float
    coefficients: Floats
    exponential: bool

    def __post_init__(self) -> None:
        check_inputs(self.inputs)
        require(0 <= self.column < self.inputs, "a curve's column is not among its inputs")
        check_numbers("a curve's coefficients", self.coefficients, None)
        require(len(self.coefficients) <= 4, "a curve is at most cubic")
        numbers = (self.low, self.high, self.centre, self.scale)
        require(all(map(math.isfinite, numbers)), "a curve's numbers must be finite")
        require(self.low <= self.high and self.scale > 0, "a curve's range is empty")
        defined = self.low > 0 or (self.transform == "inverse" and self.high < 0)
        require(defined or self.transform == "identity", "a curve is undefined inside its range")

    def __call__(self, x: Floats) -> Floats:
        values = np.clip(by_column(x, self.inputs)[self.column].astype(float), self.low, self.high)
        with np.errstate(over="ignore", invalid="ignore"):
            u = (transformed(self.transform, values) - self.centre) / self.scale
            curve = np.polyval(self.coefficients[::-1], u)
            return (np.exp(curve) if self.exponential else curve).astype(np.float32)
