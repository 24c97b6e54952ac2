"""The 90% interval around a prediction, learnt from the errors on held-out groups.

A second model learns the size of the error from the predicted value and from where the spectrum
lies among the training spectra, and that size always grows away from them. Split conformal
prediction then scales it, so that 90% of held-out errors fall inside.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..canopy.kinds import Kind
from ..features.checks import require
from ..features.columns import squared_lengths
from ..learners.parameters import Setting
from ..learners.predictors.union import Predictor
from ..training.evidence import Validation
from ..training.splits import as_folds, fold_numbers

COVERAGE = 0.9
# The root of the error is what is learnt, over its mean. It is held within these bounds.
_LEAST, _MOST = 0.4, 2.0
# A lifted model learns from more leaves than its folds did. On fresh leaves, five splits of the
# ANGERS data needed 0.81 to 0.94 of the folds' width.
_ALL_LEAVES = 0.95
# From this many held-out rows on, there is enough to learn from the spectra as well as the value.
_MANY_ROWS, _AXES = 3000, 20
_NETWORK: Setting = {
    "hidden_units": 32,
    "weight_decay": 0.3,
    "whiten": 0.25,
    "scaling": "none",
    "batch_size": 320,
    "epochs": 18,
}


@dataclass(frozen=True, eq=False)
class Interval:
    """Half-width = `size` × `root`² × (1 + distance² / `far`)^¼.

    `root` takes the value's place in `span`, and as many of the domain's scores as it has further
    inputs. Pixels so small that they show one leaf need `single_leaf` times that width.
    """

    span: tuple[float, float]
    far: float
    root: Predictor
    size: float
    single_leaf: float

    def __post_init__(self) -> None:
        numbers = (self.span[1] - self.span[0], self.far, self.size, self.single_leaf)
        require(all(0 < each < math.inf for each in numbers), "an interval must have a width")

    def __call__(self, values: Floats, scores: Floats, distances: Floats) -> Floats:
        """For (axes, samples) domain scores, and their squared lengths."""
        root = self.root(_inputs(values, self.span, scores[: self.root.inputs - 1]))
        return self.size * np.clip(root, _LEAST, _MOST) ** 2 * _growth(distances, self.far)


def interval_of(held: Validation, scores: Floats, groups: Integers, kinds: Integers) -> Interval:
    """The interval for held-out predictions, whose spectra have these domain scores.

    Of lifted rows, all teach the size of the error, but only plain layers of leaves set its scale.
    """
    from ..learners.catalogue import LEARNERS

    low, high = np.quantile(held.predicted, (0.01, 0.99)).tolist()
    tiny = 1e-6 * float(np.ptp(held.measured))
    span, distances = (low, high + tiny), squared_lengths(scores)
    far = max(float(np.quantile(distances, 0.95)), 4.0)
    errors = (np.abs(held.predicted - held.measured) + tiny) / _growth(distances, far)
    roots = np.sqrt(errors) / np.sqrt(errors).mean()
    count = len(np.unique(groups))
    if len(errors) >= _MANY_ROWS:
        learner, setting, axes = LEARNERS["mlp"], _NETWORK, _AXES
    else:
        # The penalty is worth 20 independent samples, so a few give a nearly constant width.
        learner, setting, axes = LEARNERS["ridge"], {"alpha": 20 * len(errors) / count}, 0
    x = _inputs(held.predicted, span, scores[:axes])

    expected = learner.held_out(x, roots, as_folds(fold_numbers(groups, 3, seed=1)), [setting])[0]
    ratios = errors / np.clip(expected, _LEAST, _MOST) ** 2
    level = min(COVERAGE * (count + 1) / count, 1)
    size, for_single = (
        float(
            np.quantile(ratios[kinds == kind] if kind in kinds else ratios, level, method="higher")
        )
        for kind in (Kind.LAYER, Kind.SINGLE_LEAF)
    )
    single_leaf, size = max(for_single / size, 1), size * (_ALL_LEAVES if kinds.any() else 1)
    return Interval(span, far, learner.fit(x, roots, setting), size, single_leaf)


def _inputs(values: Floats, span: tuple[float, float], scores: Floats) -> Floats:
    place = np.clip((values - span[0]) / (span[1] - span[0]), 0, 1)
    return np.vstack([8 * place, np.clip(scores, -4, 4)], dtype=np.float32).T


def _growth(distances: Floats, far: float) -> Floats:
    return np.sqrt(np.sqrt(1 + distances / far))
