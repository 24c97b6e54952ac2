"""What a report shows of the spectra and of the model, beyond the validation."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError
from ..features.kinds import build_features
from ..learners.importance import pls_scores
from ..threads import in_threads
from .data import TrainingSet
from .evidence import Curve, Diagnostics
from .metrics import correlations
from .selection import RANKINGS, component_errors
from .splits import as_folds, fold_numbers, thinned
from .train import Trained
from .tuning import Trial

_MOST_ROWS = 600
_BINNED = "at-most(250)"
_ORDERS = np.arange(11) / 5
_IMPORTANCES = {"vip": "VIP", "coefficients": "PLS coefficient", "impurity": "Forest impurity"}
_SENSITIVITY_NM = 50
_SENSITIVITY_ROWS = 300
_MOST_BINS = 100


def diagnose(data: TrainingSet, trained: Trained) -> Diagnostics:
    """Correlations are of all samples at all bands; the rest is of at most 600 at 250 bins."""
    seed = trained.winner.seed
    some = data.take(thinned(data.groups, _MOST_ROWS, seed))
    binned = build_features(_BINNED, data.bands)
    folds = as_folds(fold_numbers(some.groups, 5, seed))
    trial = Trial(binned(some.reflectance).astype(float), some.target, some.groups, folds, seed)
    errors = component_errors(trial)

    def importance(selector: str) -> Curve:
        scores = RANKINGS[selector](trial)
        return Curve(_IMPORTANCES[selector], binned.wavelengths_nm, scores / (scores.max() or 1))

    def error_at(order: float) -> float:
        features = build_features(f"{_BINNED}+fractional({order:g})", data.bands)
        x = features(some.reflectance).astype(float)
        return float(component_errors(replace(trial, x=x)).min())

    by_order = trained.curves or (
        Curve("PLSR on bands", _ORDERS, np.array(list(in_threads(error_at, _ORDERS)))),
    )
    return Diagnostics(
        spectra=_fifths(data),
        correlation=_correlations(data),
        significant_r=significant_r(len(np.unique(data.groups))),
        importance=tuple(in_threads(importance, _IMPORTANCES)),
        sensitivity=sensitivity(trained.pipeline, data.bands, some.reflectance, seed),
        by_order=by_order,
        by_components=Curve("PLSR", np.arange(1.0, len(errors) + 1), errors),
        scores=np.column_stack([pls_scores(trial.x, trial.y), trial.y]),
    )


def significant_r(samples: int) -> float:
    """The |r| that independent samples pass by chance once in 100: t / sqrt(t² + n - 2)."""
    from scipy.special import stdtrit

    t = float(stdtrit(samples - 2, 0.995))
    return t / (t**2 + samples - 2) ** 0.5


def sensitivity(
    model: Callable[[Floats], Floats], bands: Bands, reflectance: Floats, seed: int
) -> Curve:
    """Each 50 nm bin's share of the model's response, for any model.

    The response to a bin is the variance of the change in the predictions when that bin is taken
    from other samples, as in the data-based analysis that the tea paper uses.
    """
    width_nm = _SENSITIVITY_NM * max(1, np.ceil(np.ptp(bands.centres_nm) / 50 / _MOST_BINS))
    bins = np.ceil(bands.centres_nm / width_nm)
    rows = np.random.default_rng(seed).permutation(len(reflectance))[:_SENSITIVITY_ROWS]
    spectra = np.asfortranarray(reflectance[rows], np.float32)
    plain = model(spectra)

    def response(number: float) -> float:
        swapped = spectra.copy(order="F")
        swapped[:, bins == number] = np.roll(spectra[:, bins == number], 1, axis=0)
        return float(np.var(model(swapped) - plain, dtype=float))

    numbers = np.unique(bins)
    responses = np.array(list(in_threads(response, numbers)))
    return Curve("Sensitivity", (numbers - 0.5) * width_nm, responses / (responses.sum() or 1))


def _fifths(data: TrainingSet) -> tuple[Curve, ...]:
    parts = np.array_split(np.argsort(data.target, kind="stable"), min(5, len(data)))
    return tuple(
        Curve(
            f"{data.target[rows[0]]:.4g} to {data.target[rows[-1]]:.4g}",
            data.bands.centres_nm,
            data.reflectance[rows].mean(axis=0, dtype=float),
        )
        for rows in parts
    )


def _correlations(data: TrainingSet) -> tuple[Curve, ...]:
    curves = [
        Curve("Reflectance", data.bands.centres_nm, correlations(data.reflectance, data.target))
    ]
    try:
        slopes = build_features(f"{_BINNED}+derivative", data.bands)
    except LeafcubeError:  # The bands are too few or too far apart.
        return tuple(curves)
    values = correlations(slopes(data.reflectance), data.target)
    return (*curves, Curve("First derivative", slopes.wavelengths_nm, values))
