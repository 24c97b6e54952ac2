"""Correcting a model's offset and slope from plots with readings."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError
from ..training.evidence import Validation
from ..training.metrics import NORMAL_90, metrics_of
from ..training.units import read_unit
from .adapting import LEAST_R2
from .interval import COVERAGE
from .line import line_through
from .model import Calibration, Fitted, Model

LEAST_PLOTS = 3
# A map that explains none of the readings is still levelled by them, if they are this much alike.
_MOST_SCATTER = 0.3


@dataclass(frozen=True, eq=False)
class PlotValues:
    """For each plot: its reading; and over it, the mean and the variance of the model's values,
    and the mean of their half-widths."""

    readings: Floats
    values: Floats
    variances: Floats
    half_widths: Floats


def calibrated(fitted: Fitted, plots: PlotValues, sensor: Bands, trait: str, units: str) -> Model:
    """A frozen model that gives the readings' quantity. Its validation is leave-one-out."""
    from scipy.stats import t as student

    readings, values = plots.readings, plots.values
    count = len(readings)
    if count < LEAST_PLOTS:
        raise LeafcubeError(
            f"Only {count} plots have both a reading and mapped pixels, and calibrating needs "
            f"{LEAST_PLOTS}; ten or more, from pale to dark, are better.",
            "at",
        )
    factor = _unit_factor(fitted.card.units, units, plots)
    line = line_through(readings, values, factor, float(plots.half_widths.mean()) / NORMAL_90)
    offset, slope, held_out = line.offset, float(line.slope), line.held_out
    metrics = metrics_of(readings, held_out)
    if factor and slope < 0:
        raise LeafcubeError(
            "The readings fall where the map rises, though they are of the same trait. Check that "
            "each is on the right plot.",
            "target",
        )
    if metrics.r2 < LEAST_R2 and metrics.rmse > _MOST_SCATTER * np.abs(readings).mean():
        zeros = np.count_nonzero(readings == 0)
        advice = f" {zeros} are 0: leave a cell empty where nothing was measured." if zeros else ""
        raise LeafcubeError(
            f"The {count} readings, from {readings.min():.3g} to {readings.max():.3g}, do not "
            f"follow the map (R² {metrics.r2:.2f}). Check that each is on the right plot, and of "
            f"the model's trait.{advice}",
            "target",
        )
    # A pixel has its plot's error, and its own scatter about the plot's mean besides.
    error = np.sqrt(metrics.rmse**2 + slope**2 * plots.variances.mean())
    spreads = student.ppf((1 + COVERAGE) / 2, max(count - 2, 1))

    before = fitted.calibration or Calibration(0, 1, 1, sensor)
    calibration = Calibration(
        offset + slope * before.offset,
        slope * before.slope,
        float(before.widening * spreads * error / plots.half_widths.mean()),
        sensor,
        0.0 if readings.min() >= 0 else None,
        float(readings.mean()),
        float(NORMAL_90 * line.slope_error / (abs(slope) or 1)),
    )
    validation = Validation(
        f"leave-one-out, on the means of {count} plots",
        np.arange(count),
        readings,
        held_out,
        metrics,
    )
    card = replace(
        fitted.card,
        trait=trait,
        units=units,
        method=f"{fitted.card.method}, calibrated on {count} plots",
        metrics=metrics,
        validation=validation,
        leaderboard=(),
        tables=(),
        lifted=False,
        simulated=False,
        notes=(),
    )
    return Model(trait, units, card.level, (replace(fitted, card=card, calibration=calibration),))


def _unit_factor(own: str, units: str, plots: PlotValues) -> float | None:
    """What takes the model's units to the readings'. Yield in g/m² is no chlorophyll, though, so
    the two must then be of about one size."""
    first, second = read_unit(own), read_unit(units)
    if not (first and second and first.powers == second.powers):
        return None
    factor = first.size / second.size
    low, high = sorted((factor * plots.values.mean(), plots.readings.mean()))
    return factor if high < 2 * low else None
