"""What training found out. Figures draw these inside QGIS, so they need nothing beyond numpy."""

from dataclasses import dataclass

from ..arrays import Floats, Integers


@dataclass(frozen=True)
class Metrics:
    """Errors on held-out samples. Bias is predicted less measured; RPD is the SD over the RMSE."""

    rmse: float
    mae: float
    bias: float
    r2: float
    rpd: float
    samples: int


@dataclass(frozen=True, eq=False)
class Validation:
    """Predictions for the training set's `rows`, made by models that never saw their groups."""

    method: str
    rows: Integers
    measured: Floats
    predicted: Floats
    metrics: Metrics


@dataclass(frozen=True)
class Contender:
    """A line of the leaderboard. `sd` and `correlation` of its predictions place it on a Taylor
    diagram."""

    name: str
    rmse: float
    r2: float
    sd: float
    correlation: float
    chosen: bool = False


@dataclass(frozen=True)
class ResultTable:
    """A results table, as a recipe's paper prints it."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str | float, ...], ...]


@dataclass(frozen=True, eq=False)
class Curve:
    """A named series of y against x."""

    name: str
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """What the report draws beyond the validation.

    `spectra` are the mean spectra of the target's fifths. `correlation`, `importance` and
    `sensitivity` run over wavelength in nm; an |r| above `significant_r` is significant at the
    0.01 level. `by_order` is RMSE against derivative order, one curve a learner, and
    `by_components` is RMSE against PLS components. `scores` holds each sample's first two PLS
    scores and its target, as (samples, 3).
    """

    spectra: tuple[Curve, ...]
    correlation: tuple[Curve, ...]
    significant_r: float
    importance: tuple[Curve, ...]
    sensitivity: Curve
    by_order: tuple[Curve, ...]
    by_components: Curve
    scores: Floats
