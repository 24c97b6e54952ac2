"""The space in which kernel learners measure how alike two samples are."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..arrays import Floats
from .learner import standardised
from .parameters import PER_FEATURE, Parameter, Setting, absolute
from .predictors.kernel import Kernel, Shape, distance_terms, likeness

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
    Parameter("kernel", "shape of the kernel", "rbf", words=("rbf", "matern")),
    Parameter("components", "principal components kept", "all", 1, 1e5, whole=True, words=("all",)),
    Parameter("whiten", "divide components by their variance to this power", 0.0, 0, 0.5),
)

# Components with less than this share of the first one's variance are not scaled up any further.
_FAINTEST = 1e-6


@dataclass(frozen=True, eq=False)
class Space:
    """(samples, dimensions) `points`, scaled so that the kernel has a width of 1.

    `variance` is the points' total variance. The other fields are those of `Kernel`.
    """

    shape: Shape
    centre: Floats
    projection: Floats
    points: Floats
    variance: float

    @classmethod
    def of(cls, x: Floats, setting: Setting) -> "Space":
        """Standardise, whiten if asked, and fold in gamma. Whitening keeps the total variance."""
        z, centre, scale = standardised(x)
        total = float(np.einsum("sf,sf->", z, z)) / len(z) or 1.0
        projection = 1 / scale
        if setting["components"] != "all" or setting["whiten"]:
            count = x.shape[1] if setting["components"] == "all" else int(setting["components"])
            axes = _whitening(z, count, float(setting["whiten"]), total)
            z, projection = z @ axes.T, axes / scale
        named = {"scale": 1 / total, "auto": 1 / x.shape[1]}
        gamma = named.get(str(setting["gamma"])) or absolute(setting["gamma"], 1 / x.shape[1])
        # Matérn 3/2 with the length scale of exp(-gamma d²), which is 1 / sqrt(2 gamma).
        squared = gamma * (6 if setting["kernel"] == "matern" else 1)
        shape = cast(Shape, setting["kernel"])
        return cls(shape, centre, projection * squared**0.5, z * squared**0.5, total * squared)

    def kernel(self, vectors: Floats, points: Floats) -> Floats:
        """The (vectors, points) likenesses."""
        padded = np.empty((points.shape[1] + 2, len(points)))
        padded[:-2] = points.T
        return likeness(self.shape, distance_terms(vectors), padded)

    def predictor(
        self, vectors: Floats, weights: Floats, intercept: float, slope: Floats | None = None
    ) -> Kernel:
        """The predictor with these weights on these of the points."""
        return Kernel(self.shape, self.centre, self.projection, vectors, weights, intercept, slope)


def _whitening(z: Floats, count: int, power: float, total: float) -> Floats:
    """The top (components, features) principal axes, each times its variance to the -power."""
    if z.shape[1] > len(z):
        _, singular, axes = np.linalg.svd(z, full_matrices=False)
        variances = singular**2 / len(z)
    else:
        variances, vectors = np.linalg.eigh(z.T @ z / len(z))
        variances, axes = variances[::-1], vectors.T[::-1]
    count = min(count, max(len(z) - 1, 1))
    variances = np.maximum(variances[:count], _FAINTEST * (variances[0] or 1.0))
    factors = variances**-power * np.sqrt(total / np.sum(variances ** (1 - 2 * power)))
    return axes[:count] * factors[:, None]
