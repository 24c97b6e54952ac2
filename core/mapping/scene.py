"""Cubes of one sensor, as one thing for a model to be adapted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers, evenly
from ..bands import Bands
from ..canopy.conditions import BareSoil, Conditions
from ..cubes.cube import Cube
from ..cubes.sampling import sample_pixels
from ..cubes.shared_bands import shared_bands
from ..errors import LeafcubeError
from ..models.adapting import Sight
from ..spectra.samples import Level

_SUN_STEP_DEG = 10
_SOIL_PIXELS = 64


@dataclass(frozen=True, eq=False)
class Scene:
    """`indexes` has, for each cube, where the sight's bands are in its file."""

    cubes: tuple[Cube, ...]
    sight: Sight
    indexes: tuple[Integers, ...]


def by_sensor(cubes: Sequence[Cube]) -> list[list[Cube]]:
    """The cubes, in groups that have the same bands."""
    groups: list[list[Cube]] = []
    for cube in cubes:
        for group in groups:
            own = group[0].bands
            if len(own) == len(cube.bands) and own.find(cube.bands).min() >= 0:
                group.append(cube)
                break
        else:
            groups.append([cube])
    return groups


def scene_of(
    cubes: Sequence[Cube], level: Level, conditions: Conditions, sun_deg: float | None = None
) -> Scene:
    """The good bands that the cubes share, and conditions that span their sun angles.

    `sun_deg` overrules the cubes' own.
    """
    bands, indexes = shared_bands(cubes)
    suns = [cube.sun_zenith_deg if sun_deg is None else sun_deg for cube in cubes]
    known = [sun for sun in suns if sun is not None]
    if known:
        spanned = known + list(conditions.sun_zenith_deg) * (len(known) < len(suns))
        conditions = replace(conditions, sun_zenith_deg=_sun_span(min(spanned), max(spanned)))
    if conditions.soil == "cube":
        conditions = replace(conditions, bare_soil=_bare_soil(cubes, bands, indexes))
    sight = Sight(bands, level, conditions, True, max(cube.noise for cube in cubes))
    return Scene(tuple(cubes), sight, indexes)


def _sun_span(low_deg: float, high_deg: float) -> tuple[float, float]:
    """Wide steps, so that a day's flights share one adapted model."""
    if not 0 <= low_deg <= high_deg <= 90:
        raise LeafcubeError("The sun's zenith angle must be from 0 to 90°.", "sun_zenith")
    low = _SUN_STEP_DEG * math.floor(low_deg / _SUN_STEP_DEG) - 5
    high = _SUN_STEP_DEG * math.floor(high_deg / _SUN_STEP_DEG + 1) + 5
    return float(min(max(low, 0), 70)), float(min(high, 80))


def _bare_soil(cubes: Sequence[Cube], bands: Bands, indexes: Sequence[Integers]) -> BareSoil:
    """Pixels that rise gently from blue to the near infrared, as soil does and as water, shadow,
    cloud and most roofs do not."""
    samples = []
    for cube, own in zip(cubes, indexes, strict=True):
        places = np.argsort(cube.usable)[np.searchsorted(np.sort(cube.usable), own)]
        samples.append(sample_pixels(cube, 20_000 // len(cubes) + 500)[:, places])
    pixels: Floats = np.concatenate(samples)
    blue, red, infrared = (
        pixels @ bands.weights(Bands(np.array([490.0, 670, 800]), np.full(3, 20.0)))
    ).T
    bare = (red > 1.15 * blue) & (infrared > 1.03 * red) & (infrared < 1.65 * red)
    pixels = pixels[bare & (infrared > 0.06) & (red < 0.55)]
    if len(pixels) < 5:
        raise LeafcubeError(
            f"{cubes[0].path.name} shows no bare soil to take. Choose --soil any, dark or bright.",
            "soil",
        )
    return BareSoil(bands, pixels[evenly(len(pixels), _SOIL_PIXELS)])
