"""What is known about the canopies in a scene."""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError

Soil = Literal["any", "dark", "bright", "cube"]


@dataclass(frozen=True, eq=False)
class BareSoil:
    """Spectra of a scene's bare pixels, as (pixels, bands)."""

    bands: Bands
    reflectance: Floats


@dataclass(frozen=True, eq=False)
class Conditions:
    """The (lowest, highest) of what shapes a canopy. The defaults span crops, grass and trees."""

    leaf_area: tuple[float, float] = (0.3, 7.0)
    leaf_angle_deg: tuple[float, float] = (25.0, 75.0)
    sun_zenith_deg: tuple[float, float] = (15.0, 60.0)
    soil: Soil = "any"
    bare_soil: BareSoil | None = None

    def __post_init__(self) -> None:
        for field, name, (low, high), least, most in (
            ("leaf_area", "Leaf area index", self.leaf_area, 0.1, 15),
            ("leaf_angle", "The mean leaf angle", self.leaf_angle_deg, 5, 85),
            ("sun_zenith", "The sun's zenith angle", self.sun_zenith_deg, 0, 85),
        ):
            if not least <= low <= high <= most:
                raise LeafcubeError(
                    f"{name} must lie from {least} to {most}, with the lower value first, "
                    f"not from {low:g} to {high:g}.",
                    field,
                )
