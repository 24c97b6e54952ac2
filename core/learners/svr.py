"""Support vector regression, as `StandardScaler` and scikit-learn's `SVR`."""

import warnings
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers
from ..threads import in_threads
from .kernel_space import KERNEL_PARAMETERS, Space
from .learner import LARGE, Fold, Grid, Learner, gathered, some_rows, spread, standardised
from .parameters import PER_FEATURE, TIMES_SD, Parameter, Range, Setting, absolute
from .predictors.precision import lightest
from .predictors.union import Predictor
from .smo import MAX_SAMPLES, improve

# The solver stops at these errors, in SDs of the target.
_FINAL_TOLERANCE = 2e-5
_SEARCH_TOLERANCE = 1e-2
# A huge C on noisy data converges very slowly, long after the fit has stopped improving.
_MOST_STEPS = 2_000_000


def _in_sds(setting: Setting, sd: float) -> tuple[float, float]:
    """C and epsilon for a target whose SD has been made 1."""
    epsilon = setting["epsilon"]
    if epsilon == "auto":
        # A plain C comes with scikit-learn's epsilon, unless that would swallow the target.
        epsilon = 0.05 * sd if isinstance(setting["C"], str) else min(0.1, 0.05 * sd)
    return absolute(setting["C"], sd) / sd, absolute(epsilon, sd) / sd


def _fit(x: Floats, y: Floats, setting: Setting, seed: int) -> Predictor:
    from sklearn.svm import SVR

    space, sd = Space.of(x, setting), spread(y)
    rows = some_rows(len(y), int(setting["max_samples"]), seed)
    points = space.points[rows]
    cost, epsilon = _in_sds(setting, sd)
    warnings.filterwarnings("ignore", "Solver terminated early")
    fitted = SVR(
        kernel="precomputed", C=cost, epsilon=epsilon, tol=_FINAL_TOLERANCE, max_iter=_MOST_STEPS
    )
    fitted.fit(space.kernel(points, points), (y[rows] - y.mean()) / sd)
    weights = np.zeros(len(rows))
    weights[fitted.support_] = fitted.dual_coef_[0] * sd
    intercept = float(y.mean() + fitted.intercept_[0] * sd)
    support = np.flatnonzero(weights) if weights.any() else [0]
    return lightest(space.predictor(points[support], weights[support], intercept), x, y)


def _on_shared_kernel(
    x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
) -> Floats:
    space = Space.of(x, settings[0])
    most = int(settings[0]["max_samples"])
    shared = space.kernel(space.points, space.points) if len(y) <= most else None

    def between(rows: Integers, columns: Integers) -> Floats:
        if shared is None:
            return space.kernel(space.points[rows], space.points[columns])
        return shared[rows].take(columns, axis=1)

    def predict(fold: Fold) -> Floats:
        train = fold[0][some_rows(len(fold[0]), most, seed)]
        kernel, to_test = between(train, train), between(train, fold[1])
        z, mean, sd = standardised(y[train])
        solved = [_in_sds(each, float(sd)) for each in settings]
        weights, predictions = np.zeros(len(train)), np.empty((len(settings), len(fold[1])))
        # With C rising, each solution is a legal start for the next.
        for (cost, epsilon), place in sorted(zip(solved, range(len(solved)), strict=True)):
            intercept = improve(
                kernel, z, weights, cost, epsilon, _SEARCH_TOLERANCE, _MOST_STEPS // 10
            )
            predictions[place] = mean + sd * (weights @ to_test + intercept)
        return predictions

    return gathered(folds, in_threads(predict, folds), len(y))


def _grid(samples: int, features: int) -> Grid:
    if samples >= LARGE:
        return {"C": ("3sd", "30sd"), "gamma": ("0.03/n", "0.2/n"), "max_samples": (1000,)}
    return {"C": ("1sd", "10sd", "100sd"), "gamma": ("0.01/n", "0.05/n", "0.2/n", "1/n")}


SVR = Learner(
    "svr",
    "Support vector regression",
    (
        Parameter("C", "cost of an error", "10sd", 1e-12, 1e12, unit=TIMES_SD),
        Parameter("epsilon", "error that is free", "auto", 0, 1e12, unit=TIMES_SD, words=("auto",)),
        *KERNEL_PARAMETERS,
        Parameter("max_samples", "most samples that are fitted", 3000, 2, MAX_SAMPLES, whole=True),
    ),
    _grid,
    {"C": Range(0.1, 300, unit=TIMES_SD), "gamma": Range(3e-3, 3, unit=PER_FEATURE)},
    _fit,
    _on_shared_kernel,
    nested=("C", "epsilon"),
)
