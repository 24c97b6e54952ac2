"""Scaling the features, and evening out their principal components so that faint ones count."""

import numpy as np

from ..arrays import Floats
from .learner import standardised
from .parameters import Parameter, Setting

# Components with less than this share of the first one's variance are not scaled up any further.
_FAINTEST = 1e-6

WHITENING_PARAMETERS = (
    Parameter(
        "scaling",
        "divide features by their SD, their range (unit) or nothing",
        "standard",
        words=("standard", "unit", "none"),
    ),
    Parameter("components", "principal components kept", "all", 1, 1e5, whole=True, words=("all",)),
    Parameter("whiten", "divide components by their variance to this power", 0.0, 0, 0.5),
)


def whitened(x: Floats, setting: Setting) -> tuple[Floats, Floats, Floats]:
    """(samples, dimensions) points, and the centre and the projection that give them from x.

    The features are centred and scaled. If the setting asks, they are then projected on their top
    principal axes, each scaled by its variance to the power -whiten, and all by one factor that
    restores the total variance. The projection is a factor a feature, or (dimensions, features).
    """
    z, centre, scale = standardised(x)
    if setting["scaling"] != "standard":
        shrinking = np.maximum(np.ptp(z, axis=0), 1) if setting["scaling"] == "unit" else 1 / scale
        z, scale = z / shrinking, scale * shrinking
    if setting["components"] == "all" and not setting["whiten"]:
        return z, centre, 1 / scale
    if z.shape[1] > len(z):
        _, singular, axes = np.linalg.svd(z, full_matrices=False)
        variances = singular**2 / len(z)
    else:
        variances, vectors = np.linalg.eigh(z.T @ z / len(z))
        variances, axes = variances[::-1], vectors.T[::-1]
    total, power = variances.sum() or 1.0, float(setting["whiten"])
    count = x.shape[1] if setting["components"] == "all" else int(setting["components"])
    kept = variances[: min(count, max(len(z) - 1, 1))]
    factors = np.maximum(kept, _FAINTEST * (kept[0] or 1.0)) ** -power
    factors *= np.sqrt(total / (kept @ factors**2 or 1.0))
    axes = axes[: len(kept)] * factors[:, None]
    return z @ axes.T, centre, axes / scale


def unprojected(weights: Floats, projection: Floats) -> Floats:
    """Weights on the points' dimensions as weights on the centred features."""
    return weights * projection if projection.ndim == 1 else weights @ projection
