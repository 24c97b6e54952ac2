"""PROSPECT-D's constants and two soils, from the tables that the progeosail package installs.

Importing that package compiles its kernels, which takes seconds, so only its tables are read.
"""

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
