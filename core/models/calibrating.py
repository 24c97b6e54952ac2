"""Correcting a model's offset and slope from plots with readings."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, evenly
from ..bands import Bands
from ..errors import LeafcubeError
from ..training.evidence import Validation
from ..training.metrics import MAD_TO_SD, metrics_of, rmse_of
from .adapting import LEAST_R2
from .interval import COVERAGE
from .model import Calibration, Fitted, Model

LEAST_PLOTS = 3
# With fewer plots than this, one that is far off cannot be told from scatter.
_PLOTS_TO_JUDGE = 8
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


def slips(readings: Floats, values: Floats) -> Flags:
    """The readings that lie far off the line through most of them, as a typing slip or a 0 does.

    Far is five usual misses, the readings' own spread, and two fifths of the reading or the line.
    """
    from scipy.stats import siegelslopes

    if len(readings) < _PLOTS_TO_JUDGE or np.ptp(values) == 0:
        return np.zeros(len(readings), bool)
    some = evenly(len(readings), 500)
    slope, offset = siegelslopes(readings[some], values[some])
    line = offset + slope * values
    misses, spread = np.abs(readings - line), np.median(np.abs(readings - np.median(readings)))
    far = misses > MAD_TO_SD * max(5 * np.median(misses), spread)
    return far & (misses > 0.4 * np.maximum(np.abs(readings), np.abs(line))) & (spread > 0)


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
    # A slope from a few plots that are much alike is mostly noise: an offset alone may do better.
    choices = [_offset_alone(readings, values)]
    if np.ptp(values) > 0:
        choices.append(_line(readings, values))
    offset, slope, held_out = min(
        choices, key=lambda each: np.nan_to_num(rmse_of(readings, each[2]), nan=np.inf)
    )
    metrics = metrics_of(readings, held_out)
    if metrics.r2 < LEAST_R2 and metrics.rmse > _MOST_SCATTER * np.abs(readings).mean():
        zeros = int(np.sum(readings == 0))
        raise LeafcubeError(
            f"The {count} readings, from {readings.min():.3g} to {readings.max():.3g}, do not "
            f"follow the map (R² {metrics.r2:.2f}). Check that each is on the right plot, and of "
            "the model's trait."
            + f" {zeros} are 0: leave a cell empty where nothing was measured."
            * (zeros > 0),
            "target",
        )
    # A pixel has its plot's error, and its own scatter about the plot's mean besides.
    error = np.sqrt(metrics.rmse**2 + slope**2 * plots.variances.mean())
    half_width = student.ppf((1 + COVERAGE) / 2, max(count - 2, 1)) * error

    before = fitted.calibration or Calibration(0, 1, 1, sensor)
    calibration = Calibration(
        offset + slope * before.offset,
        slope * before.slope,
        float(before.widening * half_width / plots.half_widths.mean()),
        sensor,
        0.0 if readings.min() >= 0 else None,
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


def _offset_alone(readings: Floats, values: Floats) -> tuple[float, float, Floats]:
    gaps = readings - values
    return float(gaps.mean()), 1.0, values + (gaps.sum() - gaps) / (len(gaps) - 1)


def _line(readings: Floats, values: Floats) -> tuple[float, float, Floats]:
    """Least squares. A plot's left-out residual is its residual over 1 less its leverage."""
    slope, offset = np.polyfit(values, readings, 1)
    apart = (values - values.mean()) ** 2
    leverage = np.minimum(1 / len(values) + apart / apart.sum(), 1 - 1e-9)
    return (
        float(offset),
        float(slope),
        readings - (readings - offset - slope * values) / (1 - leverage),
    )
