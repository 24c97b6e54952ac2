"""The space in which kernel learners measure how alike two samples are."""

from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from ..arrays import Floats
from .parameters import PER_FEATURE, Parameter, Setting, absolute
from .predictors.kernel import Kernel, Shape, likeness
from .predictors.linear import Linear
from .whitening import WHITENING_PARAMETERS, unprojected, whitened

KERNEL_PARAMETERS = (
    Parameter(
        "gamma",
        "inverse squared width",
        "scale",
        1e-12,
        1e6,
        unit=PER_FEATURE,
        words=("scale", "auto"),
    ),
    Parameter("kernel", "shape of the kernel", "rbf", words=("rbf", "matern", "linear")),
    *WHITENING_PARAMETERS,
)


@dataclass(frozen=True, eq=False)
class Space:
    """(samples, dimensions) `points`, scaled so that the kernel has a width of 1.

    `variance` is the points' total variance. The other fields are those of `Kernel`.
    """

    shape: Shape | Literal["linear"]
    centre: Floats
    projection: Floats
    points: Floats
    variance: float

    @classmethod
    def of(cls, x: Floats, setting: Setting) -> "Space":
        """Scale, whiten if asked, and fold in gamma."""
        z, centre, projection = whitened(x, setting)
        total = float(np.einsum("sf,sf->", z, z)) / len(z) or 1.0
        named = {"scale": 1 / total, "auto": 1 / x.shape[1]}
        gamma = named.get(str(setting["gamma"])) or absolute(setting["gamma"], 1 / total)
        # Matérn 3/2 with the length scale of exp(-gamma d²), which is 1 / sqrt(2 gamma).
        squared = {"rbf": gamma, "matern": 6 * gamma, "linear": 1}[str(setting["kernel"])]
        shape = cast(Shape, setting["kernel"])
        return cls(shape, centre, projection * squared**0.5, z * squared**0.5, total * squared)

    def kernel(self, vectors: Floats, points: Floats) -> Floats:
        """The (vectors, points) likenesses."""
        if self.shape == "linear":
            return vectors @ points.T
        exponent = (2 * vectors) @ points.T
        exponent -= np.einsum("vd,vd->v", vectors, vectors)[:, None]
        exponent -= np.einsum("pd,pd->p", points, points)
        return likeness(self.shape, exponent)

    def predictor(
        self, vectors: Floats, weights: Floats, intercept: float, slope: Floats | None = None
    ) -> Kernel | Linear:
        """The predictor with these weights on these of the points."""
        if self.shape == "linear":
            along = weights @ vectors + (0 if slope is None else slope)
            coefficients = unprojected(along, self.projection)
            return Linear(coefficients, float(intercept - coefficients @ self.centre))
        return Kernel(self.shape, self.centre, self.projection, vectors, weights, intercept, slope)
