"""The line from a map's values at some plots to the readings there.

Least squares flattens the line where the plots are few or much alike, since the values have errors
of their own. So unless the plots plainly fix the slope, it leans to the one that their units give.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, evenly
from ..training.metrics import MAD_TO_SD, NORMAL_90

# The plots fix the slope where their correlation is above this with 95% confidence. Less will do
# where they stand for the map: they are many, or differ by more than the model's error.
_SURE, _SURE_IF_TYPICAL, _MANY = 0.8, 0.4, 20
# How far a map's slope may be from the expected one, as a share: in known units, and in others.
_SPREAD, _UNKNOWN_SPREAD = 0.3, 0.5
# With fewer plots than this, one that is far off cannot be told from scatter.
_PLOTS_TO_JUDGE = 8


@dataclass(frozen=True, eq=False)
class Line:
    """Reading = `offset` + `slope` × value. `held_out` is each plot's reading by the others."""

    offset: float
    slope: float
    slope_error: float
    held_out: Floats


def line_through(readings: Floats, values: Floats, factor: float | None, rmse: float) -> Line:
    """`rmse` is the values'. `factor` takes their units to the readings', where that is known."""
    x, y = values - values.mean(), readings - readings.mean()
    expected = factor or _like_for_like(readings, values)
    spread = abs(expected) * (_SPREAD if factor else _UNKNOWN_SPREAD)
    products, count = np.array([x * x, x * y, y * y]), len(x)
    whole = products.sum(axis=1, keepdims=True)
    # Without a plot, the means move too.
    shift = count / (count - 1)
    fits = _fits(whole, count), _fits(whole - shift * products, count - 1)
    sure = _SURE_IF_TYPICAL if count >= _MANY or values.std() > rmse else _SURE
    is_fixed = fits[0].correlation[0] > sure
    ((slope,), (variance,)), (others, _) = (
        each[:2] if is_fixed else _leaning(each, expected, spread) for each in fits
    )
    held_out = readings - shift * (y - others * x)
    return Line(float(readings.mean() - slope * values.mean()), slope, np.sqrt(variance), held_out)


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


def _like_for_like(readings: Floats, values: Floats) -> float:
    """The ratio of the means, or 1 where they are near enough to be in the same units."""
    if readings.mean() <= 0 or values.mean() <= 0:
        return float(readings.std() / (values.std() or 1))
    ratio = float(readings.mean() / values.mean())
    return 1.0 if 2 / 3 < ratio < 1.5 else ratio


class _Fits(NamedTuple):
    """Least squares for some sets of plots. `correlation` is the least, with 95% confidence."""

    slope: Floats
    variance: Floats
    correlation: Floats


@np.errstate(invalid="ignore", divide="ignore")
def _fits(sums: Floats, count: int) -> _Fits:
    """From centred sums of xx, xy and yy, as (3, sets)."""
    xx, xy, yy = sums
    slope, own = np.nan_to_num([xy / xx, xy / np.sqrt(xx * yy)], posinf=0, neginf=0)
    own = np.minimum(np.abs(own), 1 - 1e-12)
    variance = np.nan_to_num(yy / xx * (1 - own**2) / max(count - 2, 1), nan=np.inf)
    least = np.tanh(np.arctanh(own) - NORMAL_90 / np.sqrt(max(count - 3, 0.25)))
    return _Fits(slope, variance, least.clip(0) * (count > 2))


def _leaning(fits: _Fits, expected: float, spread: float) -> tuple[Floats, Floats]:
    """Slopes and their variances. One may be flattened by all that its correlation leaves."""
    flattening = expected * (1 - fits.correlation**2)
    weight = spread**2 / (spread**2 + fits.variance + flattening**2)
    return expected + weight * (fits.slope - expected), (1 - weight) * spread**2
