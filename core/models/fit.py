"""A model at one set of bands: from spectra to values, intervals and doubts."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, evenly
from ..bands import Bands
from ..features.checks import check_numbers, require
from ..features.columns import squared_lengths
from ..learners.predictors.linear import Linear
from ..training.data import TrainingSet
from ..training.evidence import Validation
from ..training.pipeline import Pipeline
from .domain import Domain, domain_of
from .interval import Interval, interval_of
from .trend import OVERSHOOT, Trend, trend_of

# Leaves that were carried past the sampled ones all err alike, which validation cannot show. This
# share of the distance covers most of that on parts of the ANGERS data.
_CARRIED = 0.35


class Estimate(NamedTuple):
    """For each spectrum: its value, the half-width of its 90% interval, and whether it is unlike
    the training data."""

    values: Floats
    half_widths: Floats
    unlike: Flags


@dataclass(frozen=True, eq=False)
class Fit:
    """It takes (samples, bands) reflectance at `bands`.

    Values outside `believed` are unlike the training data, and none is given under `floor`.
    `envelope` is the 5th, 50th and 95th percentile of the training spectra, as (3, bands).
    Where it learnt from leaves beyond those sampled, intervals widen away from `anchor`.
    """

    bands: Bands
    pipeline: Pipeline
    domain: Domain
    interval: Interval
    believed: tuple[float, float]
    floor: float | None
    envelope: Floats
    trend: Trend | None = None
    anchor: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        counts = {len(self.bands), self.pipeline.band_count, self.domain.bins.inputs}
        require(len(counts) == 1, "a fit's parts differ in their number of bands")
        require(np.all(np.diff(self.bands.centres_nm) >= 0), "a fit's bands must ascend")
        require(self.believed[0] < self.believed[1], "a fit's range is empty")
        require(self.floor is None or math.isfinite(self.floor), "a fit's floor must be finite")
        require(self.interval.root.inputs <= 1 + len(self.domain.axes), "an interval lacks inputs")
        require(all(map(math.isfinite, self.anchor or ())), "a fit's anchor must be finite")
        if self.trend:
            check_numbers("a trend's weights", self.trend.weights, len(self.domain.axes))
        check_numbers("a fit's envelope", self.envelope, 3, len(self.bands))

    @cached_property
    def value_bands(self) -> Integers:
        """The bands that `values` takes: often fewer than an estimate needs."""
        return self.pipeline.needed()

    @cached_property
    def _narrow(self) -> Pipeline:
        return self.pipeline.narrowed(self.value_bands)

    def as_linear(self) -> Linear | None:
        """`values` as one weight a band, if it is no more than that."""
        return self._narrow.as_linear() if self.floor is None else None

    def values(self, reflectance: Floats) -> Floats:
        """The values alone, from spectra at `value_bands`."""
        return self._floored(self._narrow(reflectance))

    @property
    def single_leaf_widening(self) -> float:
        return self.interval.single_leaf

    def estimate(self, reflectance: Floats) -> Estimate:
        values, scores = self.pipeline(reflectance), self.domain.scores(reflectance)
        believed = (values >= self.believed[0]) & (values <= self.believed[1])
        distances = squared_lengths(scores)
        believed &= distances <= self.domain.limit
        half_widths = self.interval(values, scores, distances)
        if self.trend:
            excess = self.trend.excess(scores)
            believed &= excess <= self.trend.limit
            half_widths += self.trend.widening * excess
        if self.anchor:
            half_widths += _CARRIED * np.abs(values - np.clip(values, *self.anchor))
        return Estimate(self._floored(values), half_widths, ~believed)

    def _floored(self, values: Floats) -> Floats:
        return values if self.floor is None else np.maximum(values, self.floor)


def fit_of(
    data: TrainingSet,
    pipeline: Pipeline,
    validation: Validation,
    kinds: Integers | None,
    anchor: tuple[float, float] | None,
    exact: bool,
) -> Fit:
    """A trained pipeline, with the domain and the interval that its data and validation give.

    A trait that was never negative gets no negative values, unless the learner's `exact` answer
    is wanted. `kinds` says what each row of lifted data shows.
    """
    needed = pipeline.needed()
    span = np.arange(needed.min(), needed.max() + 1)
    bands, reflectance = data.bands.take(span), data.reflectance[:, span]
    domain = domain_of(bands, reflectance)
    scores, held = domain.scores(reflectance), validation.rows
    kinds = np.zeros(len(data), int) if kinds is None else kinds
    interval = interval_of(validation, scores[:, held], data.groups[held], kinds[held])
    low, high = float(data.target.min()), float(data.target.max())
    return Fit(
        bands,
        pipeline.narrowed(span),
        domain,
        interval,
        (low - OVERSHOOT * (high - low), high + OVERSHOOT * (high - low)),
        0.0 if low >= 0 and not exact else None,
        np.percentile(reflectance[evenly(len(data), 2000)], (5, 50, 95), axis=0).astype(np.float32),
        trend_of(scores, data.target),
        anchor,
    )
