"""A trait that lies on the leaves, as dust does: how much it hides, and the leaves without it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands

_LEAST_RATE, _LEAST_DARK_RATE = 0.02, 0.3


@dataclass(frozen=True, eq=False)
class Coating:
    """The (leaves, 1) share left `clear`, and the (leaves, bands) reflectance when `washed`.

    From the lightest load to the heaviest, the clear share falls by exp(-`rate`). `own` is the
    reflectance of the coating itself.
    """

    clear: Floats
    washed: Floats
    rate: float
    own: Floats


def coating_of(bands: Bands, reflectance: Floats, target: Floats) -> Coating | None:
    """None, unless the trait brightens the leaves where pigments absorb all that gets inside or,
    as coal and soot do, dims their green and their infrared together.

    A load x leaves exp(-k x) of a leaf clear. One spectrum cannot tell that from a thinner leaf,
    but many can: a mineral has no red edge, so k is the rate at which the leaves lose theirs.
    """
    visible = reflectance[:, bands.between((440, 690))]
    edge = reflectance[:, bands.between((670, 760))]
    if not (visible.size and edge.size):
        return None
    # Medians of the cleanest and the dustiest third, since some leaves are white or yellow.
    low = (target <= np.quantile(target, 1 / 3)) & (target < target.max())
    high = (target >= np.quantile(target, 2 / 3)) & (target > target[low].max())

    def rise(values: Floats) -> Floats:
        return np.median(values[high], axis=0) - np.median(values[low], axis=0)

    def rank_correlation(values: Floats) -> float:
        return float(np.min(np.corrcoef(np.argsort(np.argsort([values, target])))))

    load = (target - target.min())[:, None] / np.ptp(target)

    def fading(values: Floats) -> float:
        return -(rise(np.log(values + 1e-3)) / rise(load)).item()

    floor, peak, top = visible.min(axis=1), visible.max(axis=1), edge.max(axis=1)
    rate = min(fading(np.ptp(edge, axis=1)), 2.0)
    # Less chlorophyll brightens the darkest band too, but far less than the green.
    pale = rank_correlation(floor) >= 0.5 and rise(floor) >= 0.25 * rise(peak)
    # Thinner leaves lose infrared too, but less of it, and none of their green.
    dark = rank_correlation(top) <= -0.7 and rate > _LEAST_DARK_RATE
    dark = dark and fading(peak - floor) > 0.5 * rate
    # Thick leaves are often waxy too, but they keep their red edge.
    if not (pale or dark) or rate < _LEAST_RATE:
        return None
    clear = np.exp(-rate * load)
    # Reflectance / clear is the washed leaf's, plus the mineral's times the odds of being hidden.
    scaled, odds = reflectance / clear, 1 / clear - 1
    own = rise(scaled) / rise(odds)
    return Coating(clear, scaled - odds * own, rate, own)
