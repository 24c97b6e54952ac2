"""What every learner offers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..errors import LeafcubeError
from ..threads import in_threads
from .parameters import Parameter, Range, Setting, Value
from .predictors.union import Predictor

Fold = tuple[Integers, Integers]
Grid = dict[str, tuple[Value, ...]]

# From this many samples on, default grids are short and bound each fit's cost.
LARGE = 1500


@dataclass(frozen=True)
class Learner:
    """A way to fit a predictor to (samples, features) `x` and a target `y`.

    `grid(samples, features)` is the default search, and `space` the ranges of a Bayesian one.
    `fitter` gets float64 arrays and a setting with every parameter in it. `shortcut` gives the
    held-out predictions of settings that differ only in the `nested` parameters, faster than
    fitting each would.
    """

    name: str
    title: str
    parameters: tuple[Parameter, ...]
    grid: Callable[[int, int], Grid]
    space: Mapping[str, Range]
    fitter: Callable[[Floats, Floats, Setting, int], Predictor]
    shortcut: Callable[[Floats, Floats, Sequence[Fold], list[Setting], int], Floats] | None = None
    nested: tuple[str, ...] = ()

    def read(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """Check the parameters that a user fixes, and turn their text into values."""
        known = {each.name.lower(): each for each in self.parameters}
        values = {}
        for name, value in given.items():
            parameter = known.get(name.strip().lower())
            if parameter is None:
                names = ", ".join(each.name for each in self.parameters) or "none"
                raise LeafcubeError(f"{self.name} has no parameter {name!r}. It takes {names}.")
            values[parameter.name] = parameter.read(value)
        return values

    def complete(self, given: Setting) -> Setting:
        """The given parameters, checked, with the defaults of the others."""
        return {each.name: each.default for each in self.parameters} | self.read(given)

    def fit(self, x: Floats, y: Floats, params: Setting, seed: int = 0) -> Predictor:
        """The predictor for these parameters. The same seed gives the same one."""
        return self.fitter(np.asarray(x, float), np.asarray(y, float), self.complete(params), seed)

    def held_out(
        self,
        x: Floats,
        y: Floats,
        folds: Sequence[Fold],
        settings: Sequence[Setting],
        seed: int = 0,
    ) -> Floats:
        """(settings, samples) predictions, each made without the targets of its own fold.

        A fold is its (training rows, test rows). A row that no fold tests is NaN. Shortcuts may
        take the features' scaling from all of `x`, so this is for choosing settings; the error to
        report comes from `fit` on rows that the choice never saw.
        """
        x, y = np.asarray(x, float), np.asarray(y, float)
        whole = [self.complete(each) for each in settings]
        families: dict[str, list[int]] = {}
        for place, setting in enumerate(whole):
            shared = [value for name, value in setting.items() if name not in self.nested]
            families.setdefault(repr(shared), []).append(place)

        def predict(places: list[int]) -> Floats:
            family = [whole[place] for place in places]
            return (self.shortcut or self._by_fitting)(x, y, folds, family, seed)

        # One family leaves the cores to its folds.
        results = (in_threads if len(families) > 1 else map)(predict, families.values())
        predictions = np.empty((len(whole), len(y)))
        for places, result in zip(families.values(), list(results), strict=True):
            predictions[places] = result
        return predictions

    def _by_fitting(
        self, x: Floats, y: Floats, folds: Sequence[Fold], settings: list[Setting], seed: int
    ) -> Floats:
        def predict(fold: Fold) -> Floats:
            train, test = fold
            return np.array(
                [self.fitter(x[train], y[train], each, seed)(x[test]) for each in settings]
            )

        return gathered(folds, in_threads(predict, folds), len(y))


def gathered(folds: Sequence[Fold], parts: Iterable[Floats], samples: int) -> Floats:
    """Each fold's (settings, test rows) predictions, put together as (settings, samples)."""
    results = list(parts)
    predictions = np.full((len(results[0]), samples), np.nan)
    for (_, test), result in zip(folds, results, strict=True):
        predictions[:, test] = result
    return predictions


def standardised(x: Floats) -> tuple[Floats, Floats, Floats]:
    """The z-scores of the columns, their means, and their SDs.

    A column that is constant as far as float32 can tell has z-scores of 0 and an SD of 1.
    """
    centre = x.mean(axis=0)
    z = x - centre
    sd = np.sqrt(np.einsum("s...,s...->...", z, z) / len(x))
    varies = sd > 2e-7 * np.abs(centre) + 1e-30
    scale = np.where(varies, sd, 1.0)
    z *= varies / scale
    return z, centre, scale


def spread(y: Floats) -> float:
    """The target's SD, or 1 where it is constant."""
    return float(standardised(y)[2])


def some_rows(samples: int, most: int, seed: int) -> Integers:
    """All the rows, or `most` of them at random, in order."""
    return np.sort(np.random.default_rng(seed).permutation(samples)[:most])
