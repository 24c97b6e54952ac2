"""Ridge and plain regression, as `StandardScaler` with `Ridge` or `LinearRegression`."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .learner import Fold, Learner, standardised
from .parameters import Range, Setting
from .penalised import alpha_parameter, alphas_of, ridge_fit, ridge_held_out
from .predictors.linear import Linear
from .predictors.precision import lightest


def _fit_ridge(x: Floats, y: Floats, setting: Setting, seed: int) -> Linear:
    z, centre, scale = standardised(x)
    weights, intercept = ridge_fit(z, y, float(setting["alpha"]))
    return lightest(Linear(weights / scale, float(intercept - centre / scale @ weights)), x, y)


def _all_alphas(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    return ridge_held_out(standardised(x)[0], y, folds, alphas_of(settings))


def _fit_plain(x: Floats, y: Floats, setting: Setting, seed: int) -> Linear:
    z, centre, scale = standardised(x)
    # Features are float32, so a direction weaker than this is their rounding error.
    coefficients = np.linalg.lstsq(z, y - y.mean(), rcond=1e-6)[0] / scale
    return lightest(Linear(coefficients, float(y.mean() - centre @ coefficients)), x, y)


RIDGE = Learner(
    "ridge",
    "Ridge regression",
    (alpha_parameter(1.0),),
    lambda samples, features: {
        "alpha": (1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1e3, 1e4)
    },
    {"alpha": Range(1e-4, 1e4)},
    _fit_ridge,
    _all_alphas,
    nested=("alpha",),
)

MLR = Learner("mlr", "Multiple linear regression", (), lambda samples, features: {}, {}, _fit_plain)
