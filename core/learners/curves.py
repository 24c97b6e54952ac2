"""A simple curve through the single feature that it fits best, as in the wheat paper."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .learner import Learner, standardised
from .parameters import Parameter, Setting
from .predictors.curve import SingleCurve, Transform, transformed


class _Form(NamedTuple):
    transform: Transform
    degree: int
    exponential: bool = False


FORMS = {
    "linear": _Form("identity", 1),
    "quadratic": _Form("identity", 2),
    "cubic": _Form("identity", 3),
    "log": _Form("log", 1),
    "exponential": _Form("identity", 1, True),
    "inverse": _Form("inverse", 1),
    "power": _Form("log", 1, True),
}


def _fit(x: Floats, y: Floats, setting: Setting, seed: int) -> SingleCurve:
    """Least squares for all features at once. Exponential and power curves are fitted to ln y.

    Where the signs of the features or the target rule a form out, a straight line stands in.
    """
    form = FORMS[str(setting["form"])]
    low, high = x.min(axis=0), x.max(axis=0)
    defined = (low > 0) | (form.transform == "identity")
    defined |= (high < 0) & (form.transform == "inverse")
    if not defined.any() or (form.exponential and y.min() <= 0):
        return _fit(x, y, {"form": "linear"}, seed)

    columns = np.flatnonzero(defined)
    u, centre, scale = standardised(transformed(form.transform, x[:, columns]))
    powers = np.ones((len(columns), form.degree + 1, len(y)))
    for degree in range(form.degree):
        np.multiply(powers[:, degree], u.T, out=powers[:, degree + 1])
    gram = powers @ powers.transpose(0, 2, 1) + 1e-10 * np.eye(form.degree + 1)
    right = powers @ (np.log(y) if form.exponential else y)
    coefficients = np.linalg.solve(gram, right[..., None])[..., 0]
    curves = np.einsum("fd,fds->fs", coefficients, powers)
    best = (((np.exp(curves) if form.exponential else curves) - y) ** 2).sum(axis=1).argmin()
    column = int(columns[best])
    return SingleCurve(
        x.shape[1],
        column,
        *_reach(float(low[column]), float(high[column]), form.transform),
        form.transform,
        float(centre[best]),
        float(scale[best]),
        coefficients[best],
        form.exponential,
    )


def _reach(low: float, high: float, transform: Transform) -> tuple[float, float]:
    """The training range widened by its own length each way, but kept clear of a pole at 0."""
    wider = (2 * low - high, 2 * high - low)
    if transform == "identity":
        return wider
    return (max(wider[0], low / 4), wider[1]) if low > 0 else (wider[0], min(wider[1], high / 4))


CURVE = Learner(
    "curve",
    "Curve through the best single feature",
    (Parameter("form", "shape of the curve", "linear", words=tuple(FORMS)),),
    lambda samples, features: {"form": tuple(FORMS)},
    {},
    _fit,
    nested=("form",),
)
