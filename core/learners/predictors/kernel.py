"""A weighted sum of likenesses to stored samples: SVR and kernel ridge."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...arrays import Floats
from ...features.checks import check_numbers, require
from ...features.columns import product, squared_lengths
from .tiles import in_tiles

Shape = Literal["rbf", "matern"]


@dataclass(frozen=True, eq=False)
class Kernel:
    """The sum over (vectors, dimensions) `vectors` of weight × k(|z - vector|), plus intercept.

    z is x - centre, times `projection`: a factor for each feature, or a (dimensions, features)
    matrix. The kernel's width is part of it. k(d) is exp(-d²) for "rbf", and (1 + d) exp(-d) for
    "matern". `slope`, where there is one, adds slope · z.
    """

    shape: Shape
    centre: Floats
    projection: Floats
    vectors: Floats
    weights: Floats
    intercept: float
    slope: Floats | None = None

    def __post_init__(self) -> None:
        check_numbers("a kernel's centre", self.centre, None)
        shape = (self.inputs,) if self.projection.ndim == 1 else (None, self.inputs)
        check_numbers("a kernel's projection", self.projection, *shape)
        check_numbers("a kernel's vectors", self.vectors, None, len(self.projection))
        check_numbers("a kernel's weights", self.weights, len(self.vectors))
        if self.slope is not None:
            check_numbers("a kernel's slope", self.slope, len(self.projection))
        require(math.isfinite(self.intercept), "the intercept must be finite")

    @property
    def inputs(self) -> int:
        return len(self.centre)

    def __call__(self, x: Floats) -> Floats:
        width = (len(self.vectors) + self.inputs) * self.vectors.itemsize // 4
        return in_tiles(self._predict, x, self.inputs, width)

    @cached_property
    def _terms(self) -> Floats:
        """[2v, -1, -|v|²] for each vector: its product with [z, |z|², 1] is -|z - v|²."""
        squares = np.einsum("vd,vd->v", self.vectors, self.vectors, dtype=float)
        terms = np.column_stack([2 * self.vectors, -np.ones(len(squares)), -squares])
        return terms.astype(self.vectors.dtype)

    def _predict(self, columns: Floats) -> Floats:
        padded = np.empty((len(self.projection) + 2, columns.shape[1]), self.vectors.dtype)
        z = padded[:-2]
        if self.projection.ndim == 1:
            np.subtract(columns, self.centre[:, None], out=z)
            z *= self.projection[:, None]
        else:
            product(self.projection, columns - self.centre[:, None], out=z)
        padded[-2], padded[-1] = squared_lengths(z), 1
        kernel = likeness(self.shape, product(self._terms, padded))
        values = product(self.weights, kernel) + self.intercept
        return values if self.slope is None else values + product(self.slope, z)


def likeness(shape: Shape, exponent: Floats) -> Floats:
    """The kernel's values, from the negative squared distances, which it overwrites."""
    if shape == "rbf":
        return np.exp(exponent, out=exponent)
    distance = np.sqrt(np.abs(exponent, out=exponent), out=exponent)
    decay = np.negative(distance)
    np.exp(decay, out=decay)
    distance += 1
    distance *= decay
    return distance
