"""A simulated farm for the demo: four fields beside a dusty road, as a UAV camera would see it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .constants import constants_at
from .dust import add_dust
from .prospect import Prospect
from .sail import Foliage, geometry_of

ROWS, COLUMNS = 160, 220
SUN_ZENITH_DEG = 35.0
CAMERA = Bands(np.arange(420.0, 951, 5), np.full(107, 7.0))
# Light is simulated sharply and then blurred: PROSPECT on blurred constants makes leaves too dark.
_SHARP = Bands(CAMERA.centres_nm, np.full(len(CAMERA), 1.0))


@dataclass(frozen=True)
class Field:
    """A rectangle of pixels, and its mean chlorophyll (µg/cm²) and leaf area index."""

    name: str
    species: str
    rows: slice
    columns: slice
    chlorophyll: float
    leaf_area: float


FIELDS = (
    Field("North-west", "maize", slice(6, 76), slice(16, 112), 52, 4.0),
    Field("North-east", "soybean", slice(6, 76), slice(118, 214), 38, 3.0),
    Field("South-west", "soybean", slice(82, 154), slice(16, 112), 30, 2.6),
    Field("South-east", "maize", slice(82, 154), slice(118, 214), 60, 4.6),
)


@dataclass(frozen=True, eq=False)
class Farm:
    """(rows, columns, bands) reflectance at `CAMERA`, and the truth, NaN outside the fields."""

    reflectance: Floats
    chlorophyll_ug_cm2: Floats
    dust_g_m2: Floats


def simulate_leaves_of_farm(
    bands: Bands, chlorophyll: Floats, dust_g_m2: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The (leaves, bands) reflectance and transmittance of the farm's crops."""

    def around(middle: float | Floats, spread: float) -> Floats:
        return middle * np.exp(random.normal(0, spread, len(chlorophyll)))

    none = np.zeros(len(chlorophyll))
    others = (around(0.2 * chlorophyll, 0.1), none, none, around(0.012, 0.1), around(0.005, 0.1))
    contents = np.column_stack([around(chlorophyll, 0.03), *others])
    optics = Prospect(constants_at(bands))(around(1.5, 0.04), contents)
    return add_dust(bands.centres_nm, *optics, dust_g_m2)


def simulate_farm(random: np.random.Generator) -> Farm:
    """Chlorophyll and leaf area vary in patches of their own, and dust falls off from the road."""
    chlorophyll, leaf_area = np.full((2, ROWS, COLUMNS), np.nan)
    greener, denser = _patches(random), _patches(random)
    for field in FIELDS:
        inside = field.rows, field.columns
        chlorophyll[inside] = field.chlorophyll * np.exp(0.16 * greener[inside])
        leaf_area[inside] = field.leaf_area * np.exp(0.2 * denser[inside])
    crop = np.isfinite(chlorophyll)
    dust = np.where(crop, 0.2 + 5.5 * np.exp(-np.arange(COLUMNS) / 70), np.nan)

    dry, wet = constants_at(_SHARP).soils
    reflectance = (0.35 * dry + 0.65 * wet) * np.exp(0.06 * _patches(random))[:, :, None]
    optics = simulate_leaves_of_farm(_SHARP, chlorophyll[crop], dust[crop], random)
    geometry = geometry_of(*np.array([[50], [0.08], [SUN_ZENITH_DEG], [0], [0]]))
    light = Foliage(*optics, geometry).over(reflectance[crop], leaf_area[crop, None])
    reflectance[crop] = 0.85 * light.in_sun + 0.15 * light.in_sky
    reflectance[:, 2:11] = 0.75 * dry
    reflectance = reflectance @ _SHARP.weights(CAMERA)
    reflectance += random.normal(0, 0.001 + 0.005 * reflectance)
    return Farm(reflectance.astype(np.float32), chlorophyll, dust)


def _patches(random: np.random.Generator) -> Floats:
    """A smooth random pattern with a standard deviation of 1."""
    down, across = np.fft.fftfreq(ROWS)[:, None], np.fft.rfftfreq(COLUMNS)
    waves = np.fft.rfft2(random.normal(size=(ROWS, COLUMNS)))
    pattern = np.fft.irfft2(waves / (1 + (np.hypot(down, across) / 0.012) ** 2) ** 1.3)
    return (pattern - pattern.mean()) / pattern.std()
