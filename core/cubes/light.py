"""Whether a cube's values still hold their light source, judged from the shape of its spectra.

Reflectance is what is left once the light is divided out. So radiance and counts give themselves
away by the light's own features, which every pixel shares whatever it shows.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .radiometry import GREEN_NM, RED_NM, Plants, is_lit, level

# (inside, left shoulder, right shoulder) of the air's absorptions, in nm.
_OXYGEN = ((757, 768), (745, 756), (771, 785))
_WATER_820 = ((812, 828), (785, 805), (843, 875))
_WATER_940 = ((928, 955), (860, 892), (978, 1060))
_WATER_1130 = ((1112, 1145), (1030, 1085), (1210, 1260))
# Wider bands blur oxygen's dip away.
_WIDEST_FOR_OXYGEN_NM = 11.5

# Measured leaves and canopies rise by 0 to 15% in 100 nm of the plateau, and reflect 0.6 to 1.3
# times as much blue as red. Sunlight takes 18% off that rise. A halogen lamp has a third as much
# blue as red.
_LEAST_SLOPE = -0.04
_BLUE_OVER_RED = (0.48, 1.35)
# Plants in flower rise by under 0.45 in 100 nm of the blue. A halogen lamp adds 0.9 to 1.3 there,
# and up to 0.12 on the plateau.
_FLOWERS_BLUE_SLOPE, _FLOWERS_SLOPE = 0.48, 0.1


@dataclass(frozen=True)
class Light:
    """`evidence` is empty where no light was found. `ruled_out` says that sunlight would show."""

    evidence: str = ""
    ruled_out: bool = False


def find_light(bands: Bands, values: Floats, plants: Plants, outdoors: bool) -> Light:
    """The light in (pixels, bands), which hold `plants`. No lamp lights a scene `outdoors`."""
    if plants.pixels < 0.03 * len(values):
        plants = Plants()  # So few may be green by chance.
    # Water and shadow are mostly noise in the infrared, where the evidence lies.
    brightness = values.mean(axis=1)
    values = values[brightness >= np.median(brightness)]
    oxygen = _depth(bands, values, _OXYGEN)
    width_nm = bands.widths_nm[np.abs(bands.centres_nm - 762).argmin()]
    no_dip = bool(oxygen < 0.08 and width_nm <= _WIDEST_FOR_OXYGEN_NM)
    evidence = (
        _air(bands, values, oxygen, width_nm)
        or ("" if no_dip else _sunlit_plants(plants))
        or _fading_detector(bands, values)
        or ("" if outdoors else _lamplit_plants(plants, width_nm))
    )
    return Light(evidence, ruled_out=no_dip or plants.slope >= _LEAST_SLOPE)


def _air(bands: Bands, values: Floats, oxygen: float, width_nm: float) -> str:
    water_820, water_940, water_1130 = (
        _depth(bands, values, spans) for spans in (_WATER_820, _WATER_940, _WATER_1130)
    )
    # A correction can leave one absorption behind, but it does not leave several at full depth.
    backed = water_940 > 0.25 or water_1130 > 0.3 or (np.isnan(water_940) and water_820 > 0.06)
    # In dry air there is only oxygen to go by. Wider bands blur its narrow dip.
    full = oxygen > np.interp(width_nm, (6, 11), (0.3, 0.23)) and not water_940 < 0.08
    if full or oxygen > 0.4 or (oxygen > 0.12 and backed):
        return f"oxygen in the air takes {oxygen:.0%} of the signal at 762 nm"
    if water_940 > 0.35 and not (water_1130 < 0.35 or oxygen < 0.04):
        return f"water vapour takes {water_940:.0%} of the signal at 940 nm"
    if water_1130 > 0.45 and np.isnan(water_940) and not oxygen < 0.04:
        return f"water vapour takes {water_1130:.0%} of the signal at 1130 nm"
    return ""


def _sunlit_plants(plants: Plants) -> str:
    if plants.slope < _LEAST_SLOPE:
        return "its plants darken through the near infrared as sunlight does"
    if plants.blue_over_red > _BLUE_OVER_RED[1] and np.isnan(plants.slope):
        return "its plants are as blue as sunlight and haze make them"
    return ""


def _lamplit_plants(plants: Plants, width_nm: float) -> str:
    # Yellow and red petals take the blue out in one step, where a lamp tilts the whole spectrum.
    if plants.blue_slope < _FLOWERS_BLUE_SLOPE and not plants.slope > _FLOWERS_SLOPE:
        return ""
    # Soil lacks blue too, and a wide red band takes in the red edge, so each lowers the bar. Next
    # to no blue at all is not a lamp's doing, but that of haze that was taken out too thickly.
    dense = width_nm <= 30 and 0.1 < plants.dense_blue_over_red < _BLUE_OVER_RED[0]
    if dense or 0.1 < plants.blue_over_red < 0.6 * _BLUE_OVER_RED[0]:
        return "its plants lack blue as they do in lamp light, or else in full flower"
    return ""


def _fading_detector(bands: Bands, values: Floats) -> str:
    """Silicon fades towards 1000 nm, where land and leaves stay bright.

    Water darkens there too, but it is dark at 800 nm already.
    """
    blue, green, red, infrared, near, far = (
        level(bands, values, span)
        for span in ((430, 480), GREEN_NM, RED_NM, (775, 810), (880, 905), (965, 1000))
    )
    peak = np.fmax(infrared, np.fmax(red, green))
    fades = np.where(np.isnan(far), near < 0.75 * infrared, far < 0.35 * infrared)
    fades &= (near < 0.8 * infrared) & (infrared > 0.6 * peak) & ~(blue > 0.5 * peak)
    if np.mean(fades & is_lit(bands, values)) > 0.7:
        return "its spectra rise and fade with the light and the detector"
    return ""


def _depth(bands: Bands, values: Floats, spans_nm: tuple[tuple[int, int], ...]) -> float:
    """The typical share of the signal that an absorption takes at its deepest band, or NaN."""
    inside, left, right = (bands.between(span) for span in spans_nm)
    if not (inside.any() and left.any() and right.any()):
        return np.nan
    left_nm, right_nm = bands.centres_nm[left].mean(), bands.centres_nm[right].mean()
    along = (bands.centres_nm[inside] - left_nm) / (right_nm - left_nm)
    low, high = (values[:, side].mean(axis=1, keepdims=True) for side in (left, right))
    shoulders = low + along * (high - low)
    lit = (shoulders > 0).all(axis=1) & is_lit(bands, values)
    if not lit.any():
        return np.nan
    ratios = np.median(values[lit][:, inside] / shoulders[lit], axis=0)
    # A shift in wavelength leaves a spike beside the dip, and the two cancel.
    return float(1 - ratios.min() - max(ratios.max() - 1, 0))
