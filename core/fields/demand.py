"""The crop's water requirement in each pixel: max(0, Kc × ETo − effective rain)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..cubes.cube import Cube
from ..cubes.grid import Window
from ..errors import LeafcubeError
from ..mapping.engine import blank
from ..mapping.status import MASKED_TAG, Status
from ..training.metrics import NORMAL_90

TRAIT = "water demand"

# The Kc line was fitted on MODIS's bands. Cubes without them may use one from the wider span.
_RED_NM, _WIDER_RED_NM = (620.0, 670.0), (600.0, 690.0)
_INFRARED_NM, _WIDER_INFRARED_NM = (841.0, 876.0), (760.0, 920.0)
_VISIBLE_NM = ((440.0, 500.0), (520.0, 560.0))

# No soil is this bright in the blue and green, and no leaf this dark in the near infrared.
_CLOUD_VISIBLE = 0.5
_DARKEST_INFRARED = 0.02

# An allowance, not a measurement, for reflectance that was estimated from the image alone.
_APPROXIMATE_NDVI_ERROR = 0.07


@dataclass(frozen=True)
class KcLine:
    """Kc = `slope` × NDVI + `intercept`, floored at 0. `error` is its RMSE."""

    slope: float
    intercept: float
    error: float

    def __str__(self) -> str:
        return f"{self.slope:g} × NDVI {'−' if self.intercept < 0 else '+'} {abs(self.intercept):g}"


@dataclass(frozen=True)
class Budget:
    """Reference evapotranspiration and effective rain, each summed over `days`."""

    eto_mm: float
    rain_mm: float
    days: int
    period: str = ""


@dataclass(frozen=True, eq=False)
class NdviBands:
    """The indexes in a cube of the bands to average. `visible` may be empty."""

    red: Integers
    infrared: Integers
    visible: Integers
    notes: tuple[str, ...]

    @property
    def indexes(self) -> Integers:
        return np.concatenate([self.red, self.infrared, self.visible])


def ndvi_bands(cube: Cube) -> NdviBands:
    """The good bands for the broad NDVI, and two that tell cloud from soil and water from fill."""
    chosen, notes = [], []
    for span, wider in ((_RED_NM, _WIDER_RED_NM), (_INFRARED_NM, _WIDER_INFRARED_NM)):
        indexes = np.flatnonzero(cube.good & cube.bands.between(span))
        if not len(indexes):
            near = np.flatnonzero(cube.good & cube.bands.between(wider))
            if not len(near):
                raise LeafcubeError(
                    f"{cube.path.name} covers {cube.bands}, with no good band from {wider[0]:.0f} "
                    f"to {wider[1]:.0f} nm. Water demand needs a cube with red and near infrared."
                )
            indexes = near[[np.abs(cube.bands.centres_nm[near] - np.mean(span)).argmin()]]
            notes.append(
                f"The band at {cube.bands.centres_nm[indexes[0]]:.0f} nm stands in for "
                f"{span[0]:.0f} to {span[1]:.0f} nm in the NDVI."
            )
        chosen.append(indexes)
    visible = [np.flatnonzero(cube.good & cube.bands.between(span))[-1:] for span in _VISIBLE_NM]
    return NdviBands(chosen[0], chosen[1], np.concatenate(visible), tuple(notes))


@dataclass(frozen=True, eq=False)
class DemandPainter:
    """Paints pixels at `bands.indexes`. `field_kc` gives a window's own Kc, or NaN for the line."""

    bands: NdviBands
    line: KcLine
    budget: Budget
    approximate: bool = False
    field_kc: Callable[[Window], Floats] | None = None
    trait: str = TRAIT
    linear: None = None

    @property
    def units(self) -> str:
        return "mm/day" if self.budget.days == 1 else "mm"

    @property
    def tags(self) -> dict[str, str]:
        tags = {
            "days": str(self.budget.days),
            "period": self.budget.period,
            "eto_mm": f"{self.budget.eto_mm:.6g}",
            "effective_rain_mm": f"{self.budget.rain_mm:.6g}",
            "kc": f"by field, or else {self.line}" if self.field_kc else str(self.line),
            "kc_rmse": f"{self.line.error:g}",
            MASKED_TAG: "cloud or too dark",
        }
        return {name: value for name, value in tags.items() if value}

    def __call__(self, window: Window, pixels: Floats, wanted: Flags) -> Floats:
        painted, line = blank(len(pixels)), self.line
        ends = np.cumsum([len(self.bands.red), len(self.bands.infrared)])
        reds, infrareds, visible = np.split(pixels, ends, axis=1)
        with np.errstate(all="ignore"):
            red, infrared = (np.maximum(each.mean(axis=1), 0) for each in (reds, infrareds))
            ndvi = (infrared - red) / np.maximum(infrared + red, 1e-6)
        kc = np.maximum(line.slope * ndvi + line.intercept, 0)
        # Over dark water the NDVI is noise, which must not pass for a crop.
        seen = (infrared >= _DARKEST_INFRARED) | (kc == 0)
        if visible.size:
            seen &= ~(visible > _CLOUD_VISIBLE).all(axis=1)
        ndvi_error = _APPROXIMATE_NDVI_ERROR if self.approximate else 0.0
        kc_error = np.full(len(kc), np.hypot(line.error, line.slope * ndvi_error))
        if self.field_kc:
            own = self.field_kc(window)
            given = np.isfinite(own)
            kc[given], kc_error[given] = own[given], line.error
            seen |= given
        mapped = wanted & seen
        painted[0, mapped] = np.maximum(kc[mapped] * self.budget.eto_mm - self.budget.rain_mm, 0)
        painted[1, mapped] = NORMAL_90 * kc_error[mapped] * self.budget.eto_mm
        painted[2, wanted] = np.where(seen[wanted], Status.MAPPED, Status.NOT_VEGETATION)
        return painted
