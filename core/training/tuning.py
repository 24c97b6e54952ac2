"""Choosing a learner's settings by their error on folds of the training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ..arrays import Floats, Integers
from ..learners.learner import Fold, Grid, Learner
from ..learners.parameters import Setting
from .bayes import minimise
from .likelihood import likeliest
from .pipeline import from_scale
from .recipe import Tuning

_WORST = 1e30


@dataclass(frozen=True, eq=False)
class Trial:
    """Training rows' (samples, features) `x` and target `y`, and the folds to try settings on.

    With `log`, learners see the target's logarithm; errors are always on its own scale.
    """

    x: Floats
    y: Floats
    groups: Integers
    folds: Sequence[Fold]
    seed: int
    log: bool = False

    def narrowed(self, columns: Integers) -> "Trial":
        return replace(self, x=self.x[:, columns])

    @cached_property
    def tested(self) -> Integers:
        return np.sort(np.concatenate([test for _, test in self.folds]))

    def held_out(self, learner: Learner, settings: Sequence[Setting]) -> Floats:
        """The (settings, tested rows) predictions."""
        scaled, ceiling = to_scale(self.y, self.log)
        predicted = learner.held_out(self.x, scaled, self.folds, settings, self.seed)
        return from_scale(predicted[:, self.tested], ceiling)

    def errors(self, predicted: Floats) -> Floats:
        """The RMSE of each row of `held_out`, and a huge one for a row that is not finite."""
        misses = np.clip(
            np.nan_to_num(predicted - self.y[self.tested], nan=_WORST), -_WORST, _WORST
        )
        return np.sqrt(np.mean(misses**2, axis=-1))


def to_scale(y: Floats, log: bool) -> tuple[Floats, float | None]:
    """What a learner is fitted to, and for logarithms a ceiling at twice the largest value."""
    return (np.log(y), float(np.log(2 * y.max()))) if log else (y, None)


def grid_settings(grid: Grid) -> list[Setting]:
    """Every combination of the grid's values."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def only_setting(
    learner: Learner, trial: Trial, given: Mapping[str, tuple], tuning: Tuning, samples: int
) -> Setting | None:
    """The one setting that `tune` could give, if it has no choice."""
    settings = grid_settings(learner.grid(samples, trial.x.shape[1]) | dict(given))
    searched = tuning.method == "bayes" and set(learner.space) - set(given)
    return None if searched or len(settings) > 1 else settings[0]


def tune(
    learner: Learner, trial: Trial, given: Mapping[str, tuple], tuning: Tuning, samples: int
) -> tuple[Setting, Floats]:
    """The best setting and its held-out predictions.

    `given` holds the recipe's own values for some parameters. `samples` is the number of rows
    that the setting will be fitted to, which may be more than the trial's.
    """
    grid = learner.grid(samples, trial.x.shape[1]) | dict(given)
    free = [name for name in learner.space if name not in given]
    if tuning.method == "bayes" and free:
        return _bayesian(learner, trial, grid, free, tuning.trials)
    settings = None
    if tuning.method == "likelihood" and "alpha" not in given:
        scaled = to_scale(trial.y, trial.log)[0]
        settings = likeliest(learner, trial.x, scaled, trial.groups, given, trial.seed)
    return _best_of(learner, trial, settings or grid_settings(grid))


def _best_of(learner: Learner, trial: Trial, settings: list[Setting]) -> tuple[Setting, Floats]:
    predicted = trial.held_out(learner, settings)
    best = int(trial.errors(predicted).argmin())
    return settings[best], predicted[best]


def _bayesian(
    learner: Learner, trial: Trial, grid: Grid, free: list[str], trials: int
) -> tuple[Setting, Floats]:
    """Search the free parameters' ranges. At each point, the rest of the grid is tried."""
    others = grid_settings({name: values for name, values in grid.items() if name not in free})
    tried: list[tuple[Setting, Floats]] = []

    def costs_of(points: Floats) -> Floats:
        for point in points.tolist():
            chosen = {
                name: learner.space[name].at(at) for name, at in zip(free, point, strict=True)
            }
            tried.append(_best_of(learner, trial, [{**other, **chosen} for other in others]))
        errors = trial.errors(np.array([predicted for _, predicted in tried[-len(points) :]]))
        return np.log(np.maximum(errors, 1 / _WORST))

    return tried[int(minimise(costs_of, len(free), trials, trial.seed)[1].argmin())]
