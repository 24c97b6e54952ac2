"""How far predictions lie from measurements."""

import math

import numpy as np

from ..arrays import Floats
from .evidence import Contender, Metrics

RPD_LIMITS = (1.4, 2.0)
# The half-width of a 90% interval of normal errors, in standard deviations.
NORMAL_90 = 1.6449
# A normal distribution's standard deviation, in median absolute deviations.
MAD_TO_SD = 1.4826


def rmse_of(measured: Floats, predicted: Floats) -> float:
    """The root of the mean squared error, over n and not n - 1."""
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def metrics_of(measured: Floats, predicted: Floats) -> Metrics:
    """R² is 1 - SSE / SST, so it is negative for a model that is worse than the mean.

    RPD is the sample standard deviation (n - 1) of the measurements over the RMSE. Both are NaN
    where the measurements do not vary.
    """
    errors = np.asarray(predicted, float) - measured
    rmse = rmse_of(measured, predicted)
    r2 = rpd = math.nan
    if np.ptp(measured) > 0:
        r2 = 1 - rmse**2 / float(np.var(measured))
        rpd = float(np.std(measured, ddof=1)) / rmse if rmse else math.inf
    return Metrics(rmse, float(np.abs(errors).mean()), float(errors.mean()), r2, rpd, len(errors))


def rpd_class(rpd: float) -> str:
    """Class A above 2.0, B from 1.4 and C below, as the tea paper grades models."""
    fair, good = RPD_LIMITS
    return "A" if rpd > good else "B" if rpd >= fair else "C"


def correlations(x: Floats, y: Floats) -> Floats:
    """Pearson's r of each column of the (samples, columns) `x` with `y`; 0 for a constant."""
    x, y = x - x.mean(axis=0, dtype=float), y - y.mean()
    scale = np.sqrt(np.einsum("ij,ij->j", x, x) * (y @ y))
    return np.divide(y @ x, scale, out=np.zeros(x.shape[1]), where=scale > 0)


def contender(name: str, measured: Floats, predicted: Floats, chosen: bool = False) -> Contender:
    """The leaderboard's line for some held-out predictions."""
    metrics = metrics_of(measured, predicted)
    correlation = float(correlations(predicted[:, None], measured)[0])
    return Contender(name, metrics.rmse, metrics.r2, float(predicted.std()), correlation, chosen)
