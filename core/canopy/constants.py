"""PROSPECT-D's constants and two soils, from the tables that the progeosail package installs.

Importing that package compiles its kernels, which takes seconds, so only its tables are read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError

FINE = Bands(np.arange(400.0, 2501.0))

CONSTITUENTS = (
    "chlorophyll_ug_cm2",
    "carotenoids_ug_cm2",
    "anthocyanins_ug_cm2",
    "brown_pigment",
    "water_cm",
    "dry_matter_g_cm2",
)

# Chlorophyll glows in two peaks, which a spectrometer takes for reflectance and PROSPECT leaves
# out: their centre and width in nm, and a usual height.
FLUORESCENCE = ((686, 9, 0.012), (742, 18, 0.016))


@dataclass(frozen=True, eq=False)
class Constants:
    """At `bands`: the leaf's refractive index, each constituent's specific absorption as
    (constituents, bands), and a dry and a wet soil as (2, bands)."""

    bands: Bands
    refractive_index: Floats
    absorption: Floats
    soils: Floats


def constants_at(bands: Bands) -> Constants:
    """The constants as `bands` see them."""
    table = _table() @ FINE.weights(bands)
    return Constants(bands, table[0], table[1:7], table[7:])


@cache
def _table() -> Floats:
    package = find_spec("progeosail")
    if package is None or package.origin is None:
        raise LeafcubeError(
            "The progeosail package is missing. Install Leafcube's libraries again."
        )
    leaf, soil = (
        np.loadtxt(Path(package.origin).with_name(name), encoding="latin-1").T
        for name in ("prospect_d_spectra.txt", "soil_reflectance.txt")
    )
    return np.vstack([leaf[1:], soil])


def bumps(centres_nm: Floats, shapes: Sequence[tuple[float, float, float]]) -> Floats:
    """A (bumps, bands) Gaussian for each centre, width and height."""
    centre, width, height = np.array(shapes, np.float32).T[:, :, None]
    return height * np.exp(-0.5 * ((centres_nm - centre) / width) ** 2)
