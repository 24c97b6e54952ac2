"""A fitted model from reflectance to values. It runs on every pixel, so it imports little."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers, evenly
from ..codec import encode
from ..features.checks import require
from ..features.columns import by_column
from ..features.features import Features
from ..learners.fold import folded
from ..learners.predictors.linear import Linear
from ..learners.predictors.precision import lightest
from ..learners.predictors.union import Predictor

_MAX_MEMBERS = 200
_TYPICAL_ROWS = 300
# An average has no twin in scikit-learn to agree with, so its members may round by this share of
# their range: still far below any model's error.
_AVERAGE_ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class Member:
    """A predictor of one of the pipeline's `views`, and its weight in the sum.

    With a `log_ceiling` it predicts the target's logarithm, which is held below that ceiling.
    """

    view: int
    predictor: Predictor
    weight: float = 1.0
    log_ceiling: float | None = None

    def __post_init__(self) -> None:
        require(math.isfinite(self.weight), "a member's weight must be finite")
        require(self.log_ceiling is None or self.log_ceiling < 80, "a ceiling is too high")

    def __call__(self, x: Floats) -> Floats:
        values = from_scale(self.predictor(x), self.log_ceiling)
        return values if self.weight == 1 else self.weight * values


def from_scale(values: Floats, log_ceiling: float | None) -> Floats:
    """Predictions on the target's own scale."""
    return values if log_ceiling is None else np.exp(np.minimum(values, log_ceiling))


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Call it on (samples, band_count) reflectance for the sum of its members' values."""

    name: str
    views: tuple[Features, ...]
    members: tuple[Member, ...]

    def __post_init__(self) -> None:
        require(0 < len(self.members) <= _MAX_MEMBERS, "a model needs from one to a few members")
        used = {member.view for member in self.members}
        require(used == set(range(len(self.views))), "the members do not match the features")
        require(
            all(view.inputs == self.band_count for view in self.views),
            "the features do not all take the same bands",
        )
        require(
            all(each.predictor.inputs == len(self.views[each.view]) for each in self.members),
            "a predictor does not take the features that it is given",
        )

    @property
    def band_count(self) -> int:
        return self.views[0].inputs

    def __call__(self, reflectance: Floats) -> Floats:
        reflectance = by_column(reflectance, self.band_count).T
        total = None
        for number, view in enumerate(self.views):
            x = view(reflectance)
            for member in self.members:
                if member.view == number:
                    total = member(x) if total is None else total + member(x)
        return np.asarray(total)

    def as_linear(self) -> Linear | None:
        """The model as one float32-exact weight a band, if it is no more than that."""
        first, matrix = self.members[0], self.views[0].matrix
        if len(self.members) > 1 or first.log_ceiling is not None or matrix is None:
            return None
        if not isinstance(first.predictor, Linear) or first.predictor.coefficients.itemsize > 4:
            return None
        whole = first.weight * matrix @ first.predictor.coefficients
        return Linear(whole, first.weight * first.predictor.intercept)

    def needed(self) -> Integers:
        """The bands that are read, in ascending order."""
        return np.unique(np.concatenate([view.needed() for view in self.views]))

    def narrowed(self, indexes: Integers) -> "Pipeline":
        """The same model, for spectra that hold only these bands: a sorted set with `needed`."""
        return replace(self, views=tuple(view.narrowed(indexes) for view in self.views))


def assembled(name: str, parts: Sequence[tuple[Features, Member]], reflectance: Floats) -> Pipeline:
    """The pipeline that sums the parts with the least work, given some typical spectra.

    Linear predictors take over their features' linear steps. What is left of the features is
    computed once for all who share it, and linear predictors of the same features become one.
    """
    typical = reflectance[evenly(len(reflectance), _TYPICAL_ROWS)]
    numbers: dict[str, int] = {}
    views: list[Features] = []
    members: list[Member] = []
    sums: dict[int, Linear] = {}
    for features, member in parts:
        features, predictor = folded(features, member.predictor, typical)
        if len(parts) > 1 and not isinstance(predictor, Linear):
            x = features(typical)
            predictor = lightest(predictor, x, predictor(x), _AVERAGE_ROUNDING)
        number = numbers.setdefault(repr(encode(features, np.ndarray.tobytes)), len(views))
        if number == len(views):
            views.append(features)
        if isinstance(predictor, Linear) and member.log_ceiling is None:
            so_far = sums.get(number) or Linear(np.zeros(len(features)), 0.0)
            sums[number] = Linear(
                so_far.coefficients + member.weight * predictor.coefficients.astype(float),
                so_far.intercept + member.weight * predictor.intercept,
            )
        else:
            members.append(replace(member, view=number, predictor=predictor))
    for number, whole in sums.items():
        x = views[number](typical)
        members.append(Member(number, lightest(whole, x, whole(x))))
    return Pipeline(name, tuple(views), tuple(members))
